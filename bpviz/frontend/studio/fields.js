// Text fields, and the editable table made of them. Whatever is typed goes to Python as text.

import { h } from "../dom.js";
import { cellName, grid } from "../player/grid.js";

/** @typedef {{currentTarget: HTMLInputElement}} FromField */

/**
 * A field that hands over its text on Enter or on leaving, and goes back on Escape.
 * @param {string} label
 * @param {string} value
 * @param {(text: string, was: string) => unknown} commit
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function field(label, value, commit, attributes = {}) {
  /** @param {FromField} event */
  function handOver({ currentTarget: input }) {
    const was = input.defaultValue;
    if (input.value === was) return;
    input.defaultValue = input.value;
    commit(input.value, was);
  }
  /** @param {KeyboardEvent & FromField} event */
  function onkeydown(event) {
    if (event.key === "Enter") handOver(event);
    if (event.key !== "Escape") return;
    event.currentTarget.value = event.currentTarget.defaultValue;
    event.currentTarget.blur();
  }
  const plain = { type: "text", spellcheck: "false", autocomplete: "off", autocapitalize: "off" };
  return h("input", {
    ...plain,
    class: "bp-field",
    "aria-label": label,
    value,
    onblur: handOver,
    onkeydown,
    ...attributes,
  });
}

/**
 * A paste handler that takes a block of cells, and leaves a single value to the field.
 * @param {(text: string) => void} enter
 */
export const onBlockPasted = (enter) => (/** @type {ClipboardEvent & FromField} */ event) => {
  const pasted = event.clipboardData?.getData("text/plain") ?? "";
  if (!/[\t\n;]/.test(pasted.trim())) return;
  event.preventDefault();
  event.currentTarget.value = event.currentTarget.defaultValue;
  enter(pasted);
};

/**
 * @param {string} owner
 * @param {import("../types.js").Table} table
 * @param {(cell: number, text: string) => void} enter
 * @param {{isBad: (cell: number) => boolean, page: number, turn: (page: number) => void}} options
 */
export function tableEditor(owner, table, enter, { isBad, page, turn }) {
  const width = table.axes.at(-1)?.states.length ?? 1;
  const size = Math.min(
    14,
    table.cells.reduce((widest, text) => Math.max(widest, text.length + 1), width > 2 ? 4 : 6),
  );

  /** @type {(text: string, cell: number) => HTMLElement} */
  function draw(text, cell) {
    const input = field(
      `${owner} at ${cellName(table.axes, cell)}`,
      text,
      (typed) => enter(cell, typed),
      {
        class: "bp-field bp-number",
        style: `width: ${size + 1}ch`,
        "data-cell": cell,
        "aria-invalid": isBad(cell) || null,
        onpaste: onBlockPasted((pasted) => enter(cell, pasted)),
        onfocus: (/** @type {FromField} */ event) => event.currentTarget.select(),
      },
    );
    return h("td", {}, input);
  }

  /** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
  function onkeydown(event) {
    const { key, target, currentTarget } = event;
    if (!(target instanceof HTMLInputElement)) return;
    const atEdge = (/** @type {number} */ edge) =>
      target.selectionStart === edge || target.selectionEnd === edge;
    /** @type {Record<string, number | false>} */
    const offsets = {
      Enter: 1,
      ArrowDown: width,
      ArrowUp: -width,
      ArrowLeft: atEdge(0) && -1,
      ArrowRight: atEdge(target.value.length) && 1,
    };
    const offset = offsets[key];
    const next =
      offset &&
      currentTarget.querySelector(`[data-cell="${Number(target.dataset.cell) + offset}"]`);
    if (next instanceof HTMLElement) {
      event.preventDefault();
      next.focus();
    } else if (key === "Enter") {
      // Enter in the last cell finishes, and gives the arrow keys back to the player.
      target.blur();
    }
  }
  return h(
    "div",
    { class: "bp-table-editor", onkeydown },
    grid(table, { across: true, draw, page, turn }),
  );
}
