// What floats over the canvas in the studio: the drawing tools and the temperature.

import { button, segments } from "../controls.js";
import { h } from "../dom.js";
import { field } from "./fields.js";

/** @import {Editor, Tool} from "./editor.js" */
/** @import {Workspace} from "./workspace.js" */

const HINTS = {
  select: "Double-click to add a variable. Drag one onto another to connect them.",
  variable: "Click to add a variable.",
  factor: "Click a variable to put a factor on it, or the canvas for a free factor.",
  connect: "Drag from one node to another, or click them in turn.",
};

/** @param {Editor} editor */
export function canvasTools(editor) {
  const { workspace, stage } = editor;
  const tools = segments(
    "Tool",
    [
      ["select", "Select", "Select and move (S)", "select"],
      ["variable", "Variable", "Add variables (V)", "variable"],
      ["factor", "Factor", "Add factors (F)", "factor"],
      ["connect", "Connect", "Add edges (C)", "connect"],
    ],
    editor.tool,
    (tool) => editor.use(/** @type {Tool} */ (tool)),
  );
  const arrange = h(
    "div",
    { class: "bp-segments" },
    button("Tidy", () => workspace.perform({ op: "tidied" }), {
      icon: "tidy",
      hint: "Tidy the layout (T)",
    }),
    button("Fit", () => stage.camera.fit(), { icon: "fit", hint: "Fit the graph in view (0)" }),
  );
  return h(
    "div",
    { class: "bp-overlay" },
    h("div", { class: "bp-tools" }, tools, arrange),
    workspace.view.mode === "anneal"
      ? temperatureControl(workspace)
      : h("p", { class: "bp-hint" }, HINTS[editor.tool]),
  );
}

/** @param {Workspace} workspace */
function temperatureControl(workspace) {
  const { temperature } = workspace.view;
  /** @param {string} text */
  function type(text) {
    const typed = Number(text.replace(",", ".") || NaN);
    const usable = typed >= 0 && typed <= 1e6;
    if (!usable)
      workspace.viewer.complain(
        `The temperature must be a number from 0 to 1,000,000, not "${text}".`,
      );
    workspace.look(usable ? { temperature: typed } : {});
  }
  const oninput = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
    workspace.look({ temperature: event.currentTarget.valueAsNumber });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.01,
    value: temperature,
    "aria-label": "Temperature",
    oninput,
  });
  return h(
    "div",
    { class: "bp-temperature" },
    "max",
    slider,
    "sum",
    h("strong", {}, "T ="),
    field("T", String(temperature), type),
  );
}
