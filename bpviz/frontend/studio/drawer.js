// A form above the explanation, drawn from one of the scene's panels.

import { flashingChanges, h, patch } from "../dom.js";
import { tableEditor } from "./fields.js";

/** @import {Operation, Table} from "../types.js" */

export class Drawer {
  element = h("section", { hidden: true });
  /** @type {{message: string, place?: string} | null} */
  #problem = null;
  /** @type {Map<string, number>} The page that each long table is open at. */
  #pages = new Map();
  /** @type {string | null} */
  #showing = null;

  /**
   * @param {string} label
   * @param {import("./workspace.js").Workspace} workspace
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
   * What to show for that panel, or for null.
   * @param {any} _panel
   * @returns {{header: import("../dom.js").Child[], body: import("../dom.js").Child[]} | null}
   */
  content(_panel) {
    return null;
  }

  close() {}

  forgetProblem() {
    this.#problem = null;
  }

  draw() {
    const { key, element } = this;
    const [same, waiting] = [key === this.#showing, this.workspace.tasks.length > 0];
    // While edits are on their way, what was typed is newer than what the scene says.
    if (key && same && waiting) return;
    const panel = key && this.player.panels?.get(key);
    if (key && panel === null && !waiting) return this.close();
    // A field must not be left showing one thing while its edits go to another.
    element.inert = Boolean(key && !panel && !element.contains(document.activeElement));
    if (key && !panel) return;
    if (!same) [this.#problem, this.#pages] = [null, new Map()];
    const content = this.content(panel);
    const problem = h(
      "p",
      { class: "bp-text bp-error", role: "alert", hidden: !this.#problem },
      this.#problem?.message,
    );
    const top =
      content && h("div", { class: "bp-drawer-top" }, h("header", {}, ...content.header), problem);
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
    this.#showing = key;
  }

  /**
   * @param {Operation} operation
   * @param {string} [place] The cell that it was typed in.
   */
  async edit(operation, place) {
    const [subject, error] = [this.key, (await this.workspace.attempt(operation))?.error];
    if (error && subject !== this.key) return this.workspace.viewer.complain(error);
    // A bad cell stays named while the user types on, until that cell is entered again.
    if (error) this.#problem = { message: error, place };
    else if (!place || [undefined, place].includes(this.#problem?.place)) this.#problem = null;
    this.draw();
  }

  /**
   * @param {string} name
   * @param {Table} table
   * @param {() => Operation} target Says which table is meant; the cell and the text are added.
   */
  table(name, table, target) {
    return tableEditor(
      name,
      table,
      (cell, text) => this.edit({ ...target(), cell, text }, `${name}:${cell}`),
      {
        isBad: (cell) => this.#problem?.place === `${name}:${cell}`,
        page: this.#pages.get(name) ?? 0,
        turn: (page) => {
          this.#pages.set(name, page);
          this.draw();
        },
      },
    );
  }
}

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
