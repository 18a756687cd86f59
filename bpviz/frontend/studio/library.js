// The menu of models: examples, fresh starts, and the user's own.

import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { menuItem, openPopover } from "../widgets/popovers.js";
import { randomSeed } from "./workspace.js";
import { yourModels } from "./your-models.js";

/** @import {Workspace} from "./workspace.js" */

const SHAPES = /** @type {const} */ ([
  ["blank", "Blank canvas"],
  ["chain", "Chain"],
  ["star", "Star"],
  ["random", "Random tree"],
]);
const CHAINS = /** @type {const} */ ([
  ["hmm", "Hidden Markov model"],
  ["free", "Chain over a sentence"],
]);

/**
 * @param {Element} anchor
 * @param {Workspace} workspace
 * @param {import("bpviz").AppSettings["examples"]} examples
 */
export function openLibrary(anchor, workspace, examples) {
  const heading = (/** @type {string} */ text) => h("p", { class: "bp-kicker" }, text);
  const size = h("input", { class: "bp-field", type: "number", min: 1, max: 2500, value: 5 });
  const starts = SHAPES.map(([shape, label]) =>
    menuItem({
      label,
      choose: () =>
        workspace.perform({
          op: "open_tree",
          shape,
          size: size.valueAsNumber || 5,
          seed: randomSeed(),
        }),
    }),
  );
  const chains = CHAINS.map(([kind, label]) =>
    menuItem({ label, choose: () => workspace.perform({ op: "open_chain", kind }) }),
  );
  const gaussian = menuItem({
    label: "Gaussian, from a matrix",
    choose: () => workspace.perform({ op: "open_gaussian", size: size.valueAsNumber || 5 }),
  });
  const blank = menuItem({
    label: "Blank Gaussian canvas",
    choose: () => workspace.perform({ op: "open_gaussian", size: 0 }),
  });
  // What suits the page comes first.
  const isGaussian = workspace.catalogue.pages[workspace.view.page].gaussian;
  const inOrder = examples.toSorted(
    (a, b) => Number(a.gaussian !== isGaussian) - Number(b.gaussian !== isGaussian),
  );
  const built = inOrder.map(({ name, title, note }) =>
    menuItem({
      label: title,
      detail: note,
      choose: () => workspace.perform({ op: "open_example", name }),
    }),
  );
  const naming = workspace.drafts.single("model", (title) => ({ op: "set_title", title }));
  const title = field("Title", workspace.work?.title ?? "", naming);
  const library = h(
    "div",
    { class: "bp-library" },
    h("div", {}, heading("Examples"), ...built),
    h(
      "div",
      {},
      heading("This model"),
      title,
      heading("Start from"),
      ...(isGaussian ? [blank, gaussian] : starts),
      h("label", { class: "bp-caption" }, "with ", size, " variables"),
      ...(isGaussian ? [] : chains),
      heading("Your models"),
      yourModels(workspace),
    ),
  );
  openPopover(anchor, "Models", [library]);
}
