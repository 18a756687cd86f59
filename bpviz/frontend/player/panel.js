// The explanation beside the stage.

import { h, svg } from "../dom.js";
import { gridsInRow } from "./grid.js";
import { rich } from "./markup.js";
import { working } from "./working.js";

/** @import {Block, Distribution, Panel} from "../types.js" */

/**
 * @param {Panel} panel
 * @param {(key: string) => void} choose Shows another panel of the same step.
 */
export function panelContent(panel, choose) {
  return [
    h("p", { class: "bp-kicker" }, panel.kicker),
    h("p", { class: "bp-sentence" }, ...rich(panel.sentence)),
    ...panel.blocks.map((block) => draw(block, choose)),
  ];
}

/** @type {(block: Block, choose: (key: string) => void) => HTMLElement} */
function draw(block, choose) {
  switch (block.type) {
    case "text":
      return h("p", { class: `bp-text bp-${block.tone}` }, ...rich(block.text));
    case "formula":
      return h("p", { class: "bp-formula" }, ...rich(block.text));
    case "tables":
      return h("div", { class: "bp-tables" }, ...gridsInRow(block.tables));
    case "working":
      return working(block);
    case "distributions":
      return h("div", { class: "bp-distributions" }, ...block.rows.map(distribution));
    case "legend":
      return legend();
    case "choices": {
      const options = block.options.map(({ label, key, chosen }) =>
        h(
          "button",
          { class: "bp-button", "aria-pressed": chosen, onclick: () => choose(key) },
          h("span", {}, ...rich(label)),
        ),
      );
      return h("div", { class: "bp-choices" }, ...options);
    }
    case "aside": {
      const inner = block.blocks.map((part) => draw(part, choose));
      const figure = block.blocks.at(-1)?.type === "tables" ? inner.pop() : null;
      const words = h("div", {}, h("p", { class: "bp-kicker" }, block.heading), ...inner);
      return h("div", { class: "bp-aside" }, words, figure);
    }
  }
}

/** @param {Distribution} row */
function distribution({ name, states, cells, bars, starred }) {
  const lines = states.map((state, place) =>
    h(
      "tr",
      { class: place === starred ? "bp-starred" : null, style: `--share: ${bars[place]}` },
      h("th", { scope: "row" }, place === starred ? `★ ${state}` : state),
      h("td", { class: "bp-number" }, cells[place]),
    ),
  );
  return h("table", { "data-variable": name }, h("caption", {}, name), h("tbody", {}, ...lines));
}

function legend() {
  /** @type {(label: string, ...shapes: SVGElement[]) => HTMLElement} */
  const item = (label, ...shapes) =>
    h("li", {}, svg("svg", { viewBox: "-14 -14 28 28", "aria-hidden": true }, ...shapes), label);
  /** @type {(look: string, y: number, width: number) => SVGElement} */
  const bar = (look, y, width) => svg("rect", { class: look, x: -12, y, width, height: 8, rx: 2 });
  return h(
    "ul",
    { class: "bp-legend" },
    item("variable", svg("circle", { class: "bp-shape", r: 10 })),
    item(
      "factor",
      svg("rect", { class: "bp-shape bp-solid", x: -8, y: -8, width: 16, height: 16 }),
    ),
    item("observed", svg("circle", { class: "bp-shape bp-shaded", r: 10 })),
    item(
      "root",
      svg("circle", { class: "bp-shape", r: 8 }),
      svg("circle", { class: "bp-root", r: 12 }),
    ),
    item("belief so far", bar("bp-bar", -9, 24), bar("bp-bar", 1, 13)),
    item("final belief", bar("bp-bar bp-final", -9, 24), bar("bp-bar bp-final", 1, 13)),
  );
}
