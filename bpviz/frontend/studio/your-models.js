// The list of the user's own models, in the menu of models.

import { div, h } from "../dom.js";
import { DAYS_IN_BIN } from "../keeping/saved-models.js";
import { caption, iconButton, outlinedButton } from "../widgets/controls.js";
import { menuItem } from "../widgets/popovers.js";

/** @import {Saved} from "../keeping/saved-models.js" */
/** @import {Workspace} from "./workspace.js" */

const WHERE_KEPT =
  "Models that you edit or bring in are kept in this browser until its site data is cleared. " +
  "Safari clears it after a week without a visit, so back up your work from File.";

/** @param {Workspace} workspace */
export function yourModels(workspace) {
  const { kept, removed } = workspace.saved;
  const nameOf = namesOf([...kept, ...removed]);
  const rows = (/** @type {Saved[]} */ works) =>
    works.map((work) => row(workspace, work, nameOf(work)));
  const bin = h("summary", {}, `Removed in the last ${DAYS_IN_BIN} days`);
  return h(
    "div",
    { role: "group", "aria-label": "Your models" },
    ...rows(kept),
    removed.length > 0 && h("details", {}, bin, ...rows(removed)),
    caption(WHERE_KEPT),
  );
}

/**
 * Models that share a title are numbered from the oldest.
 * @param {Saved[]} works
 */
function namesOf(works) {
  const inOrder = works.toSorted((a, b) => (a.created ?? a.saved) - (b.created ?? b.saved));
  return (/** @type {Saved} */ work) => {
    const number = inOrder.filter(({ title }) => title === work.title).indexOf(work) + 1;
    return number > 1 ? `${work.title} (${number})` : work.title;
  };
}

/**
 * A removed model's row stays as tall as it was, with no button where the bin was, so that the
 * second click of a double click does nothing.
 * @type {(workspace: Workspace, work: Saved, name: string) => HTMLElement}
 */
function row(workspace, { id, model, contents, saved, removed }, name) {
  const element = div("bp-row bp-saved");
  const when = new Date(saved).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const choose = () => workspace.perform({ op: "open_text", text: model }, { id });
  const open = menuItem(name, choose, [contents, when].filter(Boolean).join("\n"));
  const remove = iconButton(`Remove ${name}`, "trash", () => setRemoved(true));
  const restore = outlinedButton("Restore", () => setRemoved(false), {
    "aria-label": `Restore ${name}`,
  });
  const note = h("span", { class: "bp-caption" }, `${name} is removed.`);

  /** @param {boolean} isRemoved */
  function draw(isRemoved) {
    element.classList.toggle("bp-removed", isRemoved);
    element.replaceChildren(...(isRemoved ? [restore, note] : [open, remove]));
  }

  /** @param {boolean} isRemoved */
  function setRemoved(isRemoved) {
    workspace.setRemoved(id, isRemoved);
    element.style.minHeight = `${element.offsetHeight}px`;
    draw(isRemoved);
    (isRemoved ? restore : open).focus();
  }

  draw(Boolean(removed));
  return element;
}
