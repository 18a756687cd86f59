// The selected node, beside the graph: a factor's table, or a variable's states and evidence.

import { button } from "../controls.js";
import { flashingChanges, h, lastUpTo, patch } from "../dom.js";
import { grid } from "../player/grid.js";
import { field, tableEditor } from "./fields.js";

/** @import {NodePanel, Operation} from "../types.js" */

const FILLS = [
  ["uniform", "Uniform", "All ones"],
  ["random", "Random", "Whole numbers from 1 to 9"],
  ["agree", "Agree", "Favour equal states"],
  ["disagree", "Disagree", "Favour different states"],
];

export class Inspector {
  element = h("section", { hidden: true });
  /** @type {{message: string, cell?: number} | null} */
  #problem = null;
  #page = 0;
  /** @type {string | null} */
  #showing = null;

  /**
   * @param {import("./editor.js").Editor} editor
   * @param {import("../player/player.js").Player} player
   */
  constructor(editor, player) {
    this.editor = editor;
    this.player = player;
  }

  draw() {
    const { selected, selectedLink, workspace } = this.editor;
    if (selected !== this.#showing) [this.#problem, this.#page] = [null, 0];
    // While edits are on their way, what was typed is newer than what the scene says.
    if (selected && selected === this.#showing && workspace.tasks.length) return;
    /** @type {NodePanel | null | undefined} */
    const node = selected ? this.player.panels?.get(`node:${selected}`) : null;
    if (selected && node === null && !workspace.tasks.length) return this.editor.select(null);
    // A field must not be left showing one node while its edits go to another.
    this.element.inert = Boolean(
      selected && !node && !this.element.contains(document.activeElement),
    );
    if (selected && !node) return;
    const content = node ? this.#node(node) : selectedLink ? [this.#link(selectedLink)] : [];
    const attributes = {
      class: "bp-inspector",
      role: "region",
      "aria-label": "Inspector",
      hidden: !content.length,
    };
    const redraw = () => patch(this.element, h("section", attributes, ...content));
    if (selected === this.#showing)
      flashingChanges(this.element.querySelector(".bp-table-editor") ?? this.element, redraw);
    else redraw();
    this.#showing = selected;
  }

  /** @type {(operation: Operation, cell?: number) => Promise<void>} */
  async #edit(operation, cell) {
    const [subject, error] = [this.editor.selected, await this.editor.workspace.attempt(operation)];
    if (error && subject !== this.editor.selected)
      return this.editor.workspace.viewer.complain(error);
    // A bad cell stays named while the user types on, until that cell is entered again.
    if (error) this.#problem = { message: error, cell };
    else if (cell === undefined || [undefined, cell].includes(this.#problem?.cell))
      this.#problem = null;
    this.draw();
  }

  /** The selection follows a rename at once, before the panel does. */
  get #name() {
    return this.editor.selected?.replace(/^\w+:/, "");
  }

  /** @param {NodePanel} node */
  #node(node) {
    const { editor } = this;
    const isRoot = Boolean(editor.stage.data?.nodes.find(({ id }) => id === node.id)?.root);
    const header = this.#header(
      h("span", { class: "bp-kicker" }, node.kind),
      field("Name", node.name, (name) => editor.rename(editor.selected ?? node.id, name), {
        class: "bp-field bp-title",
      }),
      button("Root", () => this.#edit({ op: "set_root", node: editor.selected }), {
        icon: "root",
        "aria-pressed": isRoot,
        hint: "Send the first pass towards this node (R)",
      }),
    );
    const body = node.kind === "factor" ? this.#table(node) : this.#states(node);
    return [
      header,
      h("div", { class: "bp-inspector-body" }, body, this.#belief(node)),
      h(
        "p",
        { class: "bp-text bp-error", role: "alert", hidden: !this.#problem },
        this.#problem?.message,
      ),
      node.kind === "factor" ? this.#fills(node) : this.#evidence(node),
    ];
  }

  /** @param {{factor: string, variable: string}} link */
  #link({ factor, variable }) {
    return this.#header(
      h("span", { class: "bp-kicker" }, "edge"),
      h("span", { class: "bp-title" }, `${factor} – ${variable}`),
    );
  }

