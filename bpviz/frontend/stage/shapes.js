// The page's renderer of the shapes in bpviz/draw/shapes.py.

import { svg } from "../dom.js";

/** @import {Box, Cells, Label, Shape, Style} from "bpviz" */

/** The size of each kind of script, and how far it is lowered, against the size of its base. */
const SCRIPTS = { sub: [0.72, 0.24], sup: [0.72, -0.36], span: [1, 0] };

/** The width of a digit, in ems. */
const DIGIT = 0.51;
const MOST_SEPARATE_NODES = 50;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** @type {(box: Box) => Record<"x" | "y" | "width" | "height", number>} */
export const sides = ([x, y, right, bottom]) => ({ x, y, width: right - x, height: bottom - y });

/** @type {(box: Box) => import("../dom.js").Attributes} */
export const viewing = (box) => ({ ...sides(box), viewBox: Object.values(sides(box)).join(" ") });

/**
 * Some shapes, as an element of their box's size.
 * @type {(box: Box, shapes: Shape[]) => SVGSVGElement}
 */
export const drawing = (box, shapes) => all(svg("svg", viewing(box)), shapes.map(drawn));

/** @type {(shape: Shape) => SVGElement} */
export function drawn(shape) {
  switch (shape.kind) {
    case "path": {
      const d = shape.lines.map((line) => `M${line.join("L")}`).join("");
      const path = svg("path", { d, ...paint(shape.style) });
      return shape.clip ? svg("svg", viewing(shape.clip), path) : path;
    }
    case "circles": {
      if (isOneOutline(shape.style, shape.circles))
        return svg("path", { d: shape.circles.map(circlePath).join(""), ...paint(shape.style) });
      const circles = shape.circles.map(([cx, cy, r]) => svg("circle", { cx, cy, r }));
      return all(svg("g", paint(shape.style)), circles);
    }
    case "boxes": {
      if (isOneOutline(shape.style, shape.boxes) && !shape.corner)
        return svg("path", { d: shape.boxes.map(boxPath).join(""), ...paint(shape.style) });
      const boxes = shape.boxes.map((box) => svg("rect", { ...sides(box), rx: shape.corner }));
      return all(svg("g", paint(shape.style)), boxes);
    }
    case "text": {
      const { at, size, colour, weight, anchor, halo, turned } = shape;
      const place = { x: at[0], y: at[1] + 0.32 * size, transform: turned && `rotate(-90 ${at})` };
      const face = { "font-size": size, "font-weight": weight, "text-anchor": anchor };
      const look = { fill: `var(--${colour})`, class: halo && "bp-halo" };
      return svg("text", { ...place, ...face, ...look }, ...typeset([shape.text, shape.scripts]));
    }
    case "cells":
      return image(shape);
  }
}

/**
 * The nodes of a large graph or trellis are one element, which is styled and laid out once. Unlike
 * the dots of a plot, they do not lie on one another.
 * @type {(style: Style, parts: readonly unknown[]) => boolean}
 */
const isOneOutline = ({ look }, parts) =>
  ["node", "state"].includes(look) && parts.length > MOST_SEPARATE_NODES;

/** @param {readonly number[]} circle */
const circlePath = ([x, y, r]) =>
  `M${x - r} ${y}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0z`;

/** @param {Box} box */
const boxPath = ([left, top, right, bottom]) => `M${left} ${top}H${right}V${bottom}H${left}z`;

/**
 * A name with its subscript and superscript, as the contents of an SVG text.
 * @type {(name: [base: string, scripts?: Label["scripts"]]) => (string | SVGElement)[]}
 */
export function typeset([base, scripts = []]) {
  const small = scripts.map(([kind, text], place) => {
    const [[size, shift], [, before]] = [SCRIPTS[kind], SCRIPTS[scripts[place - 1]?.[0] ?? "span"]];
    return svg("tspan", { dy: `${(shift - before) / size}em`, "font-size": `${size}em` }, text);
  });
  return [base, ...small];
}

/** @type {(name: [base: string, scripts?: Label["scripts"]], weight: number) => number} In ems. */
export function widthOf([base, scripts = []], weight) {
  if (!ruler) return 0;
  ruler.font = `${weight} 100px "Source Sans", "Source Sans 3", system-ui, sans-serif`;
  const parts = scripts.map(([kind, text]) => SCRIPTS[kind][0] * ruler.measureText(text).width);
  const width = parts.reduce((sum, part) => sum + part, ruler.measureText(base).width);
  // An exported page scales whichever font it finds to the width of the app's.
  return (width * DIGIT) / ruler.measureText("0").width;
}

/** @type {(label: Label) => Box} The box that its letters fill. */
export function labelBox({ at: [x, y], text, scripts, size, weight, anchor, turned }) {
  const [length, half] = [size * widthOf([text, scripts], weight), 0.42 * size];
  const before = length * { start: 0, middle: 0.5, end: 1 }[anchor];
  return turned
    ? [x - half, y + before - length, x + half, y + before]
    : [x - before, y - half, x - before + length, y + half];
}

/** @param {Style} style */
const paint = ({ look, fill, stroke, width, dash, opacity }) => ({
  "data-look": look,
  fill: fill ? `var(--${fill})` : "none",
  stroke: stroke && `var(--${stroke})`,
  "stroke-width": width,
  "stroke-dasharray": dash,
  "stroke-linejoin": "round",
  [fill ? "fill-opacity" : "stroke-opacity"]: opacity,
});

/**
 * One path for each of the 16 greys.
 * @param {Cells} cells
 */
function image({ box: [left, top, , bottom], rows }) {
  const outlines = Array(16).fill("");
  rows.forEach((row, y) => {
    for (const { 0: run, index } of row.matchAll(/(.)\1*/g))
      outlines[parseInt(run[0], 16)] += `M${index} ${y}h${run.length}v1H${index}z`;
  });
  const transform = `translate(${left} ${top}) scale(${(bottom - top) / rows.length})`;
  return svg(
    "g",
    { class: "bp-picture", transform, "shape-rendering": "crispEdges" },
    ...outlines.map((d, dark) =>
      svg("path", { d, fill: `#${(15 - dark).toString(16).repeat(3)}` }),
    ),
  );
}

/**
 * A large graph has more parts than a call can take as arguments.
 * @type {<E extends Element>(parent: E, children: Element[]) => E}
 */
function all(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}
