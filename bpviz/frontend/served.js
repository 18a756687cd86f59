// The entry point under Streamlit. The server sends it as one script with all that it imports.

import { mount } from "./app.js";
import { overHttp } from "./client/http.js";
import { ask, useTransport } from "./client/transport.js";
import { Navigation } from "./widgets/navigation.js";

/** @type {Navigation | undefined} */
let navigation;

useTransport(overHttp);

/** It can be reached as `bpviz.request`, for trying a request by hand. */
export const request = ask;

/**
 * Called again on every rerun of the script.
 * @type {(parent: HTMLElement, settings: import("bpviz").AppSettings, plotly: Promise<any>) => void}
 */
export function show(parent, settings, plotly) {
  navigation ??= navigationFor(settings);
  // Outside the component, which Streamlit takes away for a moment when the page turns.
  if (!navigation.element.isConnected)
    document.querySelector(".stApp")?.prepend(navigation.element);
  mount(parent, settings, plotly, navigation);
}

/** @param {import("bpviz").AppSettings} settings */
function navigationFor(settings) {
  const [top, [first]] = [new URL(".", location.href).href, Object.keys(settings.pages)];
  return new Navigation(settings, (page) => top + (page === first ? "" : page) + location.search);
}
