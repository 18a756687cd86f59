// Curves that Python has worked out for each step, over some that stay.

import { svg } from "../dom.js";
import { Surface } from "./surface.js";

/** @import {Drawn} from "../types.js" */

/** @param {Drawn[]} shapes */
export const drawn = (shapes) =>
  shapes.map(([tag, attributes, text]) => svg(tag, attributes, text));

export class CurveStage extends Surface {
  #fixed = svg("g", { class: "bp-curves" });
  #changing = svg("g", { class: "bp-curves" });
  /** @type {number[] | undefined} The x of each step from the first, if dragging chooses one. */
  #stops;

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super(player);
    this.over.append(this.#fixed, this.#changing);
    // Ahead of the camera, which would otherwise pan.
    this.element.addEventListener("pointerdown", (event) => this.#grab(event), { capture: true });
    this.element.onpointermove = (event) => {
      if (this.element.hasPointerCapture(event.pointerId)) this.#drag(event);
    };
  }

  /**
   * @param {import("../types.js").CurveData} data
   * @param {{refit: boolean}} how
   */
  show(data, { refit }) {
    this.#stops = data.drag;
    this.element.classList.toggle("bp-draggable", Boolean(data.drag));
    this.#fixed.replaceChildren(...drawn(data.shapes));
    this.drawFigure(data, refit);
  }

  /** @type {(step: number, focus: import("../types.js").Focus) => void} */
  showStep(_step, { shapes = [] }) {
    this.#changing.replaceChildren(...drawn(shapes));
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    if (!this.#stops || event.button) return;
    event.preventDefault();
    this.element.setPointerCapture(event.pointerId);
    this.#drag(event);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const { x } = this.camera.toWorld(event);
    const distances = (this.#stops ?? []).map((stop) => Math.abs(stop - x));
    if (distances.length) this.player.seek(1 + distances.indexOf(Math.min(...distances)));
  }
}
