// Above the results: why some of what was typed is not in use, and what can be done about it.

import { button, segments } from "../widgets/controls.js";
import { h } from "../dom.js";

/** @import {Draft, Drafts} from "./drafts.js" */

const OUTLINED = { class: "bp-button bp-outlined" };

/**
 * @param {Drafts} drafts
 * @param {boolean} [showsModel] If the scene is not of the model, only its own fields matter.
 */
export function reasons(drafts, showsModel = true) {
  const refused = drafts.refused.filter((draft) => showsModel || drafts.formOf(draft));
  return h(
    "div",
    { class: "bp-reasons", role: "alert", hidden: !refused.length },
    ...refused.map((draft) => reason(drafts, draft)),
    refused.length > 0 &&
      h("p", { class: "bp-caption" }, "Meanwhile, the results are those of the last good model."),
  );
}

/** @type {(drafts: Drafts, draft: Draft) => HTMLElement} */
function reason(drafts, draft) {
  const { error, question, remedy, layouts = [] } = draft.refusal ?? {};
  const sentences = new Set([...Object.values(draft.faults), error]);
  const form = drafts.formOf(draft);
  const chosen = layouts.find(({ cells }) =>
    Object.entries(cells).every(([cell, text]) => form?.text(cell) === text),
  );
  const orders =
    form &&
    layouts.length > 1 &&
    segments(
      "Order",
      layouts.map(({ label }) => [label, label]),
      chosen?.label ?? "",
      (label) => {
        form.lay(layouts.find((layout) => layout.label === label)?.cells ?? {});
        drafts.announce();
      },
    );
  return h(
    "div",
    { class: question ? "bp-reason" : "bp-reason bp-bad" },
    h("div", {}, ...[...sentences].map((sentence) => sentence && h("p", {}, sentence))),
    orders,
    form && question && button("Use them", () => form.send(), OUTLINED),
    form && remedy && button(remedy.label, () => form.send(remedy.arguments), OUTLINED),
    button("Discard", () => drafts.discard((other) => other === draft), {
      ...OUTLINED,
      hint: "Go back to the last good values. Escape does that for one field.",
    }),
  );
}
