// Short messages over the canvas.

import { button } from "./controls.js";
import { h } from "../dom.js";
import { WorkNotice } from "./work-notice.js";

/** @import {Connection} from "../client/connection.js" */

const NEWS_STAYS = 5000;
const READING_TIME_PER_LETTER = 60;

export class Notices {
  #standing = h("div", { class: "bp-notice bp-warning", role: "status", hidden: true });
  #passing = h("div");
  #work = new WorkNotice();
  element = h("div", { class: "bp-notices" }, this.#work.element, this.#standing, this.#passing);

  /**
   * An error stays until it is dismissed, or something else is done.
   * @param {string} message
   * @param {import("./popovers.js").MenuItem} [remedy]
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
    setTimeout(
      () => notice.remove(),
      Math.max(NEWS_STAYS, READING_TIME_PER_LETTER * message.length),
    );
  }

  /**
   * Show what lasts: long work with its progress, a server that cannot be reached, and a warning.
   * @param {{connection: Connection, cancel: () => void, cancelled?: boolean, sync?: () => unknown}} client
   * @param {string} meanwhile What happens to the user's work while the server cannot be reached.
   * @param {string} [warning]
   */
  showStatus(client, meanwhile, warning = "") {
    const { progress, trouble } = client.connection;
    if (progress) this.#work.showProgress(progress, () => client.cancel());
    else if (client.cancelled) this.#work.showStopped("Cancelled.", () => client.sync?.());
    else this.#work.hide();
    this.stand([trouble && `${trouble.message} ${meanwhile}`, warning].filter(Boolean).join(" "));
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