  /** @param {Node[]} content */
  #header(...content) {
    return h(
      "header",
      {},
      ...content,
      button("Delete", () => this.editor.deleteSelection(), { icon: "trash", bare: true }),
      button("Close", () => this.editor.select(null), { icon: "close", bare: true }),
    );
  }

  /** @param {NodePanel} node */
  #table({ name, table }) {
    /** @type {(cell: number, text: string) => unknown} */
    const enter = (cell, text) =>
      this.#edit({ op: "enter", node: this.editor.selected, cell, text }, cell);
    /** @param {number} page */
    const turn = (page) => {
      this.#page = page;
      this.draw();
    };
    return tableEditor(name, table, enter, {
      badCell: this.#problem?.cell,
      page: this.#page,
      turn,
    });
  }

  /** @param {NodePanel} node */
  #fills({ table }) {
    const fills = FILLS.slice(0, table.axes.length > 1 ? 4 : 2).map(([pattern, label, hint]) =>
      button(
        label,
        () => this.#edit({ op: "fill", factor: this.#name, pattern, seed: randomSeed() }),
        { hint },
      ),
    );
    return h("footer", {}, "Fill", ...fills);
  }

  /** @param {NodePanel} node */
  #states({ table, observed }) {
    const { states } = table.axes[0];
    /** @type {(op: string, details?: object) => Promise<void>} */
    const edit = (op, details) => this.#edit({ op, variable: this.#name, ...details });
    /** @type {(event: MouseEvent) => string | undefined} The state's name as it now stands in its row. */
    const stateOf = ({ target }) =>
      /** @type {Element} */ (target).closest("li")?.querySelector("input")?.defaultValue.trim();
    const rows = states.map((state, place) =>
      h(
        "li",
        {},
        field(`State ${place + 1}`, state, (name, was) =>
          edit("rename_state", { state: was.trim(), name }),
        ),
        button(
          "Observe",
          (event) => edit("observe", { state: state === observed ? null : stateOf(event) }),
          {
            "aria-pressed": state === observed,
            "aria-label": `Observe ${state}`,
          },
        ),
        button(`Remove ${state}`, (event) => edit("remove_state", { state: stateOf(event) }), {
          icon: "minus",
          bare: true,
          disabled: states.length < 2,
        }),
      ),
    );
    return h(
      "div",
      {},
      h("p", { class: "bp-caption" }, "States"),
      h("ul", { class: "bp-states" }, ...rows),
    );
  }

  /** @param {NodePanel} node */
  #evidence(node) {
    const toggle = () =>
      this.#edit({
        variable: this.#name,
        ...(node.soft ? { op: "observe", state: null } : { op: "soften" }),
      });
    return h(
      "footer",
      {},
      button("Add state", () => this.#edit({ op: "add_state", variable: this.#name }), {
        icon: "plus",
      }),
      button("Soft evidence", toggle, {
        "aria-pressed": node.soft,
        hint: "Give each state a weight",
      }),
      node.soft && this.#table(node),
    );
  }

  /** @param {NodePanel} node */
  #belief({ beliefs, beliefLabel, table }) {
    const version = lastUpTo(beliefs, this.player.step, (belief) => belief.step);
    if (version < 0) return h("div");
    const final = version === beliefs.length - 1;
    return h(
      "div",
      { class: final ? "bp-belief" : "bp-belief bp-provisional" },
      grid({ label: beliefLabel, axes: table.axes, cells: beliefs[version].cells, role: "belief" }),
      h("p", { class: "bp-caption" }, final ? "Final belief" : "Belief so far"),
    );
  }
}

export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
