// The player beside a lesson's text. To a scene's controls it stands in for the workspace, but what
// they change is the lesson's own copy of the model, and is gone with the next scene.

import { h, patch } from "../dom.js";
import { grid } from "../player/grid.js";
import { Player } from "../player/player.js";
import { ask, RETRY_AFTER, Unavailable } from "../client/transport.js";
import { openPopover } from "../studio/menu.js";
import { Notices } from "../studio/notices.js";
import { pageTools } from "../studio/page-tools.js";
import { fulfil, turnPage } from "../studio/requests.js";
import { sceneControl } from "../studio/scene-controls.js";
import { shrinkToFit } from "./fitting.js";
import { footOf, picturesOf } from "./pictures.js";

/** @import {Operation, Option, Scene, View} from "../types.js" */
/** @import {Part} from "./types.js" */
/** @typedef {{position?: number, key?: string, refit?: boolean, edited?: boolean}} Change */

const OWN_PANEL = "lesson";
const SCENES_KEPT = 24;
const GRAPHS = ["graph", "trellis"];
// These need the forms and files of the page itself.
const NOT_OFFERED = ["file", "form"];

/** Fires `change` when it starts or stops being busy, and `explained` when a panel is drawn. */
export class LiveView extends EventTarget {
  model = "";
  busy = false;
  /** @type {{label: string, share: number} | null} */
  progress = null;
  cancelled = false;
  notices = new Notices();
  viewer = this.notices;
  #tools = h("div", { class: "bp-lesson-tools" });
  /** @type {Part | undefined} */
  #part;
  /** Whether a question is open, and so the view held where it gives nothing away. */
  #held = false;
  /** @type {Change} What to do once the scene arrives. */
  #change = {};
  /** @type {Operation[]} */
  #operations = [];
  /** @type {Map<string, Scene>} */
  #scenes = new Map();
  #opened = "";
  #onShow = "";
  #working = false;
  #stale = false;

