// A notice of long work: how far it has come and a way to cancel it, or why it has stopped.

import { button } from "./controls.js";
import { h, patch } from "../dom.js";

const LOOK = { class: "bp-button bp-outlined" };

export class WorkNotice {
  element = h("div", { class: "bp-notice", hidden: true });

  /**
   * @param {import("bpviz").ProgressReport} progress
   * @param {() => void} cancel
   */
  showProgress({ label, share }, cancel) {
    const bar = h("progress", { value: share, "aria-label": "Progress" });
    this.#show(h("span", {}, label), bar, button("Cancel", cancel, LOOK));
  }

  /** @type {(reason: string, restart: () => unknown) => void} */
  showStopped(reason, restart) {
    this.#show(h("span", {}, reason), button("Start again", restart, LOOK));
  }

  hide() {
    this.element.hidden = true;
    this.element.replaceChildren();
  }

  /** @param {Node[]} content */
  #show(...content) {
    patch(this.element, h("div", { class: "bp-notice" }, ...content));
  }
}
