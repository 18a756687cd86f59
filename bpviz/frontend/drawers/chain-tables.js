// A chain's states, symbols and tables, beside its trellis.

import { button } from "../widgets/controls.js";
import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { shapeOf, ToggledDrawer } from "./drawer.js";

export class ChainTables extends ToggledDrawer {
  #page = 0;

  get key() {
    return this.open ? `tables:${this.#page}` : null;
  }

  /** @param {import("bpviz").Detail | null} chain */
  content(chain) {
    if (chain?.type !== "chain") return null;
    const { drafts } = this.workspace;
    /** @type {(label: string, text: string | null, op: "set_chain_states" | "set_symbols") => HTMLElement | false} */
    const list = (label, text, op) =>
      text !== null &&
      h(
        "label",
        { class: "bp-list" },
        h("span", {}, label),
        field(
          label,
          text,
          drafts.single("chain", (text) => ({ op, text })),
        ),
      );
    /** @param {number} offset */
    const turn = (offset) => () => {
      this.#page += offset;
      this.draw();
    };
    const paged = chain.pages > 1;
    const header = [
      h("span", { class: "bp-title" }, chain.kind === "hmm" ? "HMM" : "Chain of free potentials"),
      paged &&
        button("Earlier tables", turn(-1), { icon: "previous", bare: true, disabled: !this.#page }),
      paged &&
        button("Later tables", turn(1), {
          icon: "next",
          bare: true,
          disabled: this.#page + 1 >= chain.pages,
        }),
      chain.normalisable &&
        button("Normalise rows", () => this.edit({ op: "normalise_rows" }), {
          class: "bp-button bp-outlined",
          hint: "They do not sum to 1. That is allowed, but then Z is no probability.",
        }),
      button(chain.hasStop ? "Remove stop" : "Add stop", () => this.edit({ op: "toggle_stop" })),
      button("Close", () => this.close(), { icon: "close", bare: true }),
    ];
    const tables = chain.tables.map(({ name, table, repeatable }) => {
      const node = `factor:${name}`;
      const cells = drafts.table(node, shapeOf(table), (text) =>
        chain.kind === "hmm"
          ? { op: "enter_shared", table: name, text }
          : { op: "enter", node, text },
      );
      const repeat =
        repeatable &&
        button("Use throughout", () => this.edit({ op: "use_throughout", factor: name }));
      return h(
        "div",
        {},
        h("div", { class: "bp-drawer-tools" }, h("strong", {}, name), repeat),
        this.table(name, table, cells),
      );
    });
    const lists = [
      list("States", chain.states, "set_chain_states"),
      list("Symbols", chain.symbols, "set_symbols"),
    ];
    return {
      header,
      body: [
        h("div", { class: "bp-row" }, ...lists),
        h("div", { class: "bp-drawer-body bp-packed" }, ...tables),
      ],
    };
  }
}
