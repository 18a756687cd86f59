// The messages of the current step, travelling along their edges with their values on them.

import { h, lastUpTo, prefersStillness } from "../dom.js";
import { rich } from "../player/markup.js";
import { shifted, stretchOf } from "./shapes.js";

/** @import {Box, GraphData, Point} from "../types.js" */

const MOST_DOTS = 150;

/**
 * The numbers of the messages sent at a step.
 * @param {GraphData} data
 * @param {number} step
 */
export function sentAt(data, step) {
  const [before, last] = [step - 1, step].map((taken) =>
    lastUpTo(data.messages, taken, ([, at]) => at),
  );
  return Array.from({ length: last - before }, (_, offset) => before + 1 + offset);
}

/**
 * @param {HTMLElement} air
 * @param {GraphData} data
 * @param {number[]} numbers
 * @param {number | undefined} featured The one that carries its values; the others are dots.
 * @param {number} duration
 * @param {import("../types.js").Rich} [tag] Another name for the featured message.
 */
export function fly(air, data, numbers, featured, duration, tag) {
  air.replaceChildren();
  const moving = duration > 0 && !prefersStillness();
  const at = (/** @type {Point} */ point) =>
    `translate(${point.x}px, ${point.y}px) translate(-50%, -50%)`;
  for (const number of moving && numbers.length <= MOST_DOTS ? numbers : []) {
    if (number === featured) continue;
    const { from, to, side } = stretchOf(data, data.messages[number][0]);
    const [start, end] = [from, to].map((node) => at(shifted(node, side, 10)));
    const path = [{ transform: start, opacity: 0 }, { opacity: 1 }, { transform: end, opacity: 0 }];
    air
      .appendChild(h("div", { class: "bp-dot" }))
      .animate(path, { duration, easing: "ease-in-out" });
  }
  if (featured === undefined) return;
  const [edge, , values] = data.messages[featured];
  const { from, along, middle, length } = stretchOf(data, edge);
  const rest = restingPlace(data, edge, tag ? ["", ...values] : values);
  const parcel = h(
    "div",
    { class: "bp-parcel" },
    tag && h("em", {}, ...rich(tag)),
    ...values.map((value) => h("span", {}, value)),
  );
  parcel.style.transform = at(rest);
  air.append(parcel);
  const path = [
    { transform: `${at(from)} scale(0.6)`, opacity: 0.5, easing: "ease-in-out" },
    {
      transform: `${at(shifted(middle, along, length / 6))} scale(1)`,
      opacity: 1,
      offset: 0.7,
      easing: "ease-in-out",
    },
    { transform: `${at(rest)} scale(1)` },
  ];
  if (moving) parcel.animate(path, { duration });
}

/**
 * The nearest place beside an edge where a message covers no node and no belief.
 * @param {GraphData} data
 * @param {number} edge
 * @param {string[]} values
 */
function restingPlace(data, edge, values) {
  const { side, along, middle } = stretchOf(data, edge);
  const half = {
    x: Math.max(...values.map((value) => value.length)) * 4.2 + 9,
    y: values.length * 9 + 5,
  };
  const near = data.nodes.filter(
    ({ x, y }) => Math.abs(x - middle.x) < 260 && Math.abs(y - middle.y) < 260,
  );
  /** @type {Box[]} */
  const obstacles = near.flatMap(({ x, y, radius: r, badge, caption }) =>
    [[x - r - 4, y - r - 4, x + r + 4, y + r + 4], badge, caption]
      .filter((box) => box !== null)
      .map((box) => /** @type {Box} */ (box)),
  );
  // Beyond either end of the figure, it may be out of view.
  obstacles.push(
    [-Infinity, -Infinity, data.box[0], Infinity],
    [data.box[2], -Infinity, Infinity, Infinity],
  );
  // A trellis is centred on y = 0, and its numbers matter more than anything in the graph.
  if ("top" in data)
    obstacles.push(...Array(9).fill([-Infinity, -Infinity, Infinity, -Number(data.top)]));
  const covered = (/** @type {Point} */ { x, y }) =>
    obstacles.reduce((area, [left, top, right, bottom]) => {
      const across = Math.min(right, x + half.x) - Math.max(left, x - half.x);
      return (
        area +
        Math.max(0, across) * Math.max(0, Math.min(bottom, y + half.y) - Math.max(top, y - half.y))
      );
    }, 0);
  const clear = Math.abs(side.x) * half.x + Math.abs(side.y) * half.y + 19;
  const places = [0, 13, 28, 52].flatMap((extra) =>
    [1, -1].flatMap((sign) =>
      [0, -14, 14, -30, 30].map((slide) =>
        shifted(shifted(middle, along, slide), side, sign * (clear + extra)),
      ),
    ),
  );
  // Covering a corner of something is better than straying far from the edge.
  const cost = (/** @type {Point} */ place) =>
    covered(place) + 5 * Math.hypot(place.x - middle.x, place.y - middle.y);
  return places.reduce((best, place) => (cost(place) < cost(best) ? place : best));
}
