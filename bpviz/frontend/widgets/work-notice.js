// A notice of long work: how far it has come and a way to cancel it, or why it has stopped.

import { div, h, patch } from "../dom.js";
import { outlinedButton } from "./controls.js";

export class WorkNotice {
  element = h("div", { class: "bp-row bp-notice", hidden: true });

  /** @type {(progress: import("bpviz").ProgressReport, cancel: () => void) => void} */
  showProgress({ label, share }, cancel) {
    const bar = h("progress", { value: share, "aria-label": "Progress" });
    this.#show(h("span", {}, label), bar, outlinedButton("Cancel", cancel));
  }

  /** @type {(reason: string, restart: () => unknown) => void} */
  showStopped(reason, restart) {
    this.#show(h("span", {}, reason), outlinedButton("Start again", restart));
  }

  hide() {
    this.element.hidden = true;
    this.element.replaceChildren();
  }

  /** @param {Node[]} content */
  #show(...content) {
    patch(this.element, div("bp-row bp-notice", ...content));
  }
}
