// A picture that changes with the step, between the fixed ones that Plotly draws.

import { h } from "../dom.js";
import { Surface } from "./surface.js";

export class PictureStage extends Surface {
  /** @type {import("../types.js").PictureData | undefined} */
  #data;
  #canvas = h("canvas", { class: "bp-picture" });

  /**
   * @param {import("../types.js").PictureData} data
   * @param {{refit: boolean}} how
   */
  show(data, { refit }) {
    this.#data = data;
    const [left, top, right, bottom] = data.at;
    Object.assign(this.#canvas, { width: data.width, height: data.frames[0].length / data.width });
    this.#canvas.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
    this.air.append(this.#canvas);
    this.drawFigure(data, refit);
  }

  /**
   * A frame has one hexadecimal digit of darkness for each pixel.
   * @param {number} step
   */
  showStep(step) {
    const frame = this.#data?.frames[Math.min(step, this.#data.frames.length - 1)] ?? "";
    const pixels = [...frame].flatMap((digit) => [
      ...Array(3).fill(255 - 17 * parseInt(digit, 16)),
      255,
    ]);
    this.#canvas
      .getContext("2d")
      ?.putImageData(new ImageData(new Uint8ClampedArray(pixels), this.#canvas.width), 0, 0);
  }
}
