// The exercise in hand, and the progress on it. Progress is saved before it is sent to be marked.

import { Connection, wasAborted } from "../client/connection.js";
import { read, write } from "../keeping/storage.js";

/** @import {OpenedExercise, Setup, MarkedExercise} from "bpviz" */
/** @typedef {Required<import("bpviz").Progress> & {drafts: Record<string, string[]>}} Progress */

const CHOICE = "bpviz.practice";

/** @returns {Progress} */
const noProgress = () => ({ at: "", tries: {}, drafts: {}, hints: {}, shown: [], clicks: [] });

/**
 * @typedef {object} Viewer What a session needs of the page.
 * @property {(marked: MarkedExercise, opened: OpenedExercise) => void} show
 * @property {() => void} showStatus Called when `busy`, `unsaved` or the connection changes.
 * @property {(message: string) => void} complain
 */

export class Session {
  /** @type {OpenedExercise | undefined} */
  opened;
  /** @type {MarkedExercise | undefined} */
  marked;
  progress = noProgress();
  connection = new Connection();
  unsaved = false;
  /** @type {Setup} */
  setup;
  /** @type {boolean} Whether the model is the studio's. */
  own;
  #queue = Promise.resolve();
  #waiting = 0;

  /** @param {import("../studio/workspace.js").Workspace} workspace @param {Viewer} viewer */
  constructor(workspace, viewer) {
    this.viewer = viewer;
    this.workspace = workspace;
    this.connection.addEventListener("change", viewer.showStatus);
    const saved = read("sessionStorage", CHOICE) ?? read("localStorage", CHOICE);
    this.setup = saved?.setup ?? {};
    this.own = saved?.own ?? false;
  }

  get busy() {
    return this.#waiting > 0;
  }

  /**
   * Open the exercise that differs from this one by `changes`. If it is refused, this one stays.
   * @param {Setup | ((setup: Setup) => Setup)} changes
   * @param {boolean} [own]
   */
  open(changes, own) {
    this.#enqueue(async () => {
      const setup =
        typeof changes === "function" ? changes(this.setup) : { ...this.setup, ...changes };
      await this.#open(setup, own ?? this.own).catch(async (error) => {
        // There must be something on show, even if what was saved no longer opens.
        if (!this.opened) await this.#open(this.setup, this.own).catch(() => this.#open({}, false));
        // Only now, because showing an exercise clears any complaint.
        this.#refuse(error);
      });
    });
  }

  /**
   * Change the progress, and have it marked. `change` waits for the marks before, so it never acts
   * on a question that has gone.
   * @param {(progress: Progress, marked: MarkedExercise, opened: OpenedExercise) => unknown} change
   */
  act(change) {
    this.#enqueue(async () => {
      if (!this.marked || !this.opened) return;
      const { opened } = this;
      change(this.progress, this.marked, opened);
      this.save();
      this.marked = await this.#mark(opened, this.progress);
      this.viewer.show(this.marked, opened);
    });
  }

  cancel() {
    this.connection.abort();
  }

  startAgain() {
    this.act((progress) => Object.assign(progress, noProgress()));
  }

  save() {
    const unsaved = !write("localStorage", `${CHOICE}.${this.opened?.id}`, this.progress);
    if (unsaved === this.unsaved) return;
    this.unsaved = unsaved;
    this.viewer.showStatus();
  }

  /** @type {(setup: Setup, own: boolean) => Promise<void>} */
  async #open(setup, own) {
    const model = own ? await this.#studioModel() : "";
    const opened = await this.connection.send("open_exercise", { setup, model });
    const progress = { ...noProgress(), ...read("localStorage", `${CHOICE}.${opened.id}`) };
    const marked = await this.#mark(opened, progress);
    Object.assign(this, { opened, marked, progress, own, setup: opened.setup });
    for (const area of /** @type {const} */ (["sessionStorage", "localStorage"]))
      write(area, CHOICE, { setup: this.setup, own });
    this.viewer.show(marked, opened);
  }

  async #studioModel() {
    const { workspace } = this;
    await workspace.until(() => Boolean(workspace.work) && !workspace.tasks.length);
    return workspace.discreteWork?.model ?? workspace.model;
  }

  /** @type {(opened: OpenedExercise, progress: Progress) => Promise<MarkedExercise>} */
  #mark({ setup, form, model }, progress) {
    const exercise = { setup: { ...setup, form, code: "" }, model };
    return this.connection.send("mark_exercise", { ...exercise, progress });
  }

  /** @param {() => Promise<void>} task */
  #enqueue(task) {
    this.#waiting++;
    this.viewer.showStatus();
    this.#queue = this.#queue
      .then(task)
      .catch((error) => this.#refuse(error))
      .then(() => {
        this.#waiting--;
        this.viewer.showStatus();
      });
  }

  /** @param {Error} error */
  #refuse(error) {
    if (!wasAborted(error)) this.viewer.complain(error.message);
  }
}
