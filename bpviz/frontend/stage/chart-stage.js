// A chart with a cursor that follows the timeline.

import { svg } from "../dom.js";
import { ChartOverlay } from "./chart-overlay.js";
import { Surface } from "./surface.js";

export class ChartStage extends Surface {
  /** @type {import("../types.js").ChartData | undefined} */
  #data;
  #trails = svg("g", { class: "bp-trails" });
  #cursor = svg("path", { class: "bp-cursor" });
  #overlay = new ChartOverlay();

  /**
   * @param {import("../types.js").ChartData & Partial<import("./chart-overlay.js").Framed>} data
   * @param {{refit: boolean}} how
   */
  show(data, { refit }) {
    this.#data = data;
    this.element.classList.add("bp-chart");
    this.over.append(this.#cursor, this.#trails, this.#overlay.element);
    this.#overlay.show(data.frames ?? [], data.shapes ?? []);
    this.drawFigure(data, refit);
  }

  /**
   * @param {number} step
   * @param {import("../types.js").Focus & Partial<import("./chart-overlay.js").Framed>} focus
   */
  showStep(step, { shapes }) {
    if (!this.#data) return;
    // Until a far-off step's panel arrives, the last one's shapes stay.
    if (shapes) this.#overlay.showStep(shapes);
    const [top, bottom] = this.#data.span;
    const trails = this.#data.trails.flatMap(([colour, points]) => {
      const [cx, cy] = points[Math.min(step, points.length - 1)];
      return [
        svg("polyline", { points: points.slice(0, step + 1).join(" "), stroke: colour }),
        svg("circle", { cx, cy, r: 5, fill: colour }),
      ];
    });
    this.#trails.replaceChildren(...trails);
    this.#cursor.setAttribute(
      "d",
      (this.#data.cursor[step] ?? []).map((x) => `M${x} ${top}V${bottom}`).join(""),
    );
  }
}
