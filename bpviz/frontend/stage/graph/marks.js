// How the graph itself changes during a run: what is gone or yet to come, and what has been added.

import { svg, svgPath } from "../../dom.js";
import { outline, rim, segment, shifted, stretchOf } from "../geometry.js";
import { sides } from "../shapes.js";

/** @import {GraphNode} from "bpviz" */
/** @import {GraphData} from "../../types.js" */

/** @type {(data: GraphData, step: number) => SVGElement[]} */
export function marksAt(data, step) {
  const { veils = [], cuts = [], chords = [], made = [] } = data.marks ?? {};
  /** @type {<T extends any[]>(marks: T[]) => T[]} */
  const current = (marks) => marks.filter((mark) => mark.at(-2) <= step && step < mark.at(-1));
  const look = (/** @type {string} */ name, /** @type {number} */ from) =>
    from === step ? `${name} bp-new` : name;

  const cutLinks = current(cuts).map(([link]) => {
    const { middle, along, length } = stretchOf(data, 2 * link);
    return segment(shifted(middle, along, 1 - length / 2), shifted(middle, along, length / 2 - 1));
  });
  const gone = current(veils).map(([number]) => data.nodes[number]);
  const captions = [
    ...gone.map((node) => node.caption),
    ...current(cuts).map(([link]) => data.separators?.[link]),
  ];
  const veiled = [
    ...gone.map((node) => outline(node, 0, { class: "bp-veil" })),
    ...captions
      .filter((box) => box != null)
      .map((box) => svg("rect", { class: "bp-veil", ...sides(box) })),
  ];
  const factors = current(made).map(([at, scope, label, from]) => {
    const { x, y } = data.nodes[at];
    const edges = scope.map((variable) => bowed(data.nodes[at], data.nodes[variable], 2.6));
    const square = outline({ kind: "factor", x, y, radius: 18 }, 0, {});
    return svg(
      "g",
      { class: look("bp-made", from) },
      svg("path", { d: edges.join(""), fill: "none" }),
      square,
      svg("text", { x, y: y + 6 }, label),
      from === step &&
        svg("text", { x, y: y - 28, class: "bp-instead" }, `was ${data.nodes[at].name}`),
    );
  });
  const fill = current(chords).map(([one, other, from]) =>
    svgPath(look("bp-chord", from), bowed(data.nodes[one], data.nodes[other])),
  );
  return [svgPath("bp-veil", cutLinks.join("")), ...veiled, ...fill, ...factors];
}

/**
 * A slight curve, which clears whatever stands on the straight line between two nodes.
 * @type {(one: GraphNode, other: GraphNode, flatness?: number) => string}
 */
function bowed(one, other, flatness = 5) {
  const bend = {
    x: (one.x + other.x) / 2 + (other.y - one.y) / flatness,
    y: (one.y + other.y) / 2 - (other.x - one.x) / flatness,
  };
  const [from, to] = [rim(one, bend), rim(other, bend)];
  return `M${from.x} ${from.y}Q${bend.x} ${bend.y} ${to.x} ${to.y}`;
}
