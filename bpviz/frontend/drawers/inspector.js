// The selected node, beside the graph: a factor's table, or a variable's states and evidence.

import { div, h, lastUpTo } from "../dom.js";
import { grid } from "../player/grid.js";
import { randomSeed } from "../random.js";
import { field } from "../typing/fields.js";
import { button, caption, iconButton } from "../widgets/controls.js";
import { Drawer, shapeOf } from "./drawer.js";
import { gaussianBody } from "./gaussian-inspector.js";

/** @import {Detail, FillEdit, NodePanel, Table} from "bpviz" */

const FILLS = /** @type {const} */ ([
  ["uniform", "Uniform", "All ones"],
  ["random", "Random", "Whole numbers from 1 to 9"],
  ["agree", "Agree", "Favour equal states"],
  ["disagree", "Disagree", "Favour different states"],
]);

export class Inspector extends Drawer {
  /** The form that Gaussian factors are shown in. */
  form = "canonical";

  /** @param {import("../editor/editor.js").Editor} editor */
  constructor(editor) {
    super("Inspector", editor.workspace, editor.stage.player);
    this.editor = editor;
    // Opened by keyboard, it takes the focus to what is most likely to be edited.
    editor.addEventListener("enter", () => {
      const first = this.element.querySelector(
        ".bp-number[data-cell], .bp-states button, .bp-list input",
      );
      if (first instanceof HTMLElement) first.focus();
    });
  }

  get key() {
    return this.editor.selected && `node:${this.editor.selected}`;
  }

  get subject() {
    return this.editor.selections;
  }

  close() {
    this.editor.select(null);
  }

  /** @param {Detail | null} node */
  content(node) {
    const { editor } = this;
    const link = editor.selectedLink;
    const remove = iconButton("Delete", "trash", () => editor.deleteSelection());
    if (node && !("id" in node)) return null;
    const kind = h("span", { class: "bp-kicker" }, node?.kind ?? "edge");
    if (!node) {
      const title = link && h("span", { class: "bp-title" }, `${link.factor} – ${link.variable}`);
      return title && { header: [kind, title, remove], body: [] };
    }
    const graph = editor.stage.data;
    const name = field("Name", node.name, editor.nameForm(this.id), { class: "bp-field bp-title" });
    const root = button("Root", () => this.edit({ op: "set_root", node: this.id }), {
      icon: "root",
      "aria-pressed": Boolean(graph?.roots.some((number) => graph.nodes[number].id === node.id)),
      title: "Send the first pass towards this node (R)",
    });
    const header = [kind, name, root, remove];
    if (node.type !== "node") return { header, body: gaussianBody(this, node) };
    const [tools, main] =
      node.kind === "factor"
        ? [this.#fills(node), this.#table(node)]
        : [this.#evidence(node), this.#states(node)];
    const columns = div("bp-drawer-body", main, this.#belief(node));
    return { header, body: [tools, columns, node.soft && this.#table(node)] };
  }

  /** The selection follows a rename at once, before the panel does. */
  get id() {
    return this.editor.selected ?? "";
  }

  get name() {
    return this.id.replace(/^\w+:/, "");
  }

  /** @param {NodePanel} node */
  #table({ name, table }) {
    const [node, { drafts }] = [this.id, this.workspace];
    const form = drafts.table(node, shapeOf(table), (text) => ({ op: "enter", node, text }));
    return this.table(name, table, form);
  }

  /** @param {NodePanel} node */
  #fills({ table }) {
    const fill = (/** @type {FillEdit["pattern"]} */ pattern) => {
      this.#discardCells(table);
      this.edit({ op: "fill", factor: this.name, pattern, seed: randomSeed() });
    };
    const fills = FILLS.slice(0, table.axes.length > 1 ? 4 : 2).map(([pattern, label, hint]) =>
      button(label, () => fill(pattern), { title: hint }),
    );
    return div("bp-row bp-drawer-tools", "Fill", ...fills);
  }

  /** @param {Table} table One that is about to be replaced whole. */
  #discardCells(table) {
    const shape = shapeOf(table);
    this.workspace.drafts.discard(({ owner, part }) => owner === this.id && part === shape);
  }

  /** @param {NodePanel} node */
  #states({ table, observed }) {
    const { states } = table.axes[0];
    const { workspace, name: variable } = this;
    const form = workspace.drafts.table(this.id, "states", (names) => ({
      op: "rename_states",
      variable,
      names,
    }));
    /** @type {(place: number) => string} What a state will be called once the queue is through. */
    const nameAt = (place) =>
      (!form.trouble(String(place)) && form.text(String(place))?.trim()) || states[place];
    const rows = states.map((state, place) => {
      const observe = () =>
        this.edit({ op: "observe", variable, state: state === observed ? null : nameAt(place) });
      const remove = async () => {
        if (await this.edit({ op: "remove_state", variable, state: nameAt(place) }))
          workspace.drafts.formOf(form)?.closeGap(place);
      };
      return h(
        "li",
        { class: "bp-row" },
        field(`State ${place + 1}`, state, form, { name: String(place) }),
        button("Observe", observe, {
          "aria-pressed": state === observed,
          "aria-label": `Observe ${state}`,
        }),
        iconButton(`Remove ${state}`, "minus", remove, { disabled: states.length < 2 }),
      );
    });
    return h("ul", { class: "bp-states" }, ...rows);
  }

  /** @param {NodePanel} node */
  #evidence({ soft, table }) {
    const variable = this.name;
    const toggle = () => {
      this.#discardCells(table);
      this.edit(soft ? { op: "observe", variable, state: null } : { op: "soften", variable });
    };
    return div(
      "bp-row bp-drawer-tools",
      button("Add state", () => this.edit({ op: "add_state", variable }), { icon: "plus" }),
      button("Soft evidence", toggle, { "aria-pressed": soft, title: "Give each state a weight" }),
    );
  }

  /** @param {NodePanel} node */
  #belief({ beliefs, beliefLabel, table }) {
    const version = lastUpTo(beliefs, this.player.step, ([step]) => step);
    if (version < 0) return h("div");
    const final = version === beliefs.length - 1;
    return div(
      final ? "bp-belief" : "bp-belief bp-provisional",
      grid({ label: beliefLabel, axes: table.axes, cells: beliefs[version][1], role: "belief" }),
      caption(final ? "Final belief" : "Belief so far"),
    );
  }
}
