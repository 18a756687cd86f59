// The current model, its history, and the edits that are waiting for the server.
//
// An edit is saved before it is sent, and leaves the queue only together with its outcome. The
// server keeps nothing, so sending it again after a refresh or a restart is always safe.

import { ask, RETRY_AFTER, Unavailable } from "../client/transport.js";
import { newId, restore, saveHistory, saveSession, shelve } from "./autosave.js";

/** @import {Operation, Scene, View} from "../types.js" */
/** @import {Task, Work} from "./autosave.js" */
/** @typedef {{position?: number, key?: string, refit?: boolean, edited?: boolean}} Change */
/** @typedef {{work: Work | null, past: Work[], future: Work[], positions: Map<string, number>}} Desk */

const MOST_AT_ONCE = 50;
const MOST_UNDOS = 500;
const SCENES_KEPT = 12;
const RESHAPING = ["tidied", "set_sequence", "set_chain_states", "merge", "enter_joint"];

/**
 * @typedef {object} Viewer What the workspace needs of the page.
 * @property {() => {step: number, keys: string[]}} looking The step and the panels in view.
 * @property {(scene: Scene, fetchPanels: import("../player/panel-store.js").FetchPanels, change: Change) => void} show
 * @property {(message: string) => void} complain
 * @property {(message: string) => void} tell
 */

/** Fires `change` whenever its queue, view, history or connection changes. */
export class Workspace extends EventTarget {
  offline = false;
  /** @type {Set<string>} The ids of the models that there was no room to keep. */
  #unkept = new Set();
  #sessionKept = true;
  /** @type {{label: string, share: number} | null} How far the server's long work has come. */
  progress = null;
  /** Whether that work was cancelled, which leaves the scene on show out of date. */
  cancelled = false;
  /** @type {WeakMap<Task, (error: string | null) => void>} */
  #waiting = new WeakMap();
  /** @type {Map<string, Scene>} */
  #scenes = new Map();
  /** @type {Change} What has happened since the last scene was shown. */
  #change;
  /** @type {Map<string, number>} Where each other timeline of this model was left. */
  #positions = new Map();
  /** @type {View | undefined} That of the scene on show. */
  #shown;
  /** @type {Desk} The last model of the other kind, Gaussian or discrete. Each has its own history. */
  #parked;
  #stale = true;
  #working = false;
  #hadWork;

  /**
   * @param {View} defaults
   * @param {Viewer} viewer
   */
  constructor(defaults, viewer) {
    super();
    const saved = restore();
    this.viewer = viewer;
    this.work = saved.work ?? null;
    this.#hadWork = Boolean(this.work);
    this.tasks = saved.tasks ?? [];
    this.past = saved.past ?? [];
    this.future = saved.future ?? [];
    this.#parked = { work: saved.parked ?? null, past: [], future: [], positions: new Map() };
    this.view = { ...defaults, ...saved.view };
    this.#change = { position: saved.position ?? 0, refit: true };
    addEventListener("pagehide", () => {
      this.#save();
      saveHistory(this, this.work?.model ?? "");
    });
  }

  get unsaved() {
    return this.#unkept.size > 0 || !this.#sessionKept;
  }

  /** The current model has been saved as a file. */
  markSaved() {
    this.#unkept.delete(this.work?.id ?? "");
    this.#sessionKept = true;
    this.#announce();
  }

  /** Whether the scene on show is out of date. */
  get busy() {
    return this.#working || this.#stale || this.tasks.length > 0;
  }

  /** The edits that are not yet part of the scene on show. */
  get pending() {
    return this.tasks.map((task) => task.operation);
  }

