// A number that can be dragged or typed. Whatever is typed goes to Python as text.

import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { refusedByScene, settingForm } from "../typing/settings.js";

/**
 * @param {import("../client/scene-client.js").SceneClient} workspace
 * @param {import("bpviz").SliderControl} control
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
