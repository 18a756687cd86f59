// The graph as it will be once the waiting edits are through, so that an edit shows at once and the
// next gesture can build on it.

import { svg, svgPath } from "../dom.js";
import { outline, rim, segment } from "../stage/geometry.js";

/** @import {GraphData, NodeKind, Operation, Point} from "../types.js" */
/** @typedef {Pick<GraphData["nodes"][0], "id" | "kind" | "name" | "x" | "y" | "radius">} SketchedNode */
/** @typedef {{factor: SketchedNode, variable: SketchedNode}} Link */

const RADIUS = { variable: 26, factor: 18 };
const SPACING = 96;
/** Where to look for a clear place, in order: below, above, right, left, and then the corners. */
const DIRECTIONS = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];

export class Sketch {
  /**
   * @param {GraphData} data
   * @param {Operation[]} operations
   */
  constructor(data, operations) {
    /** @type {SketchedNode[]} */
    this.nodes = [...data.nodes];
    /** @type {Link[]} */
    this.links = data.links.map(([factor, variable]) => ({
      factor: data.nodes[factor],
      variable: data.nodes[variable],
    }));
    this.drawn = { nodes: new Set(this.nodes), links: new Set(this.links) };
    for (const operation of operations) this.#apply(operation);
  }

  /** @param {string | null} id */
  find(id) {
    return this.nodes.find((node) => node.id === id);
  }

  /** @type {(point: Point, except?: string) => SketchedNode | undefined} */
  nodeAt(point, except) {
    return this.nodes.findLast(
      (node) => node.id !== except && distance(node, point) <= node.radius + 7,
    );
  }

  /** @param {Point} point */
  linkAt(point) {
    return this.links.find(({ factor, variable }) => isNear(point, factor, variable, 8));
  }

  /** @param {NodeKind} kind */
  unusedName(kind) {
    const taken = new Set(this.nodes.map((node) => node.name));
    const prefix = kind === "variable" ? "x" : "f";
    let number = 1;
    while (taken.has(prefix + number)) number++;
    return prefix + number;
  }

  /**
   * The nearest place to `point` that is clear of nodes and edges.
   * @param {Point} point
   * @param {number} room
   * @param {boolean} sideways Whether to look left and right first, where a canvas has more room.
   * @param {SketchedNode[]} ends Nodes whose edges to it should, if they can, pass through no other.
   */
  clearPlace(point, room = 0.7 * SPACING, sideways = false, ends = []) {
    const crosses = (/** @type {Point} */ at) =>
      ends.some((end) =>
        this.nodes.some((node) => node.id !== end.id && isNear(node, end, at, node.radius + 6)),
      );
    for (let ring = 0; ; ring++) {
      const places = DIRECTIONS.map((way) => (sideways ? way.toReversed() : way)).map(([x, y]) => ({
        x: point.x + x * ring * SPACING,
        y: point.y + y * ring * SPACING,
      }));
      const clear = places.find(
        (at) =>
          !this.linkAt(at) &&
          !(ring < 3 && crosses(at)) &&
          this.nodes.every((node) => distance(node, at) >= room),
      );
      if (clear) return clear;
    }
  }

  /** The difference from the drawn graph: veils over what is going, and what is coming. */
  shapes() {
    const [nodes, links] = [new Set(this.nodes), new Set(this.links)];
    const newLinks = this.links.filter((link) => !this.drawn.links.has(link));
    const oldLinks = [...this.drawn.links].filter((link) => !links.has(link));
    /** @type {(link: Link, look: string) => SVGElement} */
    const line = ({ factor, variable }, look) =>
      svgPath(look, segment(rim(factor, variable), rim(variable, factor)));
    return [
      ...oldLinks.map((link) => line(link, "bp-veil")),
      ...[...this.drawn.nodes]
        .filter((node) => !nodes.has(node))
        .map((node) => outline(node, 6, { class: "bp-veil" })),
      ...newLinks.map((link) => line(link, "bp-sketch-line")),
      ...this.nodes.filter((node) => !this.drawn.nodes.has(node)).map(placeholder),
    ];
  }

  /** @param {Operation} edit */
  #apply(edit) {
    const node = "node" in edit ? this.find(edit.node) : undefined;
    if (edit.op === "add_variable") this.#add("variable", edit.name, edit.at);
    if (edit.op === "add_factor") {
      this.#add("factor", edit.name, edit.at);
      for (const variable of edit.scope) this.#link(edit.name, variable);
    }
    if (edit.op === "connect") this.#link(edit.factor, edit.variable);
    if (edit.op === "disconnect") {
      this.links = this.links.filter(
        (link) => link.factor.name !== edit.factor || link.variable.name !== edit.variable,
      );
    }
    if (node && edit.op === "delete") this.#replace(node, null);
    if (node && edit.op === "move") this.#replace(node, { ...node, x: edit.to[0], y: edit.to[1] });
    if (node && edit.op === "rename")
      this.#replace(node, { ...node, name: edit.name, id: `${node.kind}:${edit.name}` });
  }

  /** @type {(kind: NodeKind, name: string, at: [number, number]) => void} */
  #add(kind, name, [x, y]) {
    this.nodes.push({ id: `${kind}:${name}`, kind, name, x, y, radius: RADIUS[kind] });
  }

  /** @type {(factorName: string, variableName: string) => void} */
  #link(factorName, variableName) {
    const factor = this.find(`factor:${factorName}`);
    const variable = this.find(`variable:${variableName}`);
    if (factor && variable) this.links.push({ factor, variable });
  }

  /** @type {(old: SketchedNode, fresh: SketchedNode | null) => void} */
  #replace(old, fresh) {
    this.nodes = this.nodes.flatMap((node) => (node !== old ? [node] : fresh ? [fresh] : []));
    const end = old.kind === "factor" ? "factor" : "variable";
    this.links = this.links.flatMap((link) =>
      link[end] !== old ? [link] : fresh ? [{ ...link, [end]: fresh }] : [],
    );
  }
}

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Whether a point is within some distance of the segment from `a` to `b`.
 * @type {(point: Point, a: Point, b: Point, within: number) => boolean}
 */
function isNear(point, a, b, within) {
  const length = distance(a, b) || 1;
  const along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / length;
  const across = ((point.x - a.x) * (b.y - a.y) - (point.y - a.y) * (b.x - a.x)) / length;
  return along > 0 && along < length && Math.abs(across) < within;
}

/** @param {SketchedNode} node */
function placeholder(node) {
  const look = node.kind === "factor" ? "bp-shape bp-solid" : "bp-shape";
  const fits = node.name.length <= (node.kind === "factor" ? 3 : 5);
  const at = { x: node.x, y: node.y + 6, "text-anchor": "middle" };
  const label = svg("text", at, fits ? node.name : "…");
  const shape = outline(node, 0, { class: look, "data-sketched": node.name });
  return svg("g", { class: `bp-placeholder bp-${node.kind}` }, shape, label);
}
