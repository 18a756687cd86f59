// The menu of models: examples, fresh starts, and the user's own.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { shelf, unshelve } from "./autosave.js";
import { field } from "./fields.js";
import { menuItem, openPopover } from "./menu.js";
import { randomSeed } from "./workspace.js";

/** @import {Workspace} from "./workspace.js" */

const SHAPES = { blank: "Blank canvas", chain: "Chain", star: "Star", random: "Random tree" };
const CHAINS = { hmm: "Hidden Markov model", free: "Chain over a sentence" };

/**
 * @param {Element} anchor
 * @param {Workspace} workspace
 * @param {import("../types.js").Settings["examples"]} examples
 */
export function openLibrary(anchor, workspace, examples) {
  const heading = (/** @type {string} */ text) => h("p", { class: "bp-kicker" }, text);
  const size = h("input", { class: "bp-field", type: "number", min: 1, max: 2500, value: 5 });
  const starts = Object.entries(SHAPES).map(([shape, label]) =>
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
  const chains = Object.entries(CHAINS).map(([kind, label]) =>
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
  const isGaussian = workspace.view.page === "gaussians";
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
  const title = field("Title", workspace.work?.title ?? "", (text) =>
    workspace.perform({ op: "set_title", title: text }),
  );
  const own = shelf().map((work) => shelved(work, workspace));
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
      ...own,
      !own.length &&
        h("p", { class: "bp-caption" }, "Whatever you edit is kept here, in this browser."),
    ),
  );
  openPopover(anchor, "Models", [library]);
}

/**
 * @param {ReturnType<typeof shelf>[number]} work
 * @param {Workspace} workspace
 */
function shelved({ id, title, model, saved }, workspace) {
  const detail = new Date(saved).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const open = menuItem({
    label: title,
    detail,
    choose: () => workspace.perform({ op: "open_text", text: model }, id),
  });
  const forGood = button("Remove for good", () => {
    unshelve(id);
    row.remove();
  });
  const remove = button(`Remove ${title}`, () => remove.replaceWith(forGood), {
    icon: "trash",
    bare: true,
  });
  const row = h("div", { class: "bp-row" }, open, remove);
  return row;
}
