// The selected node, beside the graph: a factor's table, or a variable's states and evidence.

import { button } from "../controls.js";
import { h, lastUpTo } from "../dom.js";
import { grid } from "../player/grid.js";
import { Drawer } from "./drawer.js";
import { field } from "./fields.js";
import { gaussianBody } from "./gaussian-inspector.js";
import { randomSeed } from "./workspace.js";

/** @import {NodePanel} from "../types.js" */

const FILLS = [
  ["uniform", "Uniform", "All ones"],
  ["random", "Random", "Whole numbers from 1 to 9"],
  ["agree", "Agree", "Favour equal states"],
  ["disagree", "Disagree", "Favour different states"],
];

export class Inspector extends Drawer {
  /** The form that Gaussian factors are shown in. */
  form = "canonical";

  /** @param {import("./editor.js").Editor} editor */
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

  close() {
    this.editor.select(null);
  }

  /** @param {NodePanel | import("../types.js").GaussianPanel | null} node */
  content(node) {
    const { editor } = this;
    const link = editor.selectedLink;
    const closers = [
      button("Delete", () => editor.deleteSelection(), { icon: "trash", bare: true }),
      button("Close", () => this.close(), { icon: "close", bare: true }),
    ];
    const kind = h("span", { class: "bp-kicker" }, node?.kind ?? "edge");
    if (!node) {
      return (
        link && {
          header: [
            kind,
            h("span", { class: "bp-title" }, `${link.factor} – ${link.variable}`),
            ...closers,
          ],
          body: [],
        }
      );
    }
    const graph = editor.stage.data;
    const name = field(
      "Name",
      node.name,
      (text) => editor.rename(editor.selected ?? node.id, text),
      { class: "bp-field bp-title" },
    );
    const root = button("Root", () => this.edit({ op: "set_root", node: editor.selected }), {
      icon: "root",
      "aria-pressed": Boolean(graph?.roots.some((number) => graph.nodes[number].id === node.id)),
      hint: "Send the first pass towards this node (R)",
    });
    const header = [kind, name, root, ...closers];
    if ("gaussian" in node) return { header, body: gaussianBody(this, node) };
    const [tools, main] =
      node.kind === "factor"
        ? [this.#fills(node), this.#table(node)]
        : [this.#evidence(node), this.#states(node)];
    const columns = h("div", { class: "bp-drawer-body" }, main, this.#belief(node));
    return {
      header,
      body: [tools, columns, node.soft && this.#table(node)],
    };
  }

  /** The selection follows a rename at once, before the panel does. */
  get name() {
    return this.editor.selected?.replace(/^\w+:/, "");
  }

  /** @param {NodePanel} node */
  #table({ name, table }) {
    return this.table(name, table, () => ({ op: "enter", node: this.editor.selected }));
  }

  /** @param {NodePanel} node */
  #fills({ table }) {
    const fills = FILLS.slice(0, table.axes.length > 1 ? 4 : 2).map(([pattern, label, hint]) =>
      button(
        label,
        () => this.edit({ op: "fill", factor: this.name, pattern, seed: randomSeed() }),
        { hint },
      ),
    );
    return h("div", { class: "bp-drawer-tools" }, "Fill", ...fills);
  }

  /** @param {NodePanel} node */
  #states({ table, observed }) {
    const { states } = table.axes[0];
    /** @type {(op: string, details?: object) => Promise<void>} */
    const edit = (op, details) => this.edit({ op, variable: this.name, ...details });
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
    return h("ul", { class: "bp-states" }, ...rows);
  }

  /** @param {NodePanel} node */
  #evidence({ soft }) {
    const toggle = () =>
      this.edit({
        variable: this.name,
        ...(soft ? { op: "observe", state: null } : { op: "soften" }),
      });
    return h(
      "div",
      { class: "bp-drawer-tools" },
      button("Add state", () => this.edit({ op: "add_state", variable: this.name }), {
        icon: "plus",
      }),
      button("Soft evidence", toggle, { "aria-pressed": soft, hint: "Give each state a weight" }),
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
