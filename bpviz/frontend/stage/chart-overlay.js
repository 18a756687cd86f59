// Curves over a chart's axes. Changing them does not make Plotly redraw, so they can follow a slider.

import { svg } from "../dom.js";

/**
 * @typedef {object} Shape Its points are in the figure's pixels. A dot's third number is its radius.
 * @property {"line" | "dashed" | "dotted" | "thin" | "area" | "dots" | "discs" | "rings" | "label"} style
 * @property {number} frame
 * @property {string} colour
 * @property {number[][]} points
 * @property {string} [text]
 * @property {string} [anchor]
 */
/** @typedef {{frames: import("../types.js").Box[], shapes: Shape[]}} Framed */

// Room for a dot that sits on an axis.
const BLEED = 6;

export class ChartOverlay {
  #lasting = svg("g");
  #passing = svg("g");
  element = svg(
    "g",
    { class: "bp-chart-overlay", "aria-hidden": true },
    this.#lasting,
    this.#passing,
  );
  /** @type {Framed["frames"]} */
  #frames = [];

  /** @type {(frames: Framed["frames"], shapes: Shape[]) => void} */
  show(frames, shapes) {
    this.#frames = frames;
    this.#lasting.replaceChildren(...this.#drawn(shapes));
  }

  /** @param {Shape[]} shapes */
  showStep(shapes) {
    this.#passing.replaceChildren(...this.#drawn(shapes));
  }

  /** @param {Shape[]} shapes */
  #drawn(shapes) {
    const clipped = this.#frames.map(([left, top, right, bottom], frame) => {
      const [x, y] = [left - BLEED, top - BLEED];
      const [width, height] = [right + BLEED - x, bottom + BLEED - y];
      const within = shapes.filter((shape) => shape.frame === frame && !shape.text);
      const viewBox = `${x} ${y} ${width} ${height}`;
      return svg("svg", { x, y, width, height, viewBox }, ...within.map(path));
    });
    return [...clipped, ...shapes.filter((shape) => shape.text).map(label)];
  }
}

/** @param {Shape} shape */
function path({ style, colour, points }) {
  /** @type {(point: number[]) => string} */
  const circle = ([x, y, r]) =>
    `M${x - r} ${y}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`;
  const d = ["dots", "discs", "rings"].includes(style)
    ? points.map(circle).join("")
    : points.map((point, place) => `${place ? "L" : "M"}${point}`).join("");
  return svg("path", { "data-style": style, color: colour, d });
}

/** @param {Shape} shape */
function label({ points: [[x, y]], text, anchor }) {
  return svg("text", { x, y, "text-anchor": anchor }, text);
}
