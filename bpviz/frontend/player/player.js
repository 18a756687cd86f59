// The one player: a cursor over a recorded scene. It knows nothing of servers or of inference.

import { div, flashingChanges, h } from "../dom.js";
import { ChartStage } from "../stage/chart-stage.js";
import { GraphStage } from "../stage/graph-stage.js";
import { MatrixStage } from "../stage/matrix-stage.js";
import { TrellisStage } from "../stage/trellis-stage.js";
import { hasModifier, isTyping } from "../widgets/input.js";
import { Banner } from "./banner.js";
import { PanelStore } from "./panel-store.js";
import { showPanel } from "./panel.js";
import { Transport } from "./transport.js";

/** @import {Panel} from "bpviz" */
/** @import {Scene, Stage} from "../types.js" */

const MILLISECONDS_PER_STEP = 1900;
const LONGEST_FLIGHT = 650;
const STAGES = {
  graph: GraphStage,
  trellis: TrellisStage,
  chart: ChartStage,
  matrices: MatrixStage,
};

/** @type {import("bpviz").Constants["lastStep"]} Stands for the last step, whatever its number. */
export const END = 1e9;

/** Fires `step`, `scene`, `panels` (more have arrived) and `play`. */
export class Player extends EventTarget {
  /** The step asked for. It outlasts a scene that is too short for it, as while a cycle exists. */
  position = 0;
  /** @type {import("../typing/drafts.js").Drafts | undefined} Without them, nothing can be typed in. */
  drafts;
  /** @type {(option: import("bpviz").Option) => void} Does what a button asks that is beyond a player. */
  ask = () => {};
  /** @type {(node: DOMStringMap, target: Element) => void} Hears of a click or Enter on a node. */
  onPick = () => {};
  /** @type {Scene | undefined} */
  scene;
  /** @type {PanelStore | undefined} */
  panels;
  /** @type {Stage[]} */
  stages = [];
  banner = new Banner();
  /** @type {Map<string, Stage>} Every stage so far, by id. */
  #built = new Map();
  /** @type {number | undefined} */
  #timer;
  #key = "step:0";
  /** @type {Panel | undefined} */
  #panel;

  /** @param {Promise<any>} plotly */
  constructor(plotly) {
    super();
    this.plotly = plotly;
    this.transport = new Transport(this);
    this.stageRow = div("bp-stages");
    this.canvas = div("bp-column bp-canvas", this.stageRow);
    this.explanation = h("section", {
      class: "bp-column bp-explanation",
      role: "region",
      "aria-label": "Explanation",
      tabindex: 0,
    });
    this.announcer = h("p", { class: "bp-unseen", "aria-live": "polite" });
    this.side = div("bp-column bp-side", this.explanation);
    this.element = div("bp-player", this.canvas, this.side, this.transport.element, this.announcer);
    this.element.prepend(this.banner.element);
    /** @param {Event} event */
    const pick = ({ target }) => {
      if (!(target instanceof SVGElement && target.dataset.id)) return;
      // The tag of a name that is seen from afar has only its node's id.
      this.onPick({ node: target.dataset.id.replace(/^\w+:/, ""), ...target.dataset }, target);
    };
    this.stageRow.onclick = pick;
    this.stageRow.onkeydown = (event) => void (event.key === "Enter" && pick(event));
    this.explanation.onpointerover = ({ target }) => {
      const role =
        target instanceof Element && target.closest("[data-role]")?.getAttribute("data-role");
      this.element.dataset.pointed = role || "";
    };
    this.explanation.onpointerleave = () => (this.element.dataset.pointed = "");
  }

  /** Which panel is on show. */
  get key() {
    return this.#key;
  }

  get step() {
    return Math.min(this.position, this.scene?.steps ?? 0);
  }

