// Zoomed out, the figure's own labels are too small. These stay legible, and only those that fit are shown.

import { shortened, svg } from "../dom.js";

const TYPE_SIZE = 12;
const LETTER_WIDTH = 0.6;
const SMALLEST_RADIUS = 4.5;
const MOST_NODES = 400;

/**
 * @param {import("../types.js").GraphNode[]} nodes
 * @param {number} scale
 */
export function farNames(nodes, scale) {
  const size = TYPE_SIZE / scale;
  /** @type {import("../types.js").Box[]} */
  const taken = [];
  const named =
    nodes.length > MOST_NODES
      ? []
      : nodes.filter(({ kind, radius }) => kind !== "factor" && radius * scale > SMALLEST_RADIUS);
  return named.flatMap(({ name, x, y, radius }) => {
    const text = shortened(name, 14);
    const half = (text.length * LETTER_WIDTH * size) / 2;
    const baseline = [y + radius + size * 0.95, y - radius - size * 0.25].find((at) =>
      taken.every(
        ([left, top, right, bottom]) =>
          x + half < left || right < x - half || at < top || bottom < at - size,
      ),
    );
    if (baseline === undefined) return [];
    taken.push([x - half, baseline - size, x + half, baseline]);
    return [svg("text", { x, y: baseline, "font-size": size, "stroke-width": size / 4 }, text)];
  });
}
