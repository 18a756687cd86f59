// A scene's panels. Those near the current step are fetched ahead, so stepping never waits.

/** @typedef {(keys: string[], options?: import("../client/transport.js").Options) => Promise<Record<string, any>>} FetchPanels */

const STEPS_KEPT_NEAR = 1000;
const STEPS_IN_HAND = 3;
const KEYS_PER_REQUEST = 60;
const KEYS_AWAITED = 9;
const PAUSE_AFTER_AN_EDIT = 120;
const PAUSE_AFTER_A_FAILURE = 1000;

export class PanelStore {
  /** @type {string[]} */
  #urgent = [];
  /** @type {number | undefined} */
  #step;
  /** @type {Set<string>} */
  #busy = new Set();
  #closed = false;

  /**
   * @param {import("../types.js").Scene} scene
   * @param {FetchPanels} fetchPanels
   * @param {() => void} onArrival
   */
  constructor(scene, fetchPanels, onArrival) {
    this.scene = scene;
    this.fetchPanels = fetchPanels;
    this.onArrival = onArrival;
    const [stage] = scene.stages;
    const nodes = stage.id === "studio" && stage.kind === "graph" ? stage.nodes : [];
    this.extras = nodes.length <= KEYS_PER_REQUEST ? nodes.map(({ id }) => `node:${id}`) : [];
    // Another edit may be on its way, and would make the fetching pointless.
    setTimeout(() => this.#fetch("ahead"), PAUSE_AFTER_AN_EDIT);
  }

  /**
   * The panel, null if there is none, or undefined while it is being fetched.
   * @param {string} key
   */
  get(key) {
    if (this.#lacks(key) && !this.#urgent.includes(key)) {
      this.#urgent = [key, ...this.#urgent.slice(0, 2)];
      this.#fetch("awaited");
    }
    return this.scene.panels[key];
  }

  /** @param {number} step */
  keepNear(step) {
    const moved = step !== (this.#step ?? step);
    this.#step = step;
    if (!moved) return;
    this.#fetch("awaited");
    if (this.#missing(1, STEPS_KEPT_NEAR / 2).length) this.#fetch("ahead");
  }

  close() {
    this.#closed = true;
  }

  /**
   * The two kinds go side by side, since a busy server puts off only those fetched ahead.
   * @param {"awaited" | "ahead"} kind
   */
  async #fetch(kind) {
    if (this.#busy.has(kind)) return;
    this.#busy.add(kind);
    const missing = () =>
      kind === "ahead"
        ? this.#missing(KEYS_PER_REQUEST, STEPS_KEPT_NEAR, this.extras)
        : this.#awaited();
    for (let keys; !this.#closed && (keys = missing()).length; ) {
      try {
        const panels = await this.fetchPanels(keys, { ahead: kind === "ahead" });
        if (!Object.keys(panels).length) throw new Error("The server is still at work.");
        Object.assign(this.scene.panels, panels);
        if (!this.#closed) this.onArrival();
      } catch {
        await new Promise((resume) => setTimeout(resume, PAUSE_AFTER_A_FAILURE));
      }
    }
    this.#busy.delete(kind);
  }

  /** The panels that were asked for, and those that the next few key presses would ask for. */
  #awaited() {
    const urgent = this.#urgent.filter((key) => this.#lacks(key));
    if (!urgent.length && !this.#missing(1, STEPS_IN_HAND).length) return [];
    return [...new Set([...urgent, ...this.#missing(KEYS_AWAITED - urgent.length, KEYS_AWAITED)])];
  }

  /**
   * The missing steps within `reach`, the nearest first, and then `others`.
   * @param {number} most
   * @param {number} reach
   * @param {string[]} [others]
   */
  #missing(most, reach, others = []) {
    const [here, keys] = [this.#step ?? 0, new Set()];
    for (let distance = 0; distance <= reach && keys.size < most; distance++) {
      for (const step of [here + distance, here - distance]) {
        if (step >= 0 && step <= this.scene.steps && this.#lacks(`step:${step}`))
          keys.add(`step:${step}`);
      }
    }
    return [...keys, ...others.filter((key) => this.#lacks(key))].slice(0, most);
  }

  /** @param {string} key */
  #lacks(key) {
    return !(key in this.scene.panels);
  }
}
