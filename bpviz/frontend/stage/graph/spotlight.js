// What lies under the graph: the shaded subtree, the node at work, and any trouble.

import { svg } from "../../dom.js";
import { endsOf, outline, segment } from "../geometry.js";

/** @import {Focus} from "bpviz" */
/** @import {GraphData} from "../../types.js" */

/**
 * @param {GraphData} data
 * @param {number[][]} outgoing The edges that leave each node.
 * @param {Focus} focus
 */
export function spotlight(data, outgoing, focus) {
  const shapes = [];
  if (focus.edge != null && focus.shade) {
    shapes.push(
      svg("path", { class: "bp-shade", d: behind(data, outgoing, focus.edge, focus.shade) }),
    );
  }
  if (focus.node !== undefined)
    shapes.push(outline(data.nodes[focus.node], 7, { class: "bp-at-work" }));
  if (focus.group?.length)
    shapes.push(
      svg("path", {
        class: "bp-shade bp-group",
        d: around(focus.group.map((node) => data.nodes[node])),
      }),
    );
  for (const node of focus.ringed ?? [])
    shapes.push(outline(data.nodes[node], 7, { class: "bp-at-work" }));
  const alarmed = (focus.alarm ?? []).map((node) => data.nodes[node]);
  if (focus.ring) {
    shapes.push(
      svg("path", {
        class: "bp-cycle",
        d: `M${alarmed.map(({ x, y }) => `${x} ${y}`).join("L")}z`,
      }),
    );
  }
  return [...shapes, ...alarmed.map((node) => outline(node, 7, { class: "bp-alarm" }))];
}

/**
 * A path through the first `depth` layers of nodes on the sending side of an edge.
 * @type {(data: GraphData, outgoing: number[][], edge: number, depth: number) => string}
 */
function behind(data, outgoing, edge, depth) {
  const sender = data.nodes[endsOf(data, edge)[0]];
  const path = [segment(sender, sender)];
  let frontier = [edge];
  for (let layer = 1; layer < depth && frontier.length; layer++) {
    frontier = frontier.flatMap((way) =>
      outgoing[endsOf(data, way)[0]].filter((out) => out !== way).map((out) => out ^ 1),
    );
    for (const way of frontier) {
      const [from, to] = endsOf(data, way);
      path.push(segment(data.nodes[from], data.nodes[to]));
    }
  }
  return path.join("");
}

/**
 * A closed path through some points, taken in turn about their middle.
 * @param {import("../../types.js").Point[]} points
 */
function around(points) {
  const [x, y] = /** @type {const} */ (["x", "y"]).map(
    (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length,
  );
  const inTurn = points.toSorted(
    (a, b) => Math.atan2(a.y - y, a.x - x) - Math.atan2(b.y - y, b.x - x),
  );
  return `M${[...inTurn, inTurn[0]].map((point) => `${point.x} ${point.y}`).join("L")}`;
}
