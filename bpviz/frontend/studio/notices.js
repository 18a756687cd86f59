// Short messages over the canvas.

import { button } from "../controls.js";
import { h, patch } from "../dom.js";

const NEWS_STAYS = 5000;

export class Notices {
  #standing = h("div", { class: "bp-notice bp-warning", role: "status", hidden: true });
  #passing = h("div");
  #work = h("div");
  element = h("div", { class: "bp-notices" }, this.#work, this.#standing, this.#passing);

  /**
   * An error stays until it is dismissed, or something else is done.
   * @param {string} message
   * @param {import("./menu.js").MenuItem} [remedy]
   */
  complain(message, remedy) {
    const notice = this.#show(message, "bp-error", "alert");
    if (remedy)
      notice.lastElementChild?.before(
        button(remedy.label, remedy.choose, { class: "bp-button bp-outlined" }),
      );
  }

  /** @param {string} message */
  tell(message) {
    const notice = this.#show(message, "", "status");
    setTimeout(() => notice.remove(), NEWS_STAYS);
  }

  /** @param {import("./workspace.js").Workspace} workspace */
  showWork(workspace) {
    const { progress, cancelled } = workspace;
    const look = { class: "bp-button bp-outlined" };
    const content = progress
      ? [
          h("span", {}, progress.label),
          h("progress", { value: progress.share, "aria-label": "Progress" }),
          button("Cancel", () => workspace.cancel(), look),
        ]
      : [h("span", {}, "Cancelled."), button("Start again", () => workspace.look({}), look)];
    patch(
      this.#work,
      h("div", { class: "bp-notice", hidden: !progress && !cancelled }, ...content),
    );
  }

  /** An error is out of date once something else has been done. */
  dismissError() {
    if (this.#passing.querySelector(".bp-error")) this.dismiss();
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
