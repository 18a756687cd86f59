// Numbers that can be dragged.

import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { refusedByScene, settingForm } from "../typing/settings.js";

/** @import {Attributes} from "../dom.js" */

/**
 * A range input, whose track is filled as far as its thumb.
 * @param {string} label
 * @param {{min: number, max: number, step: number, value: number} & Attributes} attributes
 * @param {(value: number, input: HTMLInputElement) => unknown} drag
 */
export function rangeInput(label, attributes, drag) {
  const { min, max, value, dir } = attributes;
  const share = Math.min(1, Math.max(0, (value - min) / (max - min)));
  return h("input", {
    type: "range",
    class: "bp-scrubber bp-free",
    style: `--progress: ${dir === "rtl" ? 1 - share : share}`,
    "aria-label": label,
    oninput: ({ currentTarget: input }) => drag(input.valueAsNumber, input),
    ...attributes,
  });
}

/**
 * A scene's slider, with a field to type in. Whatever is typed goes to Python as text.
 * @param {import("../client/scene-client.js").SceneClient} workspace
 * @param {import("bpviz").SliderControl} control
 */
export function slider(workspace, control) {
  const { label, meaning, place, values = [], stop = Infinity, then } = control;
  const [min, max, step] = control.track;
  // The view is ahead of the scene while a request is on its way.
  const current = () => ({ ...workspace.view, ...then })[control.field];

  /** @param {number | string} to */
  function set(to) {
    const listed = () => (current().length ? current() : values).with(place, to);
    workspace.look({ ...then, [control.field]: place === undefined ? to : listed() });
  }

  const asked = place === undefined ? current() : current()[place];
  const value = typeof asked === "number" ? asked : control.value;
  const track = { min, max, step, value, "aria-valuetext": control.text };
  const range = rangeInput(`${label}, ${meaning}`, track, (to, input) => {
    if (to > stop) input.valueAsNumber = stop;
    set(input.valueAsNumber);
  });
  const box = field(`Value of ${label}`, control.text, settingForm(workspace, label, set), {
    ...refusedByScene(control, set),
    onfocus: (event) => event.currentTarget.select(),
  });
  const symbol = h("span", { class: "bp-symbol" }, label);
  return h("div", { class: "bp-slider", title: meaning }, symbol, range, box);
}
