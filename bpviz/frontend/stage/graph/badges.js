// Each variable's belief, as small bars. They are grey and dashed until all its messages are in.

import { flash, lastUpTo, shortened, svg, svgPath } from "../../dom.js";

/** @import {GraphData} from "../../types.js" */
/**
 * @typedef {object} Badge A variable's belief at some step.
 * @property {number} variable
 * @property {number} version
 * @property {number} starred The state that is chosen, or -1.
 * @property {boolean} final
 * @property {string} content Differs between two badges if they say different things.
 */

const LONGEST_STATE = 7;
const CHARACTERS = 10;
const BELL_POINTS = 31;
const [LETTER, PADDING] = [7.8, 16];

/**
 * The least width of a variable's badge, if all that it will ever hold is known.
 * @type {(data: GraphData, variable: number) => number}
 */
export function snugWidth({ nodes, beliefs, chosen, editable }, variable) {
  const { states, observed } = nodes[variable];
  if (observed !== null && (editable || beliefs.length)) return (observed.length + 2) * LETTER + 4;
  const versions = beliefs[variable];
  if (!versions?.[0]?.cells.length) return Infinity;
  const longest = (/** @type {readonly string[]} */ texts) =>
    Math.max(...texts.map((t) => t.length));
  const number = versions.reduce((most, { cells }) => Math.max(most, longest(cells)), 1);
  return (longest(states) + number + (chosen.length ? 2 : 0)) * LETTER + PADDING;
}

export class Badges {
  /** @type {Badge[]} By variable, as last shown. */
  #badges = [];
  /** @type {Map<Badge, SVGElement>} */
  #drawn = new Map();
  #layer;

  /**
   * @param {GraphData} data
   * @param {import("../layer.js").Layer} layer It may hold the badges of an earlier run.
   */
  constructor(data, layer) {
    this.data = data;
    this.#layer = layer;
    this.chosen = new Map(
      data.chosen.map(([variable, step, state]) => [variable, { step, state }]),
    );
  }

  /** @type {(step: number, sight?: import("./sight.js").Sight) => void} With no sight, none is shown. */
  show(step, sight) {
    const { beliefs, nodes, enlarged } = this.data;
    const badges = [...beliefs.keys()]
      .filter((variable) => nodes[variable].badge && sight?.holds(nodes[variable].badge))
      .map((variable) => this.#at(step, variable));
    const elements = this.#layer.show(
      badges,
      (badge) => this.#draw(badge, !sight?.far),
      ({ variable, content }) => `${nodes[variable].badge} ${enlarged} ${sight?.far} ${content}`,
    );
    this.#drawn = new Map(badges.map((badge, place) => [badge, elements[place]]));
  }

  /** @param {Badges} before */
  flashChanges(before) {
    const old = new Map(
      [...before.#drawn.keys()].map((one) => [before.data.nodes[one.variable].id, one.content]),
    );
    const changed = [...this.#drawn].filter(
      ([{ variable, content }]) => (old.get(this.data.nodes[variable].id) ?? content) !== content,
    );
    flash(changed.map(([, element]) => element));
  }

  /** @type {(step: number, variable: number) => Badge} */
  #at(step, variable) {
    const versions = this.data.beliefs[variable];
    const version = lastUpTo(versions, step, (belief) => belief.step);
    const choice = this.chosen.get(variable);
    const starred = choice && choice.step <= step ? choice.state : -1;
    const last = this.#badges[variable];
    if (last?.version === version && last.starred === starred) return last;
    const final = this.data.settled ?? version === versions.length - 1;
    const { states, observed } = this.data.nodes[variable];
    const { bars, cells, text, bell } = versions[version] ?? {};
    const content = JSON.stringify(observed ?? [states, bars, cells, text, bell, starred, final]);
    return (this.#badges[variable] = { variable, version, starred, final, content });
  }

  /** @type {(badge: Badge, labelled: boolean) => SVGGElement} */
  #draw({ variable, version, starred, final }, labelled) {
    const { badge, states, observed } = this.data.nodes[variable];
    const [left, top, right, bottom] = badge ?? [0, 0, 0, 0];
    const { enlarged = 1 } = this.data;
    const [width, height] = [(right - left) / enlarged, (bottom - top) / enlarged];
    if (version < 0 && observed === null) return svg("g");
    const { bars, cells, text, bell } = this.data.beliefs[variable][Math.max(version, 0)] ?? {};
    const pitch = height / (cells?.length || 1);
    const look = final ? "bp-bar bp-final" : "bp-bar";
    const kind = observed !== null ? "bp-observed" : final ? "" : "bp-provisional";
    const transform = `translate(${left} ${top}) scale(${enlarged})`;
    const group = svg("g", { class: `bp-badge ${kind}`, transform });
    /** @type {(text: string, x: number, row: number, anchor: string) => SVGElement[]} */
    const label = (text, x, row, anchor) =>
      labelled ? [svg("text", { x, y: row * pitch + 13.3, "text-anchor": anchor }, text)] : [];

    if (observed !== null) {
      group.append(...label(`= ${shortened(observed, 11)}`, width / 2, 0, "middle"));
    } else if (text) {
      group.classList.add("bp-bell");
      group.append(
        svg("rect", { class: "bp-track", width, height, rx: 2.5 }),
        svgPath(look, bell ? bellPath(bell, width, height) : ""),
        ...label(text, width / 2, 0, "middle"),
      );
    } else if (cells.length) {
      bars.forEach((share, row) => {
        const track = { x: 0, y: row * pitch, height: pitch - 1.5, rx: 2.5 };
        // A long number takes its room from the name.
        const room = Math.min(LONGEST_STATE, CHARACTERS - cells[row].length);
        const name =
          row === starred ? `★${shortened(states[row], room - 2)}` : shortened(states[row], room);
        const bar = row === starred ? "bp-bar bp-best" : look;
        group.append(
          svg("rect", { ...track, class: "bp-track", width }),
          svg("rect", { ...track, class: bar, width: share * width }),
          ...label(name, 4, row, "start"),
          ...label(cells[row], width - 3, row, "end"),
        );
      });
    } else {
      const [step, tallest] = [width / bars.length, Math.max(...bars) || 1];
      const column = (/** @type {number} */ state) =>
        `M${state * step} ${height}v${(-bars[state] / tallest) * height}h${step * 0.8}V${height}z`;
      group.append(
        svg("rect", { class: "bp-track", width, height, rx: 2.5 }),
        svgPath(look, bars.map((_, state) => column(state)).join("")),
      );
      if (starred >= 0) {
        const best = svgPath("bp-bar bp-best", column(starred));
        group.append(best, ...label(`★${shortened(states[starred], 9)}`, width / 2, 0, "middle"));
      }
    }
    return group;
  }
}

/** @type {(bell: readonly number[], width: number, foot: number) => string} */
function bellPath([mean, deviation, height], width, foot) {
  const points = Array.from({ length: BELL_POINTS }, (_, place) => {
    const share = place / (BELL_POINTS - 1);
    const y = foot - height * Math.exp(-(((share - mean) / deviation) ** 2) / 2);
    return [share * width, y].map((length) => Math.round(10 * length) / 10);
  });
  return `M0,${foot}L${points.join("L")}V${foot}`;
}
