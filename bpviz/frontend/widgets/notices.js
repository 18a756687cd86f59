// Short messages over the canvas.

import { div, h, patch } from "../dom.js";
import { iconButton, outlinedButton } from "./controls.js";

/** @import {Connection} from "../client/connection.js" */

const NEWS_STAYS = 5000;
const READING_TIME_PER_LETTER = 60;

export class Notices {
  #lasting = h("div", { class: "bp-row bp-notice bp-warning", role: "status", hidden: true });
  #passing = h("div");
  #work = new WorkNotice();
  element = div("bp-notices", this.#work.element, this.#lasting, this.#passing);

  /**
   * Show an error, until it is dismissed or something else is done.
   * @type {(message: string, remedy?: HTMLElement) => void}
   */
  complain = (message, remedy) => void this.#show(message, "bp-error", "alert", remedy);

  /** @param {string} message Is shown for as long as it takes to read. */
  tell = (message) => {
    const notice = this.#show(message, "", "status");
    const stays = Math.max(NEWS_STAYS, READING_TIME_PER_LETTER * message.length);
    setTimeout(() => notice.remove(), stays);
  };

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
    const message = [trouble && `${trouble.message} ${meanwhile}`, warning]
      .filter(Boolean)
      .join(" ");
    if (this.#lasting.textContent !== message) this.#lasting.textContent = message;
    this.#lasting.hidden = !message;
  }

  /** An error is out of date once something else has been done. */
  dismissError() {
    if (this.#passing.querySelector(".bp-error")) this.dismiss();
  }

  dismiss() {
    this.#passing.replaceChildren();
  }

  /** @type {(message: string, look: string, role: string, remedy?: HTMLElement) => HTMLElement} */
  #show(message, look, role, remedy) {
    const close = iconButton("Dismiss", "close", () => this.dismiss());
    const notice = div(`bp-row bp-notice ${look}`, h("span", {}, message), remedy, close);
    notice.setAttribute("role", role);
    this.#passing.replaceChildren(notice);
    return notice;
  }
}

/** A notice of long work: how far it has come and a way to cancel it, or why it has stopped. */
export class WorkNotice {
  element = h("div", { class: "bp-row bp-notice", hidden: true });

  /** @type {(progress: import("bpviz").ProgressReport, cancel: () => void) => void} */
  showProgress({ label, share }, cancel) {
    const bar = h("progress", { value: share, "aria-label": "Progress" });
    // Leaving a field would send its text, and so take this button away in mid-click.
    const button = outlinedButton("Cancel", cancel, { onmousedown: (e) => e.preventDefault() });
    this.#show(h("span", {}, label), bar, button);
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
