// Matrices as heat maps, whose cells may be typed in.

import { div, flashingChanges, h, patch } from "../dom.js";
import { cellField, moveBetweenCells } from "../typing/fields.js";
import { mirrored } from "../typing/form.js";
import { Surface } from "./surface.js";

/** @import {Focus, HeatMap, MatrixStage as MatrixData} from "bpviz" */

export class MatrixStage extends Surface {
  /** @type {MatrixData | undefined} */
  #data;
  #edited = false;
  #maps = h("div");
  /** @type {Focus} */
  #focus = {};

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super(player);
    player.drafts?.addEventListener("change", () => this.showStep(0, this.#focus));
  }

  /**
   * @param {MatrixData} data
   * @param {{refit: boolean, edited: boolean}} how
   */
  show(data, { refit, edited }) {
    [this.#data, this.#edited] = [data, edited];
    if (!this.#maps.parentElement) this.world.append(this.#maps);
    if (this.drawBackdrop(data, refit)) this.camera.fit(false);
  }

  /** @type {(step: number, focus: Focus) => void} */
  showStep(_step, focus) {
    const [data, { maps, pair }] = [this.#data, focus];
    this.#focus = focus;
    if (!data) return;
    const tables = (maps ?? data.maps).map((map) => this.#table(data, map, pair));
    const redraw = () => patch(this.#maps, div("bp-heat-maps", ...tables));
    if (this.#edited) flashingChanges(this.#maps, redraw, "input");
    else redraw();
    this.#edited = false;
  }

  /** @type {(data: MatrixData, map: HeatMap, pair?: number[]) => HTMLElement} */
  #table(data, map, pair) {
    const size = data.names.length;
    const { drafts } = this.player;
    const forms =
      data.editable &&
      drafts &&
      map.letters.map((part) =>
        drafts.table(part, data.names.join(), (text) => ({ op: "enter_joint", part, text })),
      );
    if (forms) forms[0].nameOf = mirrored(size);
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
          forms ? this.#cell(data, map, forms, row, column) : map.cells[place],
        );
      });
      return h("tr", {}, h("th", { scope: "row" }, name), ...cells);
    });
    const head = [...data.short, map.letters[1]].map((name) => h("th", { scope: "col" }, name));
    /** @param {KeyboardEvent & {target: HTMLElement, currentTarget: HTMLElement}} event */
    const onkeydown = (event) => {
      const { step } = this.player;
      moveBetweenCells(event, forms && event.target.dataset.form === forms[0].key ? size : 1);
      // After Enter, the explanation stays with the entry that was typed.
      if (event.key === "Enter") this.player.seek(step);
    };
    return h(
      "table",
      { style: `--size: ${size}; --cell: ${data.cell}px`, onkeydown },
      h("caption", {}, map.title),
      h("thead", {}, h("tr", {}, h("td"), ...head)),
      h("tbody", {}, ...rows),
    );
  }

  /** @type {(data: MatrixData, map: HeatMap, forms: import("../typing/form.js").Form[], row: number, column: number) => HTMLElement} */
  #cell({ names }, { cells }, forms, row, column) {
    const size = names.length;
    const inMatrix = column < size;
    const [form, cell] = inMatrix ? [forms[0], row * size + column] : [forms[1], row];
    const [first, second] = [Math.min(row, column), Math.max(row, column)];
    // The steps are the pairs above the diagonal, row by row.
    const step = inMatrix && first < second ? (first * (2 * size - first - 3)) / 2 + second : 0;
    const label = `${form.owner} at ${names[row]}${inMatrix ? `, ${names[column]}` : ""}`;
    return cellField(label, cells[row * (size + 1) + column], form, cell, {
      class: null,
      onbeforeinput: () => this.player.seek(step),
      onfocus: ({ currentTarget }) => {
        this.player.seek(step);
        currentTarget.select();
      },
    });
  }
}