  /**
   * Show a scene. `refit` fits the cameras again, and `edited` flashes the numbers that changed.
   * @param {Scene} scene
   * @param {import("./panel-store.js").FetchPanels} fetchPanels
   * @param {{position?: number, key?: string, refit?: boolean, edited?: boolean}} [how]
   */
  show(scene, fetchPanels, { position, key, refit = false, edited = false } = {}) {
    if (position !== undefined || !scene.steps) this.pause();
    this.position = position ?? this.position;
    this.scene = scene;
    this.panels?.close();
    this.panels = new PanelStore(scene, fetchPanels, () => this.#panelsArrived(), edited);
    this.side.append(this.panels.notice.element);
    const fresh = this.#arrangeStages(scene) || refit;
    // A path that was clicked out outlasts a change of notation, or of a table.
    const kept = position === undefined && this.#key.startsWith("path:") ? this.#key : undefined;
    this.#key = key ?? kept ?? `step:${this.step}`;
    if (fresh) this.#scrollToTop();
    const redraw = () => {
      this.#hideStages();
      scene.stages.forEach((data, place) =>
        this.stages[place].show(data, { refit: fresh, edited }),
      );
      this.transport.show(scene);
      this.#draw(0, fresh);
    };
    if (edited) flashingChanges(this.explanation, redraw);
    else redraw();
    this.dispatchEvent(new Event("scene"));
  }

  /**
   * Go to a step by hand, which stops playing.
   * @param {number} step
   * @param {string} [key] Which of the step's panels to show.
   */
  seek(step, key) {
    this.pause();
    this.#go(step, key);
  }

  /**
   * Show the working behind one entry of the current result, in the panel and on the stages.
   * @param {number} entry
   */
  point(entry) {
    for (const working of this.explanation.querySelectorAll(".bp-working")) {
      working.dispatchEvent(new CustomEvent("spell-out", { detail: entry }));
    }
    for (const stage of this.stages) stage.point(entry);
  }

  /** Play, or pause. */
  toggle() {
    if (this.#timer !== undefined) return this.pause();
    if (!this.scene?.steps) return;
    if (this.step === this.scene.steps) this.#go(0);
    this.transport.showPlaying(true);
    this.dispatchEvent(new Event("play"));
    const advance = () => {
      this.#timer = setTimeout(advance, this.#pace);
      this.#go(this.step + 1);
      if (this.step === this.scene?.steps) this.pause();
    };
    advance();
  }

  pause() {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.transport.showPlaying(false);
  }

  /**
   * Returns whether the key was the player's.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    const clicker = event.key.startsWith("Page");
    if ((isTyping(event) && !clicker) || hasModifier(event)) return false;
    const onButton =
      event.target instanceof Element &&
      event.target.matches(":is(button, a, summary):focus-visible");
    const zoom = (/** @type {number} */ factor) => () =>
      this.stages.forEach((stage) => stage.camera.zoom(factor));
    /** @type {Record<string, (() => void) | false>} */
    const actions = {
      ArrowRight: () => this.seek(this.step + 1),
      PageDown: () => this.seek(this.step + 1),
      ArrowLeft: () => this.seek(this.step - 1),
      PageUp: () => this.seek(this.step - 1),
      Home: () => this.seek(0),
      End: () => this.seek(END),
      " ": !onButton && (() => this.toggle()),
      ">": () => this.transport.changeSpeed(1),
      "<": () => this.transport.changeSpeed(-1),
      0: () => this.stages.forEach((stage) => stage.camera.fit()),
      "+": zoom(1.25),
      "=": zoom(1.25),
      "-": zoom(0.8),
    };
    const action = actions[event.key];
    if (action) action();
    return Boolean(action);
  }

  get #pace() {
    return (this.scene?.pace ?? MILLISECONDS_PER_STEP) / this.transport.speed;
  }

  /** @type {(step: number, key?: string) => void} */
  #go(step, key) {
    const [before, steps] = [this.step, this.scene?.steps ?? 0];
    if (!steps) return;
    this.position = step >= steps ? END : Math.max(step, 0);
    if (this.step === before && (key ?? `step:${before}`) === this.#key) return;
    this.#key = key ?? `step:${this.step}`;
    this.#scrollToTop();
    this.#draw(this.step === before + 1 ? Math.min(LONGEST_FLIGHT, 0.6 * this.#pace) : 0, true);
    this.dispatchEvent(new Event("step"));
  }

  /**
   * @param {number} flight How long messages take to travel, in milliseconds.
   * @param {boolean} follow Whether the cameras should keep up.
   */
  #draw(flight, follow) {
    const { step, panels } = this;
    panels?.keepNear(step);
    if (panels?.get(this.#key) === null) this.#key = `step:${step}`;
    const found = panels?.get(this.#key);
    const panel = (this.#panel = found?.type === "explanation" ? found : undefined);
    this.transport.showStep(step);
    const own = panels?.get(`step:${step}`);
    if (own?.type === "explanation") this.banner.show(own.banner, flight > 0);
    this.#hideStages();
    this.scene?.stages.forEach(({ offset = 0 }, place) => {
      this.stages[place].showStep(step - offset, panel?.focus[place] ?? {}, flight, follow);
    });
    // Until a far-off panel arrives, the old one stays, dimmed.
    this.explanation.ariaBusy = String(!panel);
    if (!panel) return;
    for (const chart of this.explanation.querySelectorAll(".js-plotly-plot"))
      this.plotly.then((plotly) => plotly.purge(chart));
    const sentence = showPanel(this.explanation, panel, this);
    const working = panel.blocks.find((block) => block.type === "working");
    for (const stage of working ? this.stages : []) stage.point(working?.entry ?? 0);
    this.announcer.textContent = `${panel.kicker}. ${sentence}`;
  }

  /** This makes the browser lay the page out, so it comes before anything is redrawn. */
  #scrollToTop() {
    if (this.explanation.scrollTop) this.explanation.scrollTop = 0;
  }

  #hideStages() {
    this.scene?.stages.forEach(({ hiddenDuring: [from, to] = [NaN, NaN] }, place) => {
      this.stages[place].element.hidden = from <= this.step && this.step <= to;
    });
  }

  #panelsArrived() {
    if (!this.#panel) {
      this.#scrollToTop();
      this.#draw(0, true);
    }
    this.dispatchEvent(new Event("panels"));
  }

  /**
   * Returns whether the stages are not those of the last scene.
   * @param {Scene} scene
   */
  #arrangeStages(scene) {
    const before = this.stages;
    this.stages = scene.stages.map(({ id, kind, grow = 1 }) => {
      const stage = this.#built.get(id) ?? new STAGES[kind](this);
      this.#built.set(id, stage);
      stage.element.dataset.stage = id;
      stage.element.style.flexGrow = String(grow);
      return stage;
    });
    this.stageRow.classList.toggle("bp-stacked", Boolean(scene.stacked));
    const changed =
      before.length !== this.stages.length ||
      before.some((stage, place) => stage !== this.stages[place]);
    if (changed) this.stageRow.replaceChildren(...this.stages.map((stage) => stage.element));
    return changed;
  }
}