  /**
   * Resolves to null, or to the reason that the operation was refused.
   * @param {Operation} operation
   * @param {string} [id] The place on the shelf of a model that is opened from there.
   * @returns {Promise<string | null>}
   */
  attempt(operation, id) {
    const task = { operation, id };
    const outcome = new Promise((settle) => this.#waiting.set(task, settle));
    this.tasks.push(task);
    this.#save();
    this.sync();
    return outcome;
  }

  /**
   * As `attempt`, but tells the user of a refusal. Resolves to whether it was done.
   * @param {Operation} operation
   * @param {string} [id]
   */
  async perform(operation, id) {
    const error = await this.attempt(operation, id);
    if (error) this.viewer.complain(error);
    return !error;
  }

  /**
   * @param {Partial<View>} changes
   * @param {number} [position] The step to show it at.
   */
  look(changes, position) {
    const [from, to] = [this.view, { ...this.view, ...changes }].map(timelineOf);
    if (from !== to) {
      this.#positions.set(from, this.#change.position ?? this.viewer.looking().step);
      this.#change = { position: this.#positions.get(to) ?? 0, refit: this.#change.refit };
    }
    if (position !== undefined) this.#change.position = position;
    this.view = { ...this.view, ...changes };
    this.#stale = true;
    this.#save();
    this.sync();
  }

  /**
   * Turn to a page, once the waiting edits are through, with the last model of its kind.
   * @param {string} page
   * @param {Operation} otherwise What to open if there has been no such model.
   */
  turnTo(page, otherwise) {
    this.tasks.push({ operation: { op: "turn", page, otherwise } });
    this.look({ page });
  }

  /** The last model that has states. */
  get discreteWork() {
    return this.work?.gaussian ? this.#parked.work : this.work;
  }

  /**
   * The step at which some variables have been eliminated.
   * @param {string[]} order
   */
  stepAfter(order) {
    return order.length * (this.work?.gaussian ? 2 : 1);
  }

  /** @param {string} action */
  async request(action, where = {}) {
    while (this.tasks.length && !this.offline) {
      await new Promise((resume) => this.addEventListener("change", resume, { once: true }));
    }
    return ask(action, { model: this.work?.model, view: this.view, ...where });
  }

  cancel() {
    [this.cancelled, this.progress, this.#stale] = [true, null, false];
    this.#announce();
  }

  /** Work through the queue, until the scene on show is that of the current model and view. */
  async sync() {
    this.cancelled = false;
    this.#announce();
    if (this.#working) return;
    this.#working = true;
    try {
      while (this.tasks.length || this.#stale) await this.#advance();
    } finally {
      this.#working = false;
      this.#announce();
    }
  }

  async #advance() {
    while (this.tasks.length && isLocal(this.tasks[0])) {
      const [task] = this.tasks.splice(0, 1);
      if (task.operation.op === "turn") this.#turn(task.operation);
      else this.#travel(task);
    }
    const stop = this.tasks.findIndex(isLocal);
    const batch = this.tasks.slice(0, Math.min(stop < 0 ? Infinity : stop, MOST_AT_ONCE));
    const { view } = this;
    const known = !batch.length && this.#scenes.get(this.#sceneKey(view));
    this.#stale = false;
    if (known) return this.#show(known, view);
    try {
      const { step, keys } = this.viewer.looking();
      const operations = batch.map((task) => task.operation);
      const request = {
        model: this.work?.model,
        view,
        operations,
        keys,
        step: this.#change.position ?? step,
      };
      this.#accept(batch, view, await ask("scene", request));
    } catch (error) {
      await this.#recover(batch, view, error);
    }
  }

  /**
   * @param {Task[]} batch
   * @param {View} asked
   * @param {{outcomes: any[], scene: Scene | null, progress?: Workspace["progress"]}} reply
   */
  #accept(batch, asked, reply) {
    this.offline = false;
    this.tasks.splice(0, batch.length);
    let shown = asked;
    reply.outcomes.forEach(({ error, model, title, gaussian, look, notice, opened }, place) => {
      const { operation, id } = batch[place];
      if (error || (!opened && model === this.work?.model)) return;
      if (this.work && gaussian !== Boolean(this.work.gaussian)) this.#swapDesks();
      // A link arrives unasked, so what it displaces is kept even if it was never edited.
      if (this.work && operation.op === "open_link" && this.#hadWork)
        this.#keep(this.work, this.work.model);
      if (this.work) this.past = [...this.past.slice(-MOST_UNDOS), this.#leaving(this.work)];
      this.future = [];
      this.#become({
        id: opened ? (id ?? newId()) : (this.work?.id ?? newId()),
        title,
        model,
        gaussian,
      });
      if (opened) {
        this.#change = { position: opened.position, key: opened.key ?? undefined, refit: true };
        this.#positions.clear();
      }
      [this.view, shown] = [this.view, shown].map((view) => ({ ...view, ...look }));
      if (notice) this.viewer.tell(notice);
      this.#change.refit ||= RESHAPING.includes(operation.op);
    });
    this.#save();
    // Asking again is what keeps the work going.
    this.progress = this.cancelled ? null : (reply.progress ?? null);
    this.#stale ||= Boolean(this.progress);
    if (reply.scene) this.#show(reply.scene, shown);
    else this.#announce();
    batch.forEach((task, place) => this.#settle(task, reply.outcomes[place].error ?? null));
  }

  /** @type {(batch: Task[], asked: View, error: unknown) => Promise<void>} */
  async #recover(batch, asked, error) {
    this.offline = error instanceof Unavailable;
    if (this.offline) {
      this.#stale = true;
      this.#announce();
      return new Promise((resume) => setTimeout(resume, RETRY_AFTER));
    }
    const message = error instanceof Error ? error.message : String(error);
    this.progress = null;
    // A setting may be what was refused. It gives way to the last good one before any edit does.
    const good = this.#shown?.page === asked.page ? this.#shown : asked;
    if (asked !== good && this.view === asked) [this.view, this.#stale, batch] = [good, true, []];
    else if (asked !== this.view) return;
    this.tasks = this.tasks.filter((task) => task !== batch[0]);
    this.#save();
    this.#announce();
    if (batch.length) return this.#settle(batch[0], message);
    this.viewer.complain(message);
  }

  /** @param {Operation} operation */
  #turn({ page, otherwise }) {
    if (this.work && !suits(this.work, page)) this.#swapDesks();
    if (!this.work && !this.tasks[0]?.operation.op.startsWith("open_"))
      this.tasks.unshift({ operation: otherwise });
    this.#save();
  }

  #swapDesks() {
    const { work, past, future, positions } = this.#parked;
    this.#parked = {
      work: this.work && this.#leaving(this.work),
      past: this.past,
      future: this.future,
      positions: this.#positions,
    };
    [this.work, this.past, this.future, this.#positions] = [work, past, future, positions];
    this.view = { ...this.view, ...work?.view };
    this.#change = { position: positions.get(timelineOf(this.view)) ?? 0, refit: true };
  }

  /** @param {Task} task */
  #travel(task) {
    const [from, to] =
      task.operation.op === "undo" ? [this.past, this.future] : [this.future, this.past];
    const work = from.pop();
    if (work && this.work) {
      const { view, ...model } = work;
      to.push(this.#leaving(this.work));
      if (work.id !== this.work.id) {
        this.#change = { position: 0, refit: true };
        this.view = { ...this.view, ...view };
      }
      this.#become(model);
    }
    this.#save();
    this.#settle(task, null);
  }

  /**
   * A model for the history, with the settings that belong to it rather than to the viewer.
   * @param {Work} work
   */
  #leaving(work) {
    const { method, order, rival, sweep, damping } = this.view;
    return { ...work, view: { method, order, rival, sweep, damping } };
  }

