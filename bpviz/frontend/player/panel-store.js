// A scene's panels. Those near the current step are fetched ahead, so stepping never waits.

/** @typedef {(keys: string[]) => Promise<Record<string, any>>} FetchPanels */

const STEPS_KEPT_NEAR = 1000;
const KEYS_PER_REQUEST = 60;
const PAUSE_AFTER_AN_EDIT = 120;
const PAUSE_AFTER_A_FAILURE = 1000;

export class PanelStore {
  /** @type {string[]} */
  #urgent = [];
  #step = 0;
  #busy = false;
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
    setTimeout(() => this.#fetch(), PAUSE_AFTER_AN_EDIT);
  }

  /**
   * The panel, null if there is none, or undefined while it is being fetched.
   * @param {string} key
   */
  get(key) {
    if (!(key in this.scene.panels) && !this.#urgent.includes(key)) {
      this.#urgent = [key, ...this.#urgent.slice(0, 2)];
      this.#fetch();
    }
    return this.scene.panels[key];
  }

  /** @param {number} step */
  keepNear(step) {
    const far = Math.abs(step - this.#step) > STEPS_KEPT_NEAR / 2;
    if (far || this.#busy) this.#step = step;
    if (far) this.#fetch();
  }

  close() {
    this.#closed = true;
  }

  async #fetch() {
    if (this.#busy) return;
    this.#busy = true;
    for (let keys; !this.#closed && (keys = this.#missing()).length; ) {
      try {
        const panels = await this.fetchPanels(keys);
        if (!Object.keys(panels).length) throw new Error("The server is still at work.");
        Object.assign(this.scene.panels, panels);
        if (!this.#closed) this.onArrival();
      } catch {
        await new Promise((resume) => setTimeout(resume, PAUSE_AFTER_A_FAILURE));
      }
    }
    this.#busy = false;
  }

  #missing() {
    const absent = (/** @type {string} */ key) => !(key in this.scene.panels);
    const urgent = this.#urgent.filter(absent);
    const most = urgent.length ? urgent.length + 6 : KEYS_PER_REQUEST;
    const keys = new Set(urgent);
    for (let distance = 0; distance <= STEPS_KEPT_NEAR && keys.size < most; distance++) {
      for (const step of [this.#step + distance, this.#step - distance]) {
        if (step >= 0 && step <= this.scene.steps && absent(`step:${step}`))
          keys.add(`step:${step}`);
      }
    }
    return [...keys, ...this.extras.filter(absent)].slice(0, most);
  }
}
