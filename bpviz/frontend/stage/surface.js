// What every stage is made of: its fixed shapes between two SVG layers, under one camera.
// The shapes are redrawn only when they change; a step touches the layers alone.

import { div, h, svg } from "../dom.js";
import { rich } from "../player/markup.js";
import { Camera } from "./camera.js";
import { drawing } from "./shapes.js";

export class Surface {
  #drawn = "";

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    this.player = player;
    this.title = h("p", { class: "bp-stage-title" });
    this.under = svg("svg", { class: "bp-layer", "aria-hidden": true });
    this.plot = h("div", { class: "bp-plot", "aria-hidden": true });
    this.over = svg("svg", { class: "bp-layer" });
    this.air = h("div", { class: "bp-air", "aria-hidden": true });
    this.world = div("bp-world", this.under, this.plot, this.over, this.air);
    this.tooltip = h("div", { class: "bp-tooltip", hidden: true });
    this.element = h(
      "div",
      { class: "bp-stage", role: "group", tabindex: 0 },
      this.world,
      this.title,
      this.tooltip,
    );
    this.camera = new Camera(this.element, this.world);
  }

  /**
   * Returns whether the shapes were new.
   * @param {import("bpviz").Stage} data
   * @param {boolean} refit
   */
  drawBackdrop({ label, title = [], shapes, box, home }, refit) {
    const [text, first] = [JSON.stringify([box, shapes]), !this.#drawn];
    const changed = text !== this.#drawn;
    this.element.ariaLabel = label;
    this.title.replaceChildren(...rich(title));
    this.element.classList.toggle("bp-titled", title.length > 0);
    Object.assign(this.camera, { box, home });
    if (changed) {
      this.#drawn = text;
      this.plot.style.translate = `${box[0]}px ${box[1]}px`;
      this.plot.replaceChildren(drawing(box, shapes));
      this.element.classList.add("bp-drawn");
    }
    if (refit || first) this.camera.fit(false);
    return changed;
  }

  /**
   * Light what lies behind one entry of the current result. Only a trellis has anything to light.
   * @param {number} _entry
   */
  point(_entry) {}

  /**
   * @param {import("../types.js").Point | null} at
   * @param {(Node | string)[]} content
   */
  showTooltip(at, ...content) {
    this.tooltip.hidden = !at;
    if (!at) return;
    const { x, y } = this.camera.toViewport(at);
    this.tooltip.replaceChildren(...content);
    const half = this.tooltip.offsetWidth / 2 + 4;
    this.tooltip.style.left = `${Math.max(half, Math.min(x, this.element.clientWidth - half))}px`;
    this.tooltip.style.top = `${Math.max(y, 2.2 * this.tooltip.offsetHeight)}px`;
  }
}