  /** @param {import("../studio/app.js").App} app */
  constructor(app) {
    super();
    this.app = app;
    this.view = app.settings.view;
    const player = (this.player = new Player(app.player.plotly));
    player.editable = true;
    player.side.prepend(this.#tools);
    player.canvas.append(this.notices.element);
    player.addEventListener("step", () => this.#stepped());
    player.addEventListener("request", (event) =>
      this.#fulfil(/** @type {CustomEvent} */ (event).detail),
    );
    player.stageRow.onclick = (event) => this.#pick(event);
    player.stageRow.onkeydown = (event) => void (event.key === "Enter" && this.#pick(event));
    new MutationObserver(() => this.#explained()).observe(player.explanation, { childList: true });
    new ResizeObserver(() => shrinkToFit(player.explanation)).observe(player.side);
  }

  /** The step on show, or that soon will be. */
  get position() {
    return this.#change.position ?? this.player.position;
  }

  /**
   * @param {string} model
   * @param {Part} part
   * @param {{held: boolean, position: number}} how
   */
  open(model, part, { held, position }) {
    const sameView = JSON.stringify(part.view) === JSON.stringify(this.view);
    // An edit at the same step flashes the numbers that it changes.
    const edited = sameView && model !== this.model && position === this.position;
    [this.model, this.view, this.#part, this.#held] = [model, part.view, part, held];
    [this.#opened, this.#operations] = [model, []];
    this.notices.dismiss();
    this.player.pause();
    this.#change = { position, key: this.#keyAt(position), refit: true, edited };
    this.#sync();
  }

  /** @param {number} position */
  seek(position) {
    const key = this.#keyAt(position);
    if (this.#change.position === undefined) this.player.seek(position, key);
    else Object.assign(this.#change, { position, key });
  }

  /**
   * Ask for a scene that will soon be wanted. Any failure can wait until it is.
   * @type {(model: string, part: Part) => Promise<void>}
   */
  async prepare(model, { view, stops }) {
    if (this.#scenes.has(keyOf(model, view))) return;
    const reply = await ask("scene", { model, view, step: stops[0] }).catch(() => null);
    if (reply?.scene) this.#keep(keyOf(model, view), reply.scene);
  }

  /** @type {(changes: Partial<View>, position?: number) => void} */
  look(changes, position) {
    this.view = { ...this.view, ...changes };
    if (position !== undefined) this.#change.position = position;
    this.#sync();
  }

  /** @param {Operation} operation */
  perform(operation) {
    this.#operations.push(operation);
    this.#change.edited = true;
    this.#sync();
  }

  /** @param {string} action */
  request(action, where = {}) {
    return ask(action, { model: this.model, view: this.view, ...where });
  }

  cancel() {
    [this.cancelled, this.progress, this.#stale] = [true, null, false];
    this.#draw();
  }

  /**
   * Make what is on show the user's own, on one of the app's pages.
   * @param {string} page
   * @param {string} [text] Another model to open there, at its start.
   */
  async takeTo(page, text) {
    const { workspace, notices } = this.app;
    const [view, position] = [{ ...this.view, page }, page === this.view.page ? this.position : 0];
    const model = text ?? (this.#part?.hasModel && this.model);
    if (document.fullscreenElement) await document.exitFullscreen();
    turnPage(this.app, page);
    if (model && !(await workspace.perform({ op: "open_text", text: model }))) return;
    if (!text) workspace.look(view, position);
    if (model) notices.tell("This is the lesson's model. Undo brings back the one before.");
  }

  /** To the app's controls, this is the app. */
  get #standIn() {
    const { player, notices, app } = this;
    return /** @type {any} */ ({ workspace: this, player, notices, settings: app.settings });
  }

  /** @param {number} position */
  #keyAt(position) {
    const { panel, stops = [] } = this.#part ?? {};
    if (position !== stops[0] || !(panel || (this.#held && !position))) return undefined;
    return typeof panel === "string" ? panel : OWN_PANEL;
  }

  async #sync() {
    [this.#stale, this.cancelled] = [true, false];
    const known = !this.#operations.length && this.#scenes.get(keyOf(this.model, this.view));
    if (known) this.#show(known, this.view);
    this.#draw();
    if (this.#working) return;
    this.#working = true;
    while (this.#stale) await this.#fetch();
    this.#working = false;
    this.#draw();
  }

  async #fetch() {
    const { model, view } = this;
    const [part, operations] = [this.#part, this.#operations.splice(0)];
    try {
      const keys = [this.#change.key ?? []].flat();
      const reply = await this.request("scene", { step: this.position, keys, operations });
      this.notices.stand("");
      let edited = model;
      for (const outcome of reply.outcomes) {
        if (outcome.error) this.notices.complain(outcome.error);
        else edited = outcome.model;
      }
      if (reply.scene) this.#keep(keyOf(edited, view), reply.scene);
      if (part !== this.#part) return;
      // Another view of the unedited model may have been shown meanwhile.
      this.#stale ||= edited !== model;
      this.model = edited;
      this.progress = this.#stale ? (reply.progress ?? null) : null;
      // While a slider is dragged, a scene that is a little behind is better than none.
      if (reply.scene && this.#stale) this.#show(reply.scene, view);
    } catch (error) {
      if (error instanceof Unavailable) {
        if (part === this.#part) this.#operations.unshift(...operations);
        this.notices.stand("The server is not answering. The view will come when it is back.");
        await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
      } else if (view === this.view) {
        [this.#stale, this.progress] = [false, null];
        this.notices.complain(/** @type {Error} */ (error).message);
      }
    } finally {
      this.#draw();
    }
  }

  /** @type {(key: string, scene: Scene) => void} */
  #keep(key, scene) {
    this.#scenes.set(key, scene);
    for (const old of [...this.#scenes.keys()].slice(0, -SCENES_KEPT)) this.#scenes.delete(old);
  }

  /** @type {(whole: Scene, view: View) => void} */
  #show(whole, view) {
    const { model, player } = this;
    const [change, { panel, picture, controls, marked } = {}] = [this.#change, this.#part];
    [this.#change, this.progress] = [{}, null];
    this.#stale = view !== this.view || this.#operations.length > 0;
    if (this.#part && typeof panel !== "string")
      whole.panels[OWN_PANEL] = ownPanel(whole, this.#part);
    const offered = (whole.controls ?? [])
      .flat()
      .filter(
        ({ kind, label }) =>
          !NOT_OFFERED.includes(kind) &&
          (!controls || controls.includes(label) || String(kind) === "refusal"),
      );
    // The marks are those of the lesson's own model and view.
    const untouched = model === this.#opened && view === this.#part?.view;
    const stages = picturesOf(whole.stages, { picture, marked: untouched ? marked : null });
    const cropped = picture === "trellis" && stages.find(({ kind }) => kind === "trellis");
    player.element.classList.toggle("bp-cards-alone", Boolean(cropped));
    if (cropped)
      player.element.style.setProperty("--foot", `${footOf(/** @type {any} */ (cropped))}px`);
    const scene = {
      ...whole,
      stages,
      sequence: undefined,
      controls: offered.length ? [offered] : [],
    };
    // Arriving from the step before, by seeking, is what makes the message travel.
    const { position } = change;
    const travels = this.#onShow === keyOf(model, view) && position === player.step + 1;
    this.#onShow = keyOf(model, view);
    player.show(
      scene,
      async (keys, options) => (await ask("panels", { model, view, keys }, options)).panels,
      travels ? { position: player.step, refit: change.refit } : change,
    );
    if (travels) player.seek(position, change.key);
  }

  #explained() {
    const { player } = this;
    const { entry, stops = [] } = this.#part ?? {};
    if (entry && !this.#stale && player.step === Math.min(stops[0], player.scene?.steps ?? 0))
      player.point(entry - 1);
    shrinkToFit(player.explanation);
    this.dispatchEvent(new Event("explained"));
  }

  #stepped() {
    const { player } = this;
    const stop = Math.min(this.#part?.stops[0] ?? 0, player.scene?.steps ?? 0);
    const key = this.#keyAt(this.#part?.stops[0] ?? 0) ?? `step:${stop}`;
    if (this.#held && !this.#stale && player.key !== key) player.seek(stop, key);
    this.#draw();
  }

  #draw() {
    const { player } = this;
    const offered = !this.#held && this.#part?.controls?.length !== 0;
    const own = (player.scene?.controls ?? []).flat().map((c) => sceneControl(this.#standIn, c));
    const tools =
      offered &&
      (own.length ? h("div", { class: "bp-page-tools" }, ...own) : pageTools(this.#standIn));
    patch(this.#tools, h("div", { class: "bp-lesson-tools" }, tools));
    this.notices.showWork(this.#standIn.workspace);
    this.busy = this.#stale;
    player.transport.element.inert = this.#held;
    player.element.classList.toggle("bp-held", this.#held);
    player.element.classList.toggle("bp-stating", player.key === OWN_PANEL);
    player.element.classList.toggle("bp-unstarted", player.step === 0);
    player.element.classList.toggle(
      "bp-outdated",
      this.#change.refit === true || Boolean(this.progress) || this.cancelled,
    );
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Option} option */
  async #fulfil(option) {
    const { fetch: key, to = "" } = option;
    if (this.#held) return;
    if (!key || !(to in this.app.settings.pages)) return fulfil(this.#standIn, option);
    const reply = await this.request("panels", { keys: [key] }).catch(() => null);
    const text = reply?.panels[key]?.text;
    if (text) this.takeTo(to, text);
    else this.notices.complain("That is not ready. Try again in a moment.");
  }

  /**
   * A variable is plotted, where the scene plots one, and a factor shows its table.
   * @param {Event} event
   */
  async #pick({ target }) {
    if (!(target instanceof SVGElement) || !target.dataset.node) return;
    const { id, kind, node } = target.dataset;
    if (kind === "variable" && this.player.scene?.subject && !this.#held)
      return this.look({ subject: node });
    if (kind !== "factor") return;
    const key = `node:${id}`;
    const view = { ...this.app.settings.view, page: "studio" };
    const reply = await this.request("panels", { view, keys: [key] }).catch(() => null);
    const table = reply?.panels[key]?.table;
    if (table && target.isConnected) openPopover(target, `The table of ${node}`, [grid(table)]);
  }
}

/**
 * The lesson's own panel or else the run's first, which must not ask for Play while that is held.
 * @type {(scene: Scene, part: Part) => import("../types.js").Panel | null}
 */
function ownPanel({ panels, stages, steps }, { panel, stops }) {
  const usual = panels[`step:${Math.min(stops[0], steps)}`];
  if (!panel || typeof panel === "string") {
    const [first, ...rest] = usual?.sentence ?? [];
    const opening = typeof first === "string" ? first.replace("Press Play. ", "") : first;
    return usual ? { ...usual, sentence: [opening, ...rest] } : null;
  }
  // A chart's curves travel with its panel. What a graph lights up might answer the question.
  const focus = stages.map(
    ({ kind }, place) => (!GRAPHS.includes(kind) && usual?.focus[place]) || {},
  );
  return { ...panel, focus };
}

/** @type {(model: string, view: View) => string} */
const keyOf = (model, view) => JSON.stringify(view) + model;
