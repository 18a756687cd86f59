// The body of the inspector for a Gaussian node: a variable's evidence, or a factor in any form.

import { div } from "../dom.js";
import { field } from "../typing/fields.js";
import { mirrored } from "../typing/form.js";
import { button, caption, labelled, segments } from "../widgets/controls.js";
import { shapeOf } from "./drawer.js";

/** @type {[string, string, string][]} */
const FORMS = [
  ["canonical", "Canonical", "Precision and information"],
  ["standard", "Standard", "Mean and covariance"],
  ["conditional", "Conditional", "One variable as a linear function of the others, with noise"],
];

/**
 * What the inspector shows under its header.
 * @param {import("./inspector.js").Inspector} inspector
 * @param {import("bpviz").GaussianVariablePanel | import("bpviz").GaussianFactorPanel} node
 * @returns {import("../dom.js").Child[]}
 */
export function gaussianBody(inspector, node) {
  const { id, workspace } = inspector;
  if (node.type === "gaussian-variable") {
    const { observed, marginal } = node;
    const variable = inspector.name;
    const observe = workspace.drafts.single(id, (state) => ({ op: "observe", variable, state }));
    const value = field("Observed value", observed ?? "", observe, { placeholder: "not observed" });
    return [labelled("Observed value", value), marginal && caption(`Marginal: ${marginal}`)];
  }
  const [{ form }, { name, scope, forms, priors }] = [inspector, node];
  if (!scope.length) return [caption("Connect it to a variable.")];
  const choice = segments("Form", FORMS, form, (chosen) => {
    inspector.form = chosen;
    inspector.draw();
  });
  const child =
    form === "conditional" &&
    scope.length > 1 &&
    segments(
      "Child",
      scope.toSorted().map((variable) => [variable, variable]),
      scope[scope.length - 1],
      (variable) => inspector.edit({ op: "make_child", factor: inspector.name, variable }),
    );
  const { meaning, caveat, parts } = forms[form];
  const tables = Object.entries(parts).map(([part, table]) => {
    const cells = workspace.drafts.table(id, `${part} ${shapeOf(table)}`, (text) => {
      return { op: "enter", node: id, form, part, text };
    });
    if (table.axes.length === 2) cells.nameOf = mirrored(scope.length);
    return inspector.table(`${part} of ${name}`, table, cells);
  });
  return [
    div("bp-row bp-drawer-tools bp-wrapping", choice, child && "of", child),
    caption(caveat ? `${meaning}. ${caveat}` : meaning),
    div("bp-drawer-body bp-packed", ...tables),
    child &&
      priors.length > 0 &&
      div(
        "bp-row bp-drawer-tools",
        `The prior ${priors[0]} is multiplied in too.`,
        button("Delete it", () => inspector.edit({ op: "delete", node: `factor:${priors[0]}` })),
      ),
  ];
}
