// A form above the explanation, drawn from one of the scene's panels.

import { flashingChanges, h, patch } from "../dom.js";
import { tableEditor } from "../typing/fields.js";

/** @import {Detail, Table} from "bpviz" */

export class Drawer {
  element = h("section", { hidden: true });
  /** @type {Map<string, number>} The page that each long table is open at. */
  #pages = new Map();
  /** @type {unknown} */
  #showing = null;
  /** @type {Detail | null} The last panel of what is showing, which stands in while the next is on its way. */
  #panel = null;

  /**
   * @param {string} label
   * @param {import("../studio/workspace.js").Workspace} workspace
   * @param {import("../player/player.js").Player} player
   */
  constructor(label, workspace, player) {
    this.label = label;
    this.workspace = workspace;
    this.player = player;
    player.side.prepend(this.element);
  }

  /**
   * The key of the panel to show, or null.
   * @returns {string | null}
   */
  get key() {
    return null;
  }

  /**
   * What the panel is about. That outlasts its key when a node is renamed.
   * @returns {unknown}
   */
  get subject() {
    return this.key;
  }

  /**
   * What to show for that panel, or for null.
   * @param {Detail | null} _panel
   * @returns {{header: import("../dom.js").Child[], body: import("../dom.js").Child[]} | null}
   */
  content(_panel) {
    return null;
  }

  close() {}

  draw() {
    const { key, subject, element } = this;
    const same = subject === this.#showing;
    const fetched = key && this.player.panels?.get(key);
    if (key && fetched === null && !this.workspace.busy) return this.close();
    const panel = fetched || (key && same && this.#panel) || null;
    // A field must not be left showing one thing while its edits go to another.
    element.inert = Boolean(key && !panel);
    if (key && !panel) return;
    if (!same) this.#pages = new Map();
    const content = this.content(panel);
    const top = content && h("div", { class: "bp-drawer-top" }, h("header", {}, ...content.header));
    const attributes = {
      class: "bp-drawer",
      role: "region",
      "aria-label": this.label,
      hidden: !content,
    };
    const redraw = () => patch(element, h("section", attributes, top, ...(content?.body ?? [])));
    if (same) flashingChanges(element, redraw, ".bp-field.bp-number");
    else redraw();
    if (!same) element.scrollTop = 0;
    [this.#showing, this.#panel] = [subject, panel];
  }

  /** @param {import("../types.js").Operation} operation */
  edit(operation) {
    return this.workspace.perform(operation);
  }

  /**
   * A table's editor.
   * @param {string} name
   * @param {Table} table
   * @param {import("../typing/form.js").Form} form
   */
  table(name, table, form) {
    return tableEditor(name, table, form, {
      page: this.#pages.get(form.part + name) ?? 0,
      turn: (page) => {
        this.#pages.set(form.part + name, page);
        this.draw();
      },
    });
  }
}

/**
 * A draft is for the cells of a table of this shape.
 * @param {Table} table
 */
export const shapeOf = ({ axes }) => axes.map(({ states }) => states.length).join("×");

/** A drawer that a button opens and closes. */
export class ToggledDrawer extends Drawer {
  open = false;

  toggle() {
    this.open = !this.open;
    this.workspace.dispatchEvent(new Event("change"));
  }

  close() {
    if (this.open) this.toggle();
  }
}
