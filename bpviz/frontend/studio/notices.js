// Short messages over the canvas.

import { button } from "../controls.js";
import { h } from "../dom.js";

const NEWS_STAYS = 6000;

export class Notices {
  #standing = h("div", { class: "bp-notice bp-warning", role: "status", hidden: true });
  #passing = h("div");
  element = h("div", { class: "bp-notices" }, this.#standing, this.#passing);

  /**
   * An error stays until it is dismissed, or something else is done.
   * @param {string} message
   */
  complain(message) {
    this.#show(message, "bp-error", "alert");
  }

  /** @param {string} message */
  tell(message) {
    const notice = this.#show(message, "", "status");
    setTimeout(() => notice.remove(), NEWS_STAYS);
  }

  dismiss() {
    this.#passing.replaceChildren();
  }

  /**
   * A condition that lasts; an empty message ends it.
   * @param {string} message
   */
  stand(message) {
    if (this.#standing.textContent !== message) this.#standing.textContent = message;
    this.#standing.hidden = !message;
  }

  /** @type {(message: string, look: string, role: string) => HTMLElement} */
  #show(message, look, role) {
    const close = button("Dismiss", () => this.dismiss(), { icon: "close", bare: true });
    const notice = h("div", { class: `bp-notice ${look}`, role }, h("span", {}, message), close);
    this.#passing.replaceChildren(notice);
    return notice;
  }
}
