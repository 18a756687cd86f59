// What floats over the canvas in the studio: the drawing tools, and the settings of the method.

import { button, segments, temperatureRange } from "../controls.js";
import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { SOLE } from "../typing/form.js";
import { checkedSettingForm } from "../typing/settings.js";

/** @import {Editor, Tool} from "./editor.js" */
/** @import {Workspace} from "./workspace.js" */

const HINTS = {
  select: "Double-click to add a variable. Drag one onto another to connect them.",
  variable: "Click to add a variable.",
  factor: "Click a variable to put a factor on it, or the canvas for a free factor.",
  connect: "Drag from one node to another, or click them in turn.",
  merge: "Click two variables, to make them one with a state for each pair.",
  order: "",
};

/**
 * @param {Workspace} workspace
 * @param {Editor | undefined} editor There is none where the model is shown as a picture.
 * @param {HTMLElement[]} own The controls that the scene describes for itself.
 */
export function canvasTools(workspace, editor, own) {
  const { view } = workspace;
  const { mode, method } = view.page === "gaussians" ? { mode: "sum", method: view.angle } : view;
  const settings = [
    ...own,
    ...(method === "loopy" ? loopyControls(workspace) : []),
    ...(editor && ["elimination", "junction"].includes(method) ? orderControls(editor) : []),
    ...(mode === "anneal" ? [temperatureControl(workspace)] : []),
  ];
  const hint = h("p", { class: "bp-hint" }, editor && HINTS[editor.tool]);
  return h(
    "div",
    { class: "bp-overlay" },
    h("div", { class: "bp-tools" }, ...(editor ? drawingTools(editor) : [])),
    settings.length ? h("div", { class: "bp-settings" }, ...settings) : hint,
  );
}

/** @param {Editor} editor */
function drawingTools(editor) {
  const tools = segments(
    "Tool",
    /** @type {[Tool, string, string, import("../controls.js").IconName][]} */ ([
      ["select", "Select", "Select and move (S)", "select"],
      ["variable", "Variable", "Add variables (V)", "variable"],
      ["factor", "Factor", "Add factors (F)", "factor"],
      ["connect", "Connect", "Add edges (C)", "connect"],
      ["merge", "Merge", "Make two variables one (M)", "merge"],
    ]).filter(([tool]) => tool !== "merge" || !editor.workspace.work?.gaussian),
    editor.tool,
    (tool) => editor.use(/** @type {Tool} */ (tool)),
  );
  const arrange = h(
    "div",
    { class: "bp-segments" },
    button("Tidy", () => editor.workspace.perform({ op: "tidied" }), {
      icon: "tidy",
      hint: "Tidy the layout (T)",
    }),
    button("Fit", () => editor.stage.camera.fit(), {
      icon: "fit",
      hint: "Fit the graph in view (0)",
    }),
  );
  return [tools, arrange];
}

/** @param {Editor} editor */
function orderControls(editor) {
  const { workspace } = editor;
  /** @param {string} choice */
  function choose(choice) {
    editor.use(choice === "hand" ? "order" : "select");
    workspace.look({ order: [], ...(choice !== "hand" && { heuristic: choice }) }, 0);
  }
  const byHand = editor.tool === "order" || workspace.view.order.length > 0;
  const orders = segments(
    "Order",
    [
      ["min-fill", "Min-fill", "Next, the variable that adds the fewest edges"],
      ["min-degree", "Min-degree", "Next, the variable with the fewest neighbours"],
      ["hand", "Click an order", "Click the variables, in the order to eliminate them"],
    ],
    byHand ? "hand" : workspace.view.heuristic,
    choose,
  );
  const keep = () => workspace.look({ rival: editor.stage.player.scene?.order ?? [] }, 0);
  return [
    orders,
    ...(workspace.view.page === "studio" && workspace.view.method === "elimination"
      ? [button("Keep to compare", keep, { class: "bp-button bp-outlined" })]
      : []),
  ];
}

/** @param {Workspace} workspace */
function loopyControls(workspace) {
  const { sweep, damping } = workspace.view;
  const schedules = segments(
    "Schedule",
    [
      ["parallel", "Parallel", "Every factor at once"],
      ["sequential", "Sequential", "One factor after another"],
      ["residual", "Residual", "The message that would change most goes first"],
    ],
    sweep,
    (choice) => workspace.look({ sweep: choice }),
  );
  const oninput = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
    workspace.look({ damping: event.currentTarget.valueAsNumber });
  const range = {
    type: "range",
    class: "bp-scrubber bp-free",
    min: 0,
    max: 0.95,
    step: 0.05,
    value: damping,
  };
  const slider = h("input", {
    ...range,
    style: `--progress: ${damping / 0.95}`,
    "aria-label": "Damping",
    oninput,
  });
  return [
    schedules,
    h("div", { class: "bp-temperature" }, "Damping", slider, h("strong", {}, damping.toFixed(2))),
  ];
}

/** @param {Workspace} workspace */
function temperatureControl(workspace) {
  const { temperature } = workspace.view;
  const set = (/** @type {number} */ to) => workspace.look({ temperature: to });
  const form = checkedSettingForm(workspace, "temperature", set);
  return temperatureRange(
    temperature,
    (cooled) => {
      form.discard(SOLE);
      set(cooled);
    },
    [h("strong", {}, "T ="), field("T", String(temperature), form)],
    "bp-scrubber bp-free",
  );
}
