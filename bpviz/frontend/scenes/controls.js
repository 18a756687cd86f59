// Draws the controls that a scene describes.

import { button, segments, temperatureRange } from "../widgets/controls.js";
import { h } from "../dom.js";
import { chooseFile } from "./requests.js";
import { randomSeed } from "../studio/workspace.js";
import { field } from "../typing/fields.js";
import { SOLE } from "../typing/form.js";
import { checkedSettingForm, refusedByScene } from "../typing/settings.js";
import { slider } from "./slider.js";

/** @import {ChoiceControl, Control, OrderControl, RangeControl} from "bpviz" */
/** @import {App} from "../studio/app.js" */

const OUTLINED = { class: "bp-button bp-outlined" };
const BY_HAND = "";

/**
 * Rows of controls, each in a bar of its own.
 * @type {(app: App, rows: Control[][]) => HTMLElement[]}
 */
export function controlBars(app, rows) {
  return rows
    .filter((row) => row.length)
    .map((row) => h("div", { class: "bp-page-tools" }, ...row.flatMap((c) => drawn(app, c))));
}

/**
 * A control's elements. It shows the view's own value, which is ahead of the scene's.
 * @type {(app: App, control: Control) => HTMLElement | HTMLElement[]}
 */
export function drawn(app, control) {
  const { workspace, player } = app;
  const { label, then } = control;
  const name = "field" in control ? control.field : "";
  const value = workspace.view[name];
  const set = (/** @type {unknown} */ to) => workspace.look({ ...then, [name]: to });
  const listed = (/** @type {HTMLElement} */ box) =>
    h("label", { class: "bp-list" }, h("span", {}, label), box);
  switch (control.kind) {
    case "segments":
    case "select":
    case "toggles":
      return choice(control, value, set);
    case "slider":
      return slider(workspace, control);
    case "range":
      return range(control, value, set);
    case "temperature": {
      const form = checkedSettingForm(workspace, name, set);
      const readout = [h("strong", {}, `${label} =`), field(label, String(value), form)];
      const drag = (/** @type {number} */ to) => (form.discard(SOLE), set(to));
      return temperatureRange(value, drag, readout, "bp-scrubber bp-free");
    }
    case "timeline": {
      const [now, last] = [control.temperatures[player.step], control.temperatures.length - 1];
      const readout = h("strong", {}, `${label} = ${now.toFixed(2)}`);
      return temperatureRange(now, (to) => player.seek(Math.round((1 - to) * last)), [readout]);
    }
    case "order":
      return order(app, control);
    case "text": {
      const options = { placeholder: control.placeholder || null, ...refusedByScene(control, set) };
      const form = checkedSettingForm(workspace, name, set);
      return listed(field(label, value || control.otherwise, form, options));
    }
    case "edit": {
      if (control.text === null) return h("span", { class: "bp-list bp-caption" }, label);
      const form = workspace.drafts.single("chain", (text) => ({ op: control.op, text }));
      return listed(field(label, control.text, form, { leavesOnEnter: true }));
    }
    case "seed":
      return button(label, () => set(randomSeed()), OUTLINED);
    case "clear":
      return button(label, () => set(""), OUTLINED);
    case "file":
      return button(label, () => chooseFile(app, control), OUTLINED);
    case "form": {
      const form = app.forms[control.form];
      return button(label, () => form.toggle(), { ...OUTLINED, "aria-pressed": form.open });
    }
    case "column":
      return h(
        "div",
        { class: "bp-control-column", role: "group", "aria-label": label },
        h("p", { class: "bp-kicker" }, label),
        ...control.controls.flatMap((inner) => drawn(app, inner)),
      );
    case "refusal":
      return h("p", { class: "bp-unseen", role: "alert" }, label);
  }
}

/**
 * A value that is not on offer, as annealing is not on a trellis, shows as the first that is.
 * @type {(control: ChoiceControl, value: any, set: (to: unknown) => void) => HTMLElement}
 */
function choice({ kind, label, options, otherwise }, value, set) {
  if (kind === "toggles") {
    /** @type {string[]} */
    const on = value ?? otherwise;
    const flip = (/** @type {string} */ name) =>
      set(on.includes(name) ? on.filter((other) => other !== name) : [...on, name]);
    const switches = options.map(([name, text]) =>
      button(text, () => flip(name), { "aria-pressed": on.includes(name) }),
    );
    return h("div", { class: "bp-segments", role: "group", "aria-label": label }, ...switches);
  }
  const [chosen] = options.find(([option]) => option === value) ?? options[0];
  if (kind === "segments") return segments(label, options, chosen, set);
  const onchange = (/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
    set(options[event.currentTarget.selectedIndex][0]);
  const list = options.map(([option, text]) => h("option", { selected: option === chosen }, text));
  return h(
    "label",
    { class: "bp-select" },
    `${label} `,
    h("select", { class: "bp-field", "aria-label": label, onchange }, ...list),
  );
}

/** @type {(control: RangeControl, value: number, set: (to: number) => void) => HTMLElement} */
function range({ label, most }, value, set) {
  const input = h("input", {
    ...{ type: "range", min: 0, max: most, step: 0.05, value },
    class: "bp-scrubber bp-free",
    style: `--progress: ${value / most}`,
    "aria-label": label,
    oninput: (event) => set(event.currentTarget.valueAsNumber),
  });
  return h("div", { class: "bp-temperature" }, label, input, h("strong", {}, value.toFixed(2)));
}

/** @type {(app: App, control: OrderControl) => HTMLElement[]} */
function order({ drawing: editor, workspace, player }, { label, field, heuristic, keepIn }) {
  if (!editor) return [];
  /** @param {string} choice */
  const choose = (choice) => {
    editor.use(choice === BY_HAND ? "order" : "select");
    workspace.look({ [field]: [], ...(choice !== BY_HAND && { [heuristic.field]: choice }) }, 0);
  };
  const byHand = editor.tool === "order" || workspace.view[field].length > 0;
  const orders = segments(
    label,
    [
      ...heuristic.options,
      [BY_HAND, "Click an order", "Click the variables, in the order to eliminate them"],
    ],
    byHand ? BY_HAND : workspace.view[heuristic.field],
    choose,
  );
  if (!keepIn) return [orders];
  const keep = () => workspace.look({ [keepIn]: player.scene?.order ?? [] }, 0);
  return [orders, button("Keep to compare", keep, OUTLINED)];
}
