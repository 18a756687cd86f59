// Where work is kept in the browser. docs/model-file.md describes the keys.
//
// Each tab has its own session, and a new tab starts from the latest one. Every model that has been
// edited also has a place on the shelf, where it stays until its owner removes it.

import { read, write } from "../storage.js";

/** @import {Operation, View} from "../types.js" */
/** @typedef {{id: string, title: string, model: string, gaussian?: boolean, view?: Partial<View>}} Work */
/** @typedef {{operation: Operation, id?: string}} Task */
/** @typedef {{work: Work | null, parked: Work | null, tasks: Task[], view: View, position: number}} Session */
/** @typedef {{past: Work[], future: Work[]}} History */

const SHELF = "bpviz.model.";
const HISTORY_CHARACTERS = 1_000_000;

/** @returns {Partial<Session & History>} */
export function restore() {
  const own = read("sessionStorage", "bpviz.session");
  const history = own && read("sessionStorage", "bpviz.history");
  const current = history?.model === own?.work?.model ? history : null;
  return { ...current, ...(own ?? read("localStorage", "bpviz.session")) };
}

/** @param {Session} session */
export function saveSession(session) {
  const areas = /** @type {const} */ (["sessionStorage", "localStorage"]);
  return areas.map((area) => write(area, "bpviz.session", session)).every(Boolean);
}

/**
 * @param {History} history
 * @param {string} model What the history leads up to.
 */
export function saveHistory({ past, future }, model) {
  const most = Math.floor(HISTORY_CHARACTERS / 2 / (model.length || 1));
  const recent = (/** @type {Work[]} */ works) => works.slice(Math.max(0, works.length - most));
  write("sessionStorage", "bpviz.history", { past: recent(past), future: recent(future), model });
}

/**
 * Put a changed model on the shelf. If another tab has changed it too, this one gets a place of its
 * own, so that neither is lost.
 * @param {Work} work
 * @param {string | null} previousModel Null if what is on the shelf is known to be this tab's own.
 */
export function shelve(work, previousModel) {
  const stored = read("localStorage", SHELF + work.id);
  const own =
    stored && previousModel !== null && ![previousModel, work.model].includes(stored.model)
      ? { ...work, id: newId() }
      : work;
  return { work: own, saved: write("localStorage", SHELF + own.id, { ...own, saved: Date.now() }) };
}

/** @returns {(Work & {saved: number})[]} Newest first. */
export function shelf() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(SHELF));
  const works = keys.map((key) => read("localStorage", key)).filter((work) => work?.model);
  return works.sort((one, other) => other.saved - one.saved);
}

/** @param {string} id */
export function unshelve(id) {
  localStorage.removeItem(SHELF + id);
}

/**
 * Whether this tab has yet to open the model that the server was started with.
 * @param {string} model
 */
export function isNewLaunch(model) {
  const hash = [...model].reduce(
    (sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0,
    0,
  );
  const seen = read("sessionStorage", "bpviz.launch")?.hash === hash;
  write("sessionStorage", "bpviz.launch", { hash });
  return !seen;
}

export function newId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}
