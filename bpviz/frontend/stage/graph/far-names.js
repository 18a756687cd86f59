// Zoomed out, the figure's own labels are too small. These stay legible: each name is on a tag over
// its node or else beside it, and only those that fit are shown.

import { svg, svgPath } from "../../dom.js";
import { around, edgePoint, hostOf, meet, shifted } from "../geometry.js";
import { Layer } from "../layer.js";
import { sides, typeset, widthOf } from "../shapes.js";

/** @import {Box, Edge, Focus, GraphNode} from "bpviz" */
/** @import {GraphData, Point} from "../../types.js" */

// In pixels on the screen.
const TYPE_SIZE = 12.05;
const TAG = { padding: 4, height: 16 };
const HEAD = { length: 7, width: 3 };
const MOST_NAMES = 400;
const FEWEST_TAGGED = 0.75;

export class FarNames {
  element = svg("g", { class: "bp-far-names", "aria-hidden": true });
  /** Whether every variable has its name on a tag. */
  complete = false;
  coversBeliefs = false;
  /** @type {GraphData | undefined} */
  #data;
  /** @type {Map<number, {box: Box, tag: SVGElement}>} By the number of the node. */
  #tags = new Map();
  /** @type {SVGElement[]} */
  #heads = [];
  #headLayer = svg("g");
  #tagLayer = new Layer(svg("g"));
  #besideLayer = new Layer(svg("g"));
  /** @type {[number, Focus]} */
  #step = [0, {}];

