// The entry point under Streamlit.

import { App } from "./studio/app.js";

/** @type {App | undefined} */
let app;

/** @returns {Promise<any>} */
function loadPlotly() {
  return new Promise((resolve, onerror) => {
    const src = new URL("plotly.min.js", import.meta.url).href;
    // Anything else on the page may replace window.Plotly later.
    const onload = () => resolve(Reflect.get(window, "Plotly"));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/**
 * Called again on every rerun, change of page and change of theme.
 * @param {HTMLElement} parent
 * @param {import("./types.js").Settings} settings
 */
export function mount(parent, settings) {
  const first = !app;
  app ??= new App(settings, loadPlotly());
  if (app.element.parentElement !== parent) parent.append(app.element);
  app.turnTo(settings.page);
  if (first) app.start();
}
