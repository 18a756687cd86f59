// The geometry of nodes and edges.

import { svg } from "../dom.js";
import { sides } from "./shapes.js";

/** @import {Box, GraphNode} from "bpviz" */
/** @import {GraphData, Point} from "../types.js" */

/** How far an arrow lies to the side of its edge. */
export const ARROW_OFFSET = 10;

/** @type {(data: GraphData, edge: number) => [sender: number, recipient: number]} */
export const endsOf = (data, edge) => [
  data.links[edge >> 1][edge & 1],
  data.links[edge >> 1][1 - (edge & 1)],
];

/**
 * The nodes that an edge's messages are drawn between, which in a network may be one and the same.
 * @type {(data: GraphData, edge: number) => [from: number, to: number, bend: number]}
 */
export const routeOf = (data, edge) => data.routes?.[edge] ?? [...endsOf(data, edge), 0];

/**
 * The node that stands for another: in a network, a variable stands for its own table.
 * @type {(data: GraphData, node: number) => number}
 */
export function hostOf({ nodes, links, routes }, node) {
  const link = nodes[node].hidden ? links.findIndex(([factor]) => factor === node) : -1;
  return routes?.[2 * link]?.[0] ?? node;
}

/**
 * The point a share `t` of the way along a line whose middle bows `bend` to the left.
 * @type {(from: Point, to: Point, bend: number, t: number) => Point}
 */
export function pointBetween(from, to, bend, t) {
  const [x, y] = [to.x - from.x, to.y - from.y];
  const aside = (4 * bend * t * (1 - t)) / (Math.hypot(x, y) || 1);
  return { x: from.x + t * x + aside * y, y: from.y + t * y - aside * x };
}

/** @type {(data: GraphData, edge: import("bpviz").Edge, t: number) => Point} */
export const edgePoint = ({ nodes }, { ends: [one, other], bend }, t) =>
  pointBetween(nodes[one], nodes[other], bend, t);

/**
 * An edge's free stretch between the rims of its nodes, and the way it points.
 * @param {GraphData} data
 * @param {number} edge
 */
export function stretchOf(data, edge) {
  const [sender, recipient, bend] = routeOf(data, edge);
  const [from, to] = [data.nodes[sender], data.nodes[recipient]];
  const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const along = { x: (to.x - from.x) / distance, y: (to.y - from.y) / distance };
  const extent = (/** @type {GraphNode} */ node) =>
    node.kind !== "factor"
      ? node.radius
      : node.radius / (Math.max(Math.abs(along.x), Math.abs(along.y)) || 1);
  const length = distance - extent(from) - extent(to);
  const reach = extent(from) + length / 2;
  const middle = pointBetween(from, to, bend, reach / distance);
  // Each direction keeps to its own side, so the two arrows of a link never meet.
  return { from, to, along, side: { x: along.y, y: -along.x }, middle, length };
}

/**
 * Where the arrow of an edge goes: its middle, the way it points, half its length, and the transform
 * that lays the x axis along it.
 * @type {(data: GraphData, edge: number) => Point & {along: Point, half: number, transform: string}}
 */
export function arrowOf(data, edge) {
  const { along, side, middle, length } = stretchOf(data, edge);
  const { x, y } = shifted(middle, side, ARROW_OFFSET);
  const transform = `matrix(${along.x} ${along.y} ${-along.y} ${along.x} ${x} ${y})`;
  return { x, y, along, half: Math.max(7, Math.min(16, length / 2 - 7)), transform };
}

/**
 * A node's outline, `margin` outside it.
 * @param {Pick<GraphNode, "kind" | "x" | "y" | "radius">} node
 * @param {number} margin
 * @param {import("../dom.js").Attributes} attributes
 */
export function outline({ kind, x, y, radius }, margin, attributes) {
  const r = radius + margin;
  if (kind !== "factor") return svg("circle", { cx: x, cy: y, r, ...attributes });
  return svg("rect", { ...sides(around({ x, y }, r)), rx: Math.max(margin, 0), ...attributes });
}

/**
 * Where a line from a node towards a point leaves the node.
 * @type {(node: Point & {radius: number}, towards: Point) => Point}
 */
export function rim(node, towards) {
  const along = { x: towards.x - node.x, y: towards.y - node.y };
  return shifted(node, along, Math.min(1, (node.radius + 1) / Math.hypot(along.x, along.y)));
}

/** @type {(from: Point, to: Point) => string} A straight line, as the data of a path. */
export const segment = (from, to) => `M${from.x} ${from.y}L${to.x} ${to.y}`;

/** @type {(point: Point, direction: Point, distance: number) => Point} */
export const shifted = (point, direction, distance) => ({
  x: point.x + direction.x * distance,
  y: point.y + direction.y * distance,
});

/** @type {(point: Point, half: number) => Box} The square with a point at its centre. */
export const around = ({ x, y }, half) => [x - half, y - half, x + half, y + half];

/** @type {(one: Box, other: Box) => boolean} Whether they share any area. */
export const meet = (one, other) =>
  one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];

/** @type {(one: Box, other: Box) => number} The area that they share. */
export const overlap = (one, other) =>
  Math.max(0, Math.min(one[2], other[2]) - Math.max(one[0], other[0])) *
  Math.max(0, Math.min(one[3], other[3]) - Math.max(one[1], other[1]));
