// Matrices as heat maps, whose cells may be typed in.

import { flashingChanges, h, patch } from "../dom.js";
import { field, onBlockPasted } from "../studio/fields.js";
import { Surface } from "./surface.js";

/** @import {Focus, HeatMap, MatrixData} from "../types.js" */

export class MatrixStage extends Surface {
  /** @type {MatrixData | undefined} */
  #data;
  #edited = false;
  #maps = h("div");

  /**
   * @param {MatrixData} data
   * @param {{refit: boolean, edited: boolean}} how
   */
  show(data, { refit, edited }) {
    [this.#data, this.#edited] = [data, edited];
    if (!this.#maps.parentElement) this.world.append(this.#maps);
    if (this.drawFigure(data, refit)) this.camera.fit(false);
  }

  /** @type {(step: number, focus: Focus) => void} */
  showStep(_step, { maps, pair }) {
    const data = this.#data;
    if (!data) return;
    const tables = (maps ?? data.maps).map((map) => this.#table(data, map, pair));
    const redraw = () => patch(this.#maps, h("div", { class: "bp-heat-maps" }, ...tables));
    if (this.#edited) flashingChanges(this.#maps, redraw, "input");
    else redraw();
    this.#edited = false;
  }

  /** @type {(data: MatrixData, map: HeatMap, pair?: number[]) => HTMLElement} */
  #table(data, map, pair) {
    const size = data.names.length;
    const rows = data.short.map((name, row) => {
      const cells = Array.from({ length: size + 1 }, (_, column) => {
        const place = row * (size + 1) + column;
        const heat = column < size ? map.heat[row * size + column] : 0;
        const ringed = row !== column && pair?.includes(row) && pair.includes(column);
        const looks = [map.looks[place], heat < 0 && "bp-negative", ringed && "bp-block"];
        if (column < size && !heat) looks.push("bp-zero");
        return h(
          "td",
          { class: looks.filter(Boolean).join(" "), style: `--heat: ${Math.abs(heat)}` },
          data.editable && this.player.editable
            ? this.#cell(data, map, row, column)
            : map.cells[place],
        );
      });
      return h("tr", {}, h("th", { scope: "row" }, name), ...cells);
    });
    const head = [...data.short, map.letters[1]].map((name) => h("th", { scope: "col" }, name));
    return h(
      "table",
      { style: `--size: ${size}; --cell: ${data.cell}px` },
      h("caption", {}, map.title),
      h("thead", {}, h("tr", {}, h("td"), ...head)),
      h("tbody", {}, ...rows),
    );
  }

  /** @type {(data: MatrixData, map: HeatMap, row: number, column: number) => HTMLElement} */
  #cell({ names }, { letters, cells }, row, column) {
    const size = names.length;
    const inMatrix = column < size;
    const [part, cell] = inMatrix ? [letters[0], row * size + column] : [letters[1], row];
    const enter = (/** @type {string} */ text) =>
      this.player.ask({ operation: { op: "enter_joint", part, cell, text } });
    const [first, second] = [Math.min(row, column), Math.max(row, column)];
    // The steps are the pairs above the diagonal, row by row.
    const step = inMatrix && first < second ? (first * (2 * size - first - 3)) / 2 + second : 0;
    const label = `${part} at ${names[row]}${inMatrix ? `, ${names[column]}` : ""}`;
    return field(label, cells[row * (size + 1) + column], enter, {
      class: null,
      onpaste: onBlockPasted(enter),
      onfocus: ({ currentTarget }) => {
        this.player.seek(step);
        currentTarget.select();
      },
    });
  }
}
