// A table of any arity, with labelled axes: the last variable runs across and the others down.

import { button } from "../widgets/controls.js";
import { h } from "../dom.js";
import { rich } from "./markup.js";

/** @import {Axis, Table} from "bpviz" */

const CELLS_PER_PAGE = 600;

/**
 * The state of each axis at a cell.
 * @param {Axis[]} axes
 * @param {number} cell
 */
export function statesAt(axes, cell) {
  const states = Array(axes.length).fill(0);
  for (let axis = axes.length - 1; axis >= 0; axis--) {
    states[axis] = cell % axes[axis].states.length;
    cell = Math.floor(cell / axes[axis].states.length);
  }
  return /** @type {number[]} */ (states);
}

/** @type {(axes: Axis[], cell: number) => string} */
export const cellName = (axes, cell) =>
  statesAt(axes, cell)
    .map((state, axis) => `${axes[axis].name}=${axes[axis].states[state]}`)
    .join(", ");

/**
 * @typedef {object} GridOptions
 * @property {(text: string, cell: number) => HTMLElement} [draw] Makes a cell's `td`.
 * @property {boolean} [across] Lay a single variable across, not down.
 * @property {boolean} [headless] Leave out the row labels, which stand beside it already.
 * @property {number} [page]
 * @property {(page: number) => void} [turn] Takes over turning the pages of a long table.
 */

/**
 * @param {Table} table
 * @param {GridOptions} [options]
 * @returns {HTMLElement}
 */
export function grid(table, options = {}) {
  const { across = false, headless = false, page = 0 } = options;
  const [struck, lit] = [new Set(table.struck), new Set(table.lit)];
  const draw =
    options.draw ??
    ((text, cell) =>
      h(
        "td",
        {
          class: `bp-number${cell === table.marked ? " bp-won" : ""}${struck.has(cell) ? " bp-illegal" : ""}${lit.has(cell) ? " bp-won" : ""}`,
          "data-cell": cell,
          "data-role": table.roles?.[cell],
        },
        text,
      ));
  const columns = table.axes.length > 1 || across ? table.axes.at(-1) : undefined;
  const rowAxes = columns ? table.axes.slice(0, -1) : table.axes;
  const width = columns?.states.length ?? 1;
  const height = table.cells.length / width;
  const perPage = Math.max(1, Math.floor(CELLS_PER_PAGE / width));
  const [first, stop] = [page * perPage, Math.min(height, (page + 1) * perPage)];

  const body = h("tbody");
  for (let row = first; row < stop; row++) {
    const labels = statesAt(headless ? [] : rowAxes, row).map((state, axis) =>
      h("th", { scope: "row" }, rowAxes[axis].states[state]),
    );
    const cells = table.cells.slice(row * width, (row + 1) * width);
    body.append(
      h("tr", {}, ...labels, ...cells.map((text, column) => draw(text, row * width + column))),
    );
  }
  const names = (headless ? [] : rowAxes).map(({ name }) => h("th", { class: "bp-axis" }, name));
  const label = h("span", { class: "bp-symbol", "data-role": table.role }, ...rich(table.label));
  // A matrix has no names for its axes, so one row of headings is enough.
  const isMatrix = columns && names.length > 0 && !columns.name;
  const states = columns?.states.map((state) => h("th", { scope: "col" }, state)) ?? [];
  const head = isMatrix
    ? [h("tr", {}, h("th", {}, label), ...states)]
    : columns
      ? [
          h(
            "tr",
            {},
            names.length > 0 && h("th", { colspan: names.length }, label),
            h(
              "th",
              {
                class: width > 8 ? "bp-axis bp-across bp-wide" : "bp-axis bp-across",
                colspan: width,
              },
              columns.name,
            ),
          ),
          h("tr", {}, ...names, ...states),
        ]
      : [h("tr", {}, ...names, h("th", {}, label))];

  const element = h("div", { class: "bp-grid", "data-role": table.role });
  const turn = options.turn ?? ((to) => element.replaceWith(grid(table, { ...options, page: to })));
  element.append(h("table", {}, h("thead", {}, ...head), body));
  if (height > perPage) {
    element.append(
      h(
        "div",
        { class: "bp-pager" },
        button("Earlier rows", () => turn(page - 1), {
          icon: "previous",
          bare: true,
          disabled: !page,
        }),
        `rows ${first + 1}–${stop} of ${height}`,
        button("Later rows", () => turn(page + 1), {
          icon: "next",
          bare: true,
          disabled: stop === height,
        }),
      ),
    );
  }
  return element;
}

/**
 * Tables side by side. A vector that follows one over the same variable shares its labels.
 * @param {Table[]} tables
 */
export function gridsInRow(tables) {
  const variable = (/** @type {Table | undefined} */ table) =>
    table?.axes.length === 1 && table.cells.length <= CELLS_PER_PAGE ? table.axes[0].name : NaN;
  return tables.map((table, place) =>
    grid(table, { headless: variable(table) === variable(tables[place - 1]) }),
  );
}
