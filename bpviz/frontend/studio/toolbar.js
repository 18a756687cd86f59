// The bar above the player: which model, how it is run and shown, and files.

import { button, icon } from "../widgets/controls.js";
import { h, patch } from "../dom.js";
import { handoutItems } from "../handout/downloads.js";
import { drawn } from "../scenes/controls.js";
import { openHelp } from "./help.js";
import { openLibrary } from "./library.js";
import { openMenu } from "../widgets/popovers.js";
import { backUp, openFiles, saveFile, share } from "./sharing.js";

/** @typedef {{currentTarget: HTMLElement}} FromControl */

export class Toolbar {
  element = h("div");

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.picker = h("input", {
      type: "file",
      multiple: true,
      hidden: true,
      "aria-label": "Model file",
    });
    this.picker.onchange = () => {
      if (this.picker.files) openFiles(app.workspace, this.picker.files, app.settings.largestFile);
      this.picker.value = "";
    };
  }

  draw() {
    const { app } = this;
    const { workspace } = app;
    /** @type {(act: (control: HTMLElement) => unknown) => (event: any) => unknown} */
    const under = (act) => (/** @type {FromControl} */ event) => act(event.currentTarget);
    const library = h(
      "button",
      {
        type: "button",
        class: "bp-button bp-model",
        title: "Examples, new models and your own",
        "aria-haspopup": "dialog",
        onclick: under((control) => openLibrary(control, workspace, app.settings.examples)),
      },
      h("span", { class: "bp-unseen" }, "Models: "),
      h("span", {}, workspace.work?.title ?? "Open a model"),
      icon("down"),
    );
    const files = [
      {
        label: "Open a model file…",
        detail: "JSON, BIF, XMLBIF, UAI (with its .evid) or libDAI",
        choose: () => this.picker.click(),
      },
      { label: "Save this model", choose: () => saveFile(workspace, ".json") },
      { label: "Save as UAI", choose: () => saveFile(workspace, ".uai") },
      { label: "Save as libDAI", choose: () => saveFile(workspace, ".fg") },
      {
        label: "Back up everything",
        detail: "Your models and your progress, in one file",
        choose: () => backUp(workspace),
      },
      {
        label: "Restore a backup…",
        detail: "Adds to what is here, and replaces nothing",
        choose: () => this.picker.click(),
      },
    ];
    const actions = h(
      "div",
      { class: "bp-row bp-actions" },
      button("Undo", () => app.travel("undo"), {
        icon: "undo",
        bare: true,
        disabled: !workspace.past.length && !workspace.tasks.length,
      }),
      button("Redo", () => app.travel("redo"), {
        icon: "redo",
        bare: true,
        disabled: !workspace.future.length,
      }),
      button(
        "Share",
        under((control) => share(control, workspace, app.player)),
      ),
      button(
        "File",
        under((control) => openMenu(control, [...files, ...handoutItems(app, control)])),
      ),
      button("Present", () => app.present(), {
        icon: "present",
        bare: true,
        hint: "Present full screen (P)",
      }),
      button("Help", under(openHelp), { icon: "help", bare: true }),
    );
    patch(
      this.element,
      h(
        "div",
        { class: "bp-toolbar" },
        library,
        ...workspace.declared.switches.flatMap((control) => drawn(app, control)),
        actions,
      ),
    );
  }
}
