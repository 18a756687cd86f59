// A number that can be dragged or typed. Whatever is typed goes to Python as text.

import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { refusedByScene, settingForm } from "../typing/settings.js";

/**
 * @typedef {object} Slider
 * @property {"slider"} kind
 * @property {string} label
 * @property {string} meaning
 * @property {string} field
 * @property {number} value
 * @property {string} text
 * @property {[low: number, high: number, step: number]} track
 * @property {string} [refused] Why the `text` could not be used, if it is not that of the `value`.
 * @property {number} [stop] The highest that the thumb may go.
 * @property {number} [place] Which item it is, if the field is a list.
 * @property {number[]} [values] What an empty list stands for.
 * @property {Record<string, any>} [then] Other changes to make to the view.
 */

/**
 * @param {import("../client/scene-client.js").SceneClient} workspace
 * @param {Slider} control
 */
export function slider(workspace, control) {
  const { label, meaning, place, values = [], stop = Infinity, then } = control;
  const [min, max, step] = control.track;
  // The view is ahead of the scene while a request is on its way.
  const current = () =>
    /** @type {Record<string, any>} */ ({ ...workspace.view, ...then })[control.field];

  /** @param {number | string} to */
  function set(to) {
    const listed = () => (current().length ? current() : values).with(place, to);
    workspace.look({ ...then, [control.field]: place === undefined ? to : listed() });
  }

  const asked = place === undefined ? current() : current()[place];
  const value = typeof asked === "number" ? asked : control.value;
  const range = h("input", {
    type: "range",
    class: "bp-scrubber bp-free",
    min,
    max,
    step,
    value,
    style: `--progress: ${Math.min(1, Math.max(0, (value - min) / (max - min)))}`,
    "aria-label": `${label}, ${meaning}`,
    "aria-valuetext": control.text,
    oninput: ({ currentTarget: input }) => {
      if (input.valueAsNumber > stop) input.value = stop;
      set(input.valueAsNumber);
    },
  });
  return h(
    "div",
    { class: "bp-slider", title: meaning },
    h("span", { class: "bp-symbol" }, label),
    range,
    field(`Value of ${label}`, control.text, settingForm(workspace, label, set), {
      ...refusedByScene(control, set),
      onfocus: (event) => event.currentTarget.select(),
    }),
  );
}
