// The exercise in hand, and the progress on it. Progress is saved before it is sent to be marked.

import { Connection, wasAborted } from "../client/connection.js";
import { read, write } from "../keeping/storage.js";

/** @import {OpenedExercise, Setup, MarkedExercise} from "bpviz" */
/** @typedef {Required<import("bpviz").Progress> & {drafts: Record<string, string[]>}} Progress */

const CHOICE = "bpviz.practice";

/** @returns {Progress} */
const noProgress = () => ({ at: "", tries: {}, drafts: {}, hints: {}, shown: [], clicks: [] });

/** Fires `turn` when there is a new one, `status` when `busy` or the connection changes, and `refusal`. */
export class Session extends EventTarget {
  /** @type {OpenedExercise | undefined} */
  opened;
  /** @type {MarkedExercise | undefined} */
  turn;
  progress = noProgress();
  connection = new Connection();
  unsaved = false;
  /** @type {Setup} */
  setup;
  /** @type {boolean} Whether the model is the studio's. */
  own;
  #queue = Promise.resolve();
  #waiting = 0;

  /** @param {import("../studio/workspace.js").Workspace} workspace */
  constructor(workspace) {
    super();
    this.workspace = workspace;
    this.connection.addEventListener("change", () => this.dispatchEvent(new Event("status")));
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
    this.#inTurn(async () => {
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
   * Change the progress, and have it marked. `change` waits for the turn before, so it never acts
   * on a question that has gone.
   * @param {(progress: Progress, turn: MarkedExercise, opened: OpenedExercise) => unknown} change
   */
  act(change) {
    this.#inTurn(async () => {
      if (!this.turn || !this.opened) return;
      const { opened } = this;
      change(this.progress, this.turn, opened);
      this.save();
      this.#show(await this.#marked(opened, this.progress));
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
    this.dispatchEvent(new Event("status"));
  }

  /** @type {(setup: Setup, own: boolean) => Promise<void>} */
  async #open(setup, own) {
    const model = own ? await this.#studioModel() : "";
    const opened = await this.connection.send("open_exercise", { setup, model });
    const progress = { ...noProgress(), ...read("localStorage", `${CHOICE}.${opened.id}`) };
    const turn = await this.#marked(opened, progress);
    Object.assign(this, { opened, progress, own, setup: opened.setup });
    for (const area of /** @type {const} */ (["sessionStorage", "localStorage"]))
      write(area, CHOICE, { setup: this.setup, own });
    this.#show(turn);
  }

  async #studioModel() {
    const { workspace } = this;
    while (!workspace.work || workspace.tasks.length)
      await new Promise((resume) => workspace.addEventListener("change", resume, { once: true }));
    return (workspace.discreteWork ?? workspace.work).model;
  }

  /** @type {(opened: OpenedExercise, progress: Progress) => Promise<MarkedExercise>} */
  #marked({ setup, form, model }, progress) {
    return this.connection.send("mark_exercise", {
      setup: { ...setup, form, code: "" },
      model,
      progress,
    });
  }

  /** @param {() => Promise<void>} task */
  #inTurn(task) {
    this.#waiting++;
    this.dispatchEvent(new Event("status"));
    this.#queue = this.#queue
      .then(task)
      .catch((error) => this.#refuse(error))
      .then(() => {
        this.#waiting--;
        this.dispatchEvent(new Event("status"));
      });
  }

  /** @param {MarkedExercise} turn */
  #show(turn) {
    this.turn = turn;
    this.dispatchEvent(new Event("turn"));
  }

  /** @param {Error} error */
  #refuse(error) {
    if (!wasAborted(error))
      this.dispatchEvent(new CustomEvent("refusal", { detail: error.message }));
  }
}
