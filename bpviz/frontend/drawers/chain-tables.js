// A chain's states, symbols and tables, beside its trellis.

import { div, h } from "../dom.js";
import { field } from "../typing/fields.js";
import { button, iconButton, labelled, outlinedButton } from "../widgets/controls.js";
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
    const list = (label, text, op) => {
      const form = drafts.single("chain", (text) => ({ op, text }));
      return text !== null && labelled(label, field(label, text, form));
    };
    /** @param {number} offset */
    const turn = (offset) => () => {
      this.#page += offset;
      this.draw();
    };
    const [paged, isLast] = [chain.pages > 1, this.#page + 1 >= chain.pages];
    const header = [
      h("span", { class: "bp-title" }, chain.kind === "hmm" ? "HMM" : "Chain of free potentials"),
      paged && iconButton("Earlier tables", "previous", turn(-1), { disabled: !this.#page }),
      paged && iconButton("Later tables", "next", turn(1), { disabled: isLast }),
      chain.normalisable &&
        outlinedButton("Normalise rows", () => this.edit({ op: "normalise_rows" }), {
          title: "They do not sum to 1. That is allowed, but then Z is no probability.",
        }),
      button(chain.hasStop ? "Remove stop" : "Add stop", () => this.edit({ op: "toggle_stop" })),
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
      const heading = div("bp-row bp-drawer-tools", h("strong", {}, name), repeat);
      return h("div", {}, heading, this.table(name, table, cells));
    });
    const lists = div(
      "bp-row",
      list("States", chain.states, "set_chain_states"),
      list("Symbols", chain.symbols, "set_symbols"),
    );
    return { header, body: [lists, div("bp-drawer-body bp-packed", ...tables)] };
  }
}
