// The tables of one step. Pointing at an entry of the result lights the cells that it came from
// and spells out its sum, from the numbers that Python worked out.

import { h } from "../dom.js";
import { gridsInRow, statesAt } from "./grid.js";
import { rich } from "./markup.js";

/** @import {Rich, Table, Working} from "../types.js" */

const MOST_TERMS = 9;

/**
 * @param {Working} block
 * @param {(entry: number) => void} onPoint Answers with a `spell-out` event on the element.
 */
export function working(block, onPoint) {
  const tables = [...block.inputs, block.leftOut ?? [], block.product ?? [], block.result].flat();
  const grids = gridsInRow(tables);
  const leadsTo = h("span", { class: "bp-leads-to", "aria-hidden": true }, "→");
  const last = h("div", { class: "bp-outcome" }, tables.length > 1 && leadsTo, grids.at(-1));
  const row = h("div", { class: "bp-tables" }, ...grids.slice(0, -1), last);
  const line = h("p", { class: "bp-arithmetic" });

  /** @param {number} entry */
  function spellOut(entry) {
    const terms = termsOf(block, entry);
    const winners = new Set(block.winners);
    const drawn = row.querySelectorAll(".bp-grid");
    tables.forEach((table, place) => {
      if (table === block.leftOut) return;
      const lit = new Set(terms.map((term) => cellOf(block, table, term)));
      const won = new Set(terms.filter((t) => winners.has(t)).map((t) => cellOf(block, table, t)));
      for (const cell of drawn[place].querySelectorAll("td")) {
        cell.classList.toggle("bp-lit", lit.has(Number(cell.dataset.cell)));
        cell.classList.toggle(
          "bp-won",
          table !== block.result && won.has(Number(cell.dataset.cell)),
        );
      }
    });
    line.replaceChildren(...rich(arithmetic(block, entry, terms, winners)));
  }

  /** @param {Event} event */
  function point({ target }) {
    const cell = target instanceof Element && target.closest("td")?.dataset.cell;
    if (cell) onPoint(Number(cell));
  }
  last.onpointerover = point;
  last.addEventListener("focusin", point);
  for (const cell of last.querySelectorAll("td")) cell.tabIndex = 0;
  spellOut(block.entry);
  // Under large tables, the sum would be out of sight.
  const element = h(
    "div",
    { class: "bp-working" },
    ...(tables.some((table) => table.cells.length > 36) ? [line, row] : [row, line]),
  );
  element.addEventListener("spell-out", (event) =>
    spellOut(/** @type {CustomEvent} */ (event).detail),
  );
  return element;
}

/**
 * Where a term of the product stands in one of its tables.
 * @param {Working} block
 * @param {Table} table
 * @param {number} term
 */
function cellOf(block, table, term) {
  const states = statesAt(block.axes, term);
  const stateOf = (/** @type {string} */ name) =>
    states[block.axes.findIndex((axis) => axis.name === name)];
  return table.axes.reduce((cell, axis) => cell * axis.states.length + stateOf(axis.name), 0);
}

/** @type {(block: Working, entry: number) => number[]} */
function termsOf(block, entry) {
  if (!block.terms) return [entry];
  return [...block.terms.keys()].filter((term) => cellOf(block, block.result, term) === entry);
}

/**
 * `51 = 3·1 + 6·8 = 3 + 48`
 * @param {Working} block
 * @param {number} entry
 * @param {number[]} terms
 * @param {Set<number>} winners
 * @returns {Rich}
 */
function arithmetic(block, entry, terms, winners) {
  const { symbols, inputs } = block;
  const result = ["out", block.result.cells[entry]];
  if (!inputs.length) return [result, ["remark", "  (there is nothing to multiply)"]];
  if (inputs.length === 1 && !block.terms && (block.divisor ?? "1") === "1") {
    return [result, ["remark", "  is copied from "], [inputs[0].role, ...inputs[0].label]];
  }
  const relation = block.exact ? " = " : " ≈ ";
  const inWindow = (/** @type {number} */ term, /** @type {number} */ place) =>
    place < MOST_TERMS - 1 || term === terms.find((other) => winners.has(other));
  const listed = terms.length > MOST_TERMS ? terms.filter(inWindow) : terms;

  /** @param {(term: number) => Rich} write */
  function sum(write) {
    if (!block.terms) return write(entry);
    const parts = listed.flatMap((term) => [
      symbols.plus,
      [
        winners.has(term) ? "winner" : "term",
        ...symbols.term_open,
        ...write(term),
        ...symbols.term_close,
      ],
    ]);
    const rest = terms.length - listed.length;
    return [
      ...symbols.open,
      ...parts.slice(1),
      rest ? `${symbols.plus}${rest} more` : "",
      ...symbols.close,
    ];
  }
  /** @type {(parts: Rich) => Rich} */
  const scaled = (parts) =>
    block.divisor && block.divisor !== "1" ? ["(", ...parts, `) / ${block.divisor}`] : parts;

  const products = sum((term) =>
    inputs
      .flatMap((table) => [symbols.times, [table.role, table.cells[cellOf(block, table, term)]]])
      .slice(1),
  );
  const values =
    block.terms && inputs.length > 1 ? scaled(sum((t) => [block.terms?.[t] ?? ""])) : null;
  return [result, relation, ...scaled(products), " ", values ? ["term", relation, ...values] : ""];
}
