// The controls that a scene describes for itself.

import { button, segments } from "../controls.js";
import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { checkedSettingForm, refusedByScene } from "../typing/settings.js";
import { chooseFile } from "./requests.js";
import { slider } from "./slider.js";
import { randomSeed } from "./workspace.js";

/**
 * @typedef {import("../types.js").Control & {placeholder?: string, refused?: string}
 *   | import("./slider.js").Slider
 *   | {kind: "column", label: string, controls: SceneControl[]}
 *   | {kind: "refusal", label: string}} SceneControl
 */

const OUTLINED = { class: "bp-button bp-outlined" };

/**
 * @param {import("./app.js").App} app
 * @param {SceneControl} control
 * @returns {HTMLElement}
 */
export function sceneControl(app, control) {
  const { workspace } = app;
  if (control.kind === "slider") return slider(workspace, control);
  if (control.kind === "refusal")
    return h("p", { class: "bp-unseen", role: "alert" }, control.label);
  if (control.kind === "column")
    return h(
      "div",
      { class: "bp-control-column", role: "group", "aria-label": control.label },
      h("p", { class: "bp-kicker" }, control.label),
      ...control.controls.map((inner) => sceneControl(app, inner)),
    );
  const { kind, label, options, otherwise, placeholder, then } = control;
  /** @type {any} */
  const value = workspace.view[control.field];
  const set = (/** @type {unknown} */ to) => workspace.look({ ...then, [control.field]: to });
  switch (kind) {
    case "segments":
      return segments(label, options, value, set);
    case "select": {
      const onchange = (/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
        set(options[event.currentTarget.selectedIndex][0]);
      const chosen = Math.max(
        0,
        options.findIndex(([option]) => option === value),
      );
      const list = options.map(([, text], place) =>
        h("option", { selected: place === chosen }, text),
      );
      return h(
        "label",
        { class: "bp-select" },
        `${label} `,
        h("select", { class: "bp-field", "aria-label": label, onchange }, ...list),
      );
    }
    case "toggles": {
      /** @type {string[]} */
      const on = value ?? otherwise;
      const flip = (/** @type {string} */ name) =>
        set(on.includes(name) ? on.filter((other) => other !== name) : [...on, name]);
      const switches = options.map(([name, text]) =>
        button(text, () => flip(name), { "aria-pressed": on.includes(name) }),
      );
      return h("div", { class: "bp-segments", role: "group", "aria-label": label }, ...switches);
    }
    case "text":
      return h(
        "label",
        { class: "bp-list" },
        h("span", {}, label),
        field(label, value || otherwise, checkedSettingForm(workspace, control.field, set), {
          placeholder,
          ...refusedByScene(control, set),
        }),
      );
    case "seed":
      return button(label, () => workspace.look({ ...then, seed: randomSeed() }), OUTLINED);
    case "clear":
      return button(label, () => set(""), OUTLINED);
    case "file":
      return button(label, () => chooseFile(app, control), OUTLINED);
    case "form":
      return button(label, () => app.form.toggle(), { ...OUTLINED, "aria-pressed": app.form.open });
  }
}