  constructor() {
    this.element.append(this.#headLayer, this.#tagLayer.element, this.#besideLayer.element);
  }

  /** @type {(data: GraphData | undefined, scale: number) => void} With no data, nothing is shown. */
  show(data, scale) {
    const all = data?.nodes.filter(({ kind }) => kind !== "factor") ?? [];
    const named = all.length > MOST_NAMES ? [] : all;
    const boxes = named.map((node) => tagBox(node, scale));
    const discs = named.length && data ? data.nodes.map((node) => around(node, node.radius)) : [];
    /** @type {Box[]} */
    const taken = [];
    let tagged = [...named.keys()].filter((n) => {
      const isFree =
        !named.some((_, other) => other !== n && meet(discs[other], boxes[n])) &&
        !taken.some((box) => meet(box, boxes[n]));
      if (isFree) taken.push(boxes[n]);
      return isFree;
    });
    // In a crowd, tags would hide more of the graph than they tell.
    if (tagged.length < FEWEST_TAGGED * named.length)
      tagged = tagged.filter((n) => boxes[n][2] - boxes[n][0] < 2.3 * named[n].radius);
    const tags = this.#tagLayer.show(
      tagged,
      (n) => tag(named[n], boxes[n], scale),
      (n) => JSON.stringify([named[n].id, named[n].short, named[n].observed, boxes[n], scale]),
    );
    this.#data = data;
    this.#tags = new Map(tagged.map((n, place) => [n, { box: boxes[n], tag: tags[place] }]));
    const crowded = named.filter((_, number) => !this.#tags.has(number));
    const beliefs = named.flatMap(({ badge, observed }) =>
      badge && observed === null ? [badge] : [],
    );
    this.complete = !crowded.length && named[0]?.kind === "variable";
    this.coversBeliefs = tagged.some((n) => beliefs.some((box) => meet(box, boxes[n])));
    this.#heads =
      data?.picture === "network" && named.length
        ? data.edges.map((edge) =>
            head(data, edge, this.#tags.get(edge.ends[1])?.box ?? discs[edge.ends[1]], scale),
          )
        : [];
    this.#headLayer.replaceChildren(...this.#heads);
    const occupied = [
      ...tagged.map((n) => boxes[n]),
      ...discs,
      ...(this.coversBeliefs ? [] : beliefs),
    ];
    this.#besideLayer.show(
      crowded.flatMap((node) => beside(node, scale, occupied)),
      ({ node, y }) => label(node, y, scale, "bp-beside"),
      ({ node, y }) => JSON.stringify([node.short, node.x, y, scale]),
    );
    this.showStep(...this.#step);
  }

  /** @type {(step: number, focus: Focus) => void} A tag hides its node, so it takes its colour. */
  showStep(step, focus) {
    const data = this.#data;
    this.#step = [step, focus];
    if (!data) return;
    const { node, ringed = [], alarm = [] } = focus;
    const gone = (data.marks?.veils ?? []).filter(([, from, to]) => from <= step && step < to);
    /** @type {Map<number, string>} */
    const lit = new Map(gone.map(([number]) => [number, "gone"]));
    const hosts = (/** @type {number[]} */ numbers) =>
      numbers.filter((number) => data.nodes[number]).map((number) => hostOf(data, number));
    for (const number of hosts([node ?? -1, ...ringed])) lit.set(number, "work");
    for (const number of hosts(alarm)) lit.set(number, "alarm");
    for (const [number, { tag }] of this.#tags) light(tag, lit.get(number));
    this.#heads.forEach((one, place) => {
      const { factor, ends } = data.edges[place];
      const isGone = [factor, ...ends].some((number) => lit.get(number) === "gone");
      light(one, isGone ? "gone" : undefined);
    });
  }

  /** @param {Point} point */
  nodeAt(point) {
    for (const [number, { box }] of this.#tags)
      if (meet(around(point, 1), box)) return this.#data?.nodes[number];
  }
}

/** @type {(element: SVGElement, how?: string) => void} */
function light({ dataset }, how = "") {
  if ((dataset.lit ?? "") !== how) dataset.lit = how;
}

/** @type {(node: GraphNode) => number} In pixels. */
const nameWidth = ({ short }) => TYPE_SIZE * widthOf(short, 600);

/** @type {(node: GraphNode, scale: number) => Box} */
function tagBox(node, scale) {
  const down = Math.max(TAG.height / 2 / scale, node.radius + 2);
  const across = Math.max((nameWidth(node) / 2 + TAG.padding) / scale, down);
  return [node.x - across, node.y - down, node.x + across, node.y + down];
}

/** @type {(node: GraphNode, y: number, scale: number, look?: string) => SVGElement} */
function label({ x, short }, y, scale, look) {
  const size = TYPE_SIZE / scale;
  const face = { class: look, "font-size": size, "stroke-width": size / 6 };
  return svg("text", { x, y: y + 0.33 * size, ...face }, ...typeset(short));
}

/** @type {(node: GraphNode, box: Box, scale: number) => SVGElement} */
function tag(node, box, scale) {
  const shape = { ...sides(box), rx: (box[3] - box[1]) / 2, "stroke-width": 1.1 / scale };
  const identity = { "data-id": node.id, "data-kind": node.kind };
  return svg(
    "g",
    { class: node.observed === null ? "bp-tag" : "bp-tag bp-seen" },
    svg("rect", { ...shape, ...identity }),
    label(node, node.y, scale),
  );
}

/**
 * Where a name goes, above or below its node, if either place is not yet `taken`.
 * @type {(node: GraphNode, scale: number, taken: Box[]) => {node: GraphNode, y: number}[]}
 */
function beside(node, scale, taken) {
  const [{ x, y, radius }, size] = [node, TYPE_SIZE / scale];
  const [gap, wide] = [radius + 0.6 * size, nameWidth(node) / 2 / scale + size / 4];
  const [, top, , bottom] = node.badge ?? around(node, radius);
  const place = [y + gap, y - gap, bottom + 0.6 * size, top - 0.6 * size]
    .map((at) => /** @type {Box} */ ([x - wide, at - size / 2, x + wide, at + size / 2]))
    .find((box) => !taken.some((other) => meet(box, other)));
  if (!place) return [];
  taken.push(place);
  return [{ node, y: place[1] + size / 2 }];
}

/**
 * An arrow's head, where the arrow meets the `box` of its child.
 * @type {(data: GraphData, edge: Edge, box: Box, scale: number) => SVGElement}
 */
function head(data, edge, box, scale) {
  let t = 1;
  while (t > 0.02 && meet(around(edgePoint(data, edge, t), 0.5), box)) t -= 0.01;
  const [tip, before] = [t, t - 0.01].map((share) => edgePoint(data, edge, share));
  const length = (Math.hypot(tip.x - before.x, tip.y - before.y) || 1) * scale;
  const along = { x: (tip.x - before.x) / length, y: (tip.y - before.y) / length };
  const neck = shifted(tip, along, -HEAD.length);
  const barbs = [1, -1].map((way) => shifted(neck, { x: along.y, y: -along.x }, way * HEAD.width));
  return svgPath("bp-far-head", `M${[tip, ...barbs].map(({ x, y }) => `${x} ${y}`).join("L")}z`);
}
