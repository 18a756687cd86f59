// The edges of a trellis that are in use: lit, won, on a path, or behind and ahead of a state.

import { svg, svgPath } from "../dom.js";

/** @import {TrellisStage} from "bpviz" */
/** @typedef {[from: number, to: number]} Crossing */

const MOST_LABELS = 6;

export class Lattice {
  /** @param {TrellisStage} data */
  constructor(data) {
    this.data = data;
  }

  /**
   * The edges across a gap that have any weight.
   * @param {number} gap
   * @returns {Crossing[]}
   */
  open(gap) {
    const { pattern, right: to } = this.data.gaps[gap];
    const width = to[1].length;
    return this.data.patterns[pattern].open.flatMap((open, cell) =>
      open ? [[Math.floor(cell / width), cell % width]] : [],
    );
  }

  /** @type {(gap: number, crossings: Crossing[]) => string} */
  outline(gap, crossings) {
    const { left: from, right: to } = this.data.gaps[gap];
    return crossings.map(([i, j]) => `M${from[0]} ${from[1][i]}L${to[0]} ${to[1][j]}`).join("");
  }

  /**
   * Each edge's weight, nearer the end at which the edges are apart.
   * @type {(gap: number, crossings: Crossing[], along: number) => SVGElement[]}
   */
  weights(gap, crossings, along) {
    const { left: from, right: to, pattern } = this.data.gaps[gap];
    return (crossings.length > MOST_LABELS ? [] : crossings).map(([i, j]) => {
      const x = from[0] + (to[0] - from[0]) * along;
      const y = from[1][i] + (to[1][j] - from[1][i]) * along - 5;
      const weight = this.data.patterns[pattern].cells[i * to[1].length + j];
      return svg("text", { class: "bp-weight", x, y }, weight);
    });
  }

  /**
   * Viterbi's backpointers into the column after a gap. Where several tie, they are dashed.
   * @param {number} gap
   */
  backpointers(gap) {
    const { left: from, right: to, winners = [] } = this.data.gaps[gap];
    return winners.map(([i, j]) => {
      const tied = winners.some(([other, target]) => target === j && other !== i);
      const [dx, dy] = [to[0] - from[0], to[1][j] - from[1][i]];
      const transform = `translate(${from[0]} ${from[1][i]}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
      const look = { class: tied ? "bp-backpointer bp-tied" : "bp-backpointer", transform };
      const shaft = svg("path", { d: `M8 0H${Math.hypot(dx, dy)}` });
      return svg("g", look, shaft, svgPath("bp-head", "M1 0l10-4.5v9z"));
    });
  }

  /**
   * Every edge on a way from the start to a state (`direction` −1), or from it to the stop (+1).
   * @type {(column: number, state: number, direction: number, gaps: [number, number]) => string}
   */
  reach(column, state, direction, [first, last]) {
    const [near, far] = direction > 0 ? [0, 1] : [1, 0];
    const parts = [];
    let states = new Set([state]);
    for (let gap = column + Number(direction > 0); first <= gap && gap <= last; gap += direction) {
      const reached = states;
      const crossings = this.open(gap).filter((crossing) => reached.has(crossing[near]));
      parts.push(this.outline(gap, crossings));
      states = new Set(crossings.map((crossing) => crossing[far]));
    }
    return parts.join("");
  }
}
