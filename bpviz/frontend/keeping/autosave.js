// What a tab needs to carry on after a refresh. Each tab has its own session, and a new tab starts
// from the latest one.

import { read, write } from "./storage.js";

/** @import {View} from "bpviz" */
/** @import {Operation} from "../types.js" */
/**
 * @typedef {object} Work A model.
 * @property {string} id Its place in Your models.
 * @property {string} title
 * @property {string} model The text of its file.
 * @property {string} [contents] A few words on what is in it.
 * @property {boolean} [gaussian]
 */
/**
 * @typedef {object} Place How a model was being looked at.
 * @property {Partial<View>} [look] Settings to bring back with it.
 * @property {Record<string, number>} [positions] The step on each of its timelines.
 * @property {Partial<View>} [view] Settings to bring back if another model has been opened since.
 */
/**
 * @typedef {object} Task
 * @property {Operation} operation
 * @property {string} [id] The place in Your models of the model that it opens.
 * @property {boolean} [keep] False if the model that it opens need not be kept until it is edited.
 * @property {Place} [from] Where the user was before it turned the page.
 */
/**
 * @typedef {object} Session
 * @property {Work | null} work
 * @property {(Work & Place) | null} parked The last model of the other kind, Gaussian or discrete.
 * @property {Task[]} tasks
 * @property {Partial<View>} view
 * @property {number} position
 * @property {import("./saved-models.js").Unstored[]} unstored
 * @property {import("../typing/drafts.js").Draft[]} drafts Typed text that was refused.
 * @property {Record<string, string>} files The ids of the view's files, in the store of uploads.
 */
/** @typedef {{past: (Work & Place)[], future: (Work & Place)[]}} History */

const HISTORY_CHARACTERS = 1_000_000;

/** @returns {Partial<Session & History>} This tab's session, or else the latest of any tab. */
export function restore() {
  const own = read("sessionStorage", "bpviz.session");
  const history = own && read("sessionStorage", "bpviz.history");
  const current = history?.model === own?.work?.model ? history : null;
  return { ...current, ...(own ?? read("localStorage", "bpviz.session")) };
}

/**
 * Returns whether it will outlast the tab.
 * @param {Session} session
 */
export function saveSession(session) {
  write("sessionStorage", "bpviz.session", session);
  return write("localStorage", "bpviz.session", session);
}

/**
 * Store as much of the undo history of `model` as fits.
 * @type {(history: History, model: string) => void}
 */
export function saveHistory({ past, future }, model) {
  const most = Math.floor(HISTORY_CHARACTERS / 2 / (model.length || 1));
  const recent = (/** @type {Work[]} */ works) => works.slice(Math.max(0, works.length - most));
  write("sessionStorage", "bpviz.history", { past: recent(past), future: recent(future), model });
}

/**
 * Whether this tab has yet to open the model that the server was started with.
 * @param {string} model
 */
export function isNewLaunch(model) {
  let hash = 0;
  for (const letter of model) hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
  const seen = read("sessionStorage", "bpviz.launch")?.hash === hash;
  write("sessionStorage", "bpviz.launch", { hash });
  return !seen;
}
