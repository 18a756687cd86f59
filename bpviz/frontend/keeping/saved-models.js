// Your models: every model that the user has edited or brought in, until they remove it.

import { newId } from "../random.js";
import { entries, erase, read, write } from "./storage.js";

/** @import {Work} from "./autosave.js" */
/** @typedef {Work & {saved: number, created?: number, removed?: number}} Saved */
/**
 * @typedef {object} Unstored A model that the browser had no room for.
 * @property {Saved} work
 * @property {number} [replaces] When the older version that is in storage was saved.
 * @property {boolean} [inFile] Whether the user has saved this version as a file.
 */

const PREFIX = "bpviz.model.";
export const DAYS_IN_BIN = 30;
const DAY = 24 * 60 * 60 * 1000;

export class SavedModels {
  /** @type {Map<string, Unstored>} */
  #unstored;
  #askedToPersist = false;

  /** @param {Unstored[]} unstored From the tab's session. */
  constructor(unstored) {
    this.#unstored = new Map(unstored.map((entry) => [entry.work.id, entry]));
    for (const { id, removed = 0 } of this.removed)
      if (Date.now() - removed > DAYS_IN_BIN * DAY) erase("localStorage", PREFIX + id);
    this.#storeWhatFits();
  }

  /** @returns {Saved[]} The latest first. */
  get kept() {
    return this.#all.filter(({ removed }) => !removed).sort((a, b) => b.saved - a.saved);
  }

  /** @returns {Saved[]} Those that can still be restored, the last removed first. */
  get removed() {
    const removed = this.#all.filter((work) => work.removed);
    return removed.sort((a, b) => Number(b.removed) - Number(a.removed));
  }

  get unstored() {
    return [...this.#unstored.values()];
  }

  /** The models that would be lost if the tab were closed. */
  get atRisk() {
    return this.unstored.filter(({ work, inFile }) => !inFile && !work.removed).map((u) => u.work);
  }

  /**
   * Keep a model. If another tab has changed it too, this version gets an id of its own, so that
   * neither is lost.
   * @param {Work} work
   * @param {string} previousModel What this tab has changed it from.
   * @returns {string} Its id.
   */
  keep(work, previousModel) {
    const stored = read("localStorage", PREFIX + work.id);
    const waiting = this.#unstored.get(work.id);
    const isOwn =
      !stored ||
      stored.model === work.model ||
      (waiting ? stored.saved === waiting.replaces : stored.model === previousModel);
    const saved = Date.now();
    const created = (isOwn && (stored?.created ?? stored?.saved ?? waiting?.work.created)) || saved;
    const id = isOwn ? work.id : newId();
    this.#unstored.delete(work.id);
    this.#store({ ...work, id, saved, created });
    this.#storeWhatFits();
    // Without this, a browser that is short of space may clear the storage.
    if (!this.#askedToPersist) navigator.storage?.persist?.().catch(() => {});
    this.#askedToPersist = true;
    return id;
  }

  /**
   * Add models from a backup, replacing none. Returns how many were new.
   * @param {Saved[]} works
   */
  include(works) {
    const [texts, ids] = [this.kept.map((work) => work.model), this.#all.map((work) => work.id)];
    const fresh = works.filter(({ model }) => !texts.includes(model));
    for (const work of fresh) this.#store(ids.includes(work.id) ? { ...work, id: newId() } : work);
    return fresh.length;
  }

  /**
   * Move a model to the bin, or out of it.
   * @type {(id: string, removed: boolean) => void}
   */
  setRemoved(id, removed) {
    const work = this.#all.find((other) => other.id === id);
    if (!work) return;
    this.#store({ ...work, removed: removed ? Date.now() : undefined });
    // With no room even for the mark, the removal can be undone only from this tab.
    if (removed && this.#unstored.has(id)) erase("localStorage", PREFIX + id);
    this.#storeWhatFits();
  }

  /** @param {string[]} models Their texts, which the user now has in a file. */
  markInFile(models) {
    for (const entry of this.unstored) entry.inFile ||= models.includes(entry.work.model);
  }

  /** @returns {Saved[]} */
  get #all() {
    const stored = entries(PREFIX).map(([, work]) => work);
    const others = stored.filter((work) => work?.model && !this.#unstored.has(work.id));
    return [...others, ...this.unstored.map(({ work }) => work)];
  }

  /** @param {Saved} work */
  #store(work) {
    const key = PREFIX + work.id;
    this.#unstored.delete(work.id);
    while (!write("localStorage", key, work)) {
      const spare = !work.removed && this.removed.findLast(({ id }) => !this.#unstored.has(id));
      const replaces = read("localStorage", key)?.saved;
      if (!spare) return void this.#unstored.set(work.id, { work, replaces });
      erase("localStorage", PREFIX + spare.id);
    }
  }

  #storeWhatFits() {
    for (const { work, replaces } of this.unstored) {
      const stored = read("localStorage", PREFIX + work.id);
      const id = !stored || stored.saved === replaces ? work.id : newId();
      if (!work.removed && write("localStorage", PREFIX + id, { ...work, id }))
        this.#unstored.delete(work.id);
    }
  }
}
