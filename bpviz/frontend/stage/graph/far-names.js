// Zoomed out, the figure's own labels are too small. These stay legible, and only those that fit are shown.

import { svg } from "../../dom.js";
import { around, overlap } from "../geometry.js";

/** @import {Box, GraphNode} from "bpviz" */

const TYPE_SIZE = 12;
const LETTER_WIDTH = 0.58;
const MOST_NODES = 400;

/**
 * @param {GraphNode[]} nodes
 * @param {number} scale
 */
export function farNames(nodes, scale) {
  if (nodes.length > MOST_NODES) return [];
  const size = TYPE_SIZE / scale;
  // An observed variable's badge is only text, which is hidden from afar.
  const badgeOf = (/** @type {GraphNode} */ node) => (node.observed === null ? node.badge : null);
  const taken = nodes
    .flatMap((node) => [around(node, node.radius), badgeOf(node)])
    .filter((box) => box !== null);
  return nodes.flatMap((node) => {
    if (node.kind === "factor") return [];
    const { x, y, radius, short: text } = node;
    const half = (text.length * LETTER_WIDTH * size) / 2;
    const label = (/** @type {number} */ middle) =>
      svg(
        "text",
        { x, y: middle + 0.35 * size, "font-size": size, "stroke-width": size / 6 },
        text,
      );
    if (half < 1.05 * radius && size < 1.5 * radius) return [label(y)];
    const [, top, , bottom] = badgeOf(node) ?? around(node, radius);
    const [gap, wide] = [0.6 * size, half + size / 4];
    const place = [y + radius + gap, y - radius - gap, bottom + gap, top - gap]
      .map((at) => /** @type {Box} */ ([x - wide, at - size / 2, x + wide, at + size / 2]))
      .find((box) => !taken.some((other) => overlap(box, other)));
    if (!place) return [];
    taken.push(place);
    return [label(place[1] + size / 2)];
  });
}
