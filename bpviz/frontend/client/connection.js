// One request at a time: sent again until it gets through, with its progress, and a way to stop it.

import { ask, Unavailable } from "./transport.js";

/** @import {ProgressReport, Replies, Requests} from "bpviz" */

const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 3000;

/** Fires `change` when its trouble or its progress does. */
export class Connection extends EventTarget {
  /** @type {Unavailable | null} Why requests are not getting through, while that lasts. */
  trouble = null;
  /** @type {ProgressReport | null} How far the request has come, if it is a long one. */
  progress = null;
  #request = new AbortController();

  /**
   * Resolves to the reply. Rejects if bpviz refuses the request, or if it is aborted.
   * @template {keyof Requests} Action
   * @param {Action} action
   * @param {Requests[Action]} request
   * @param {(progress: ProgressReport) => void} [hear] Is given each report of progress.
   * @returns {Promise<Replies[Action]>}
   */
  async send(action, request, hear) {
    const { signal } = (this.#request = new AbortController());
    /** @param {ProgressReport} progress */
    const onProgress = (progress) => {
      if (signal.aborted) return;
      this.#report(null, progress);
      hear?.(progress);
    };
    for (let pause = FIRST_PAUSE; ; pause = Math.min(1.25 * pause, LONGEST_PAUSE)) {
      try {
        const reply = await ask(action, request, { signal, onProgress });
        signal.throwIfAborted();
        this.#report(null, null);
        return reply;
      } catch (error) {
        const passing = error instanceof Unavailable ? error : null;
        this.#report(signal.aborted ? this.trouble : passing, null);
        if (!passing) throw signal.reason ?? error;
      }
      await sleep(pause, signal);
      signal.throwIfAborted();
    }
  }

  abort() {
    this.#request.abort();
  }

  /** @type {(trouble: Unavailable | null, progress: ProgressReport | null) => void} */
  #report(trouble, progress) {
    if (trouble === this.trouble && progress === this.progress) return;
    [this.trouble, this.progress] = [trouble, progress];
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {(error: unknown) => boolean} */
export const wasAborted = (error) => error instanceof DOMException && error.name === "AbortError";

/** @type {(milliseconds: number, signal: AbortSignal) => Promise<unknown>} */
function sleep(milliseconds, signal) {
  return new Promise((wake) => {
    setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.onabort = wake;
  });
}