  /** @param {Work} work */
  #become(work) {
    const before = this.work;
    this.work = work;
    if (before?.id !== work.id) return;
    this.#keep(work, before.model);
    this.#change.edited = true;
  }

  /** @type {(work: Work, previousModel: string) => void} */
  #keep(work, previousModel) {
    const { work: kept, saved } = shelve(work, this.#unkept.has(work.id) ? null : previousModel);
    this.work = kept;
    if (saved) this.#unkept.delete(kept.id);
    else this.#unkept.add(kept.id);
  }

  /** @type {(scene: Scene, view: View) => void} */
  #show(scene, view) {
    const [model, change] = [this.work?.model, this.#change];
    this.#scenes.set(this.#sceneKey(view), scene);
    for (const key of [...this.#scenes.keys()].slice(0, -SCENES_KEPT)) this.#scenes.delete(key);
    // The user has moved to another timeline meanwhile, and its scene is next.
    if (timelineOf(view) !== timelineOf(this.view)) return;
    [this.#hadWork, this.#shown] = [true, view];
    [this.#change, this.progress, this.cancelled] = [{}, null, false];
    this.viewer.show(
      scene,
      async (keys, options) => (await ask("panels", { model, view, keys }, options)).panels,
      change,
    );
    this.#announce();
  }

  /** @type {(task: Task, error: string | null) => void} */
  #settle(task, error) {
    const settle = this.#waiting.get(task);
    if (settle) settle(error);
    else if (error) this.viewer.complain(error);
  }

  /** @param {View} view */
  #sceneKey(view) {
    return JSON.stringify(view) + this.work?.model;
  }

  #save() {
    // A file that is still on its way is safe on disk, and might not fit.
    const tasks = this.tasks.filter(({ operation }) => !operation.op.endsWith("_file"));
    const view = { ...this.view, upload: "", tagger: "" };
    const position = this.#change.position ?? this.viewer.looking().step;
    this.#sessionKept = saveSession({
      work: this.work,
      parked: this.#parked.work,
      tasks,
      view,
      position,
    });
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * Whether a task is done without the server.
 * @param {Task} task
 */
function isLocal({ operation }) {
  return ["undo", "redo", "turn"].includes(operation.op);
}

/**
 * Views with the same steps share a name, and a place on their timeline.
 * @param {View} view
 */
function timelineOf({ page, topic, method, mode, lesson, aspect, angle }) {
  return `${page} ${{ studio: method, trellis: mode === "max", compare: topic, learning: lesson, families: aspect, gaussians: angle }[page]}`;
}

/**
 * Gaussian models have one page, and discrete ones all the others.
 * @type {(work: Work, page: string) => boolean}
 */
export const suits = (work, page) => Boolean(work.gaussian) === (page === "gaussians");

export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
