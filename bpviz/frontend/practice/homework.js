// The sheet that a whole solution is copied into.

import { div, h } from "../dom.js";
import { plain, rich } from "../player/markup.js";
import { drawBlock } from "../player/panel.js";
import { button, kicker } from "../widgets/controls.js";
import { blanksInLine, draftOf } from "./blanks.js";
import { statusMark } from "./signposts.js";

/** @import {Row, MarkedExercise} from "bpviz" */
/** @import {PracticePage} from "./page.js" */

/** @type {(page: PracticePage, marked: MarkedExercise) => HTMLElement[]} */
export function homeworkSheet(page, { rows = [], signposts }) {
  return rows.flatMap((row, place) => {
    const heading = row.part !== rows[place - 1]?.part && kicker(row.part);
    return [heading || [], line(page, row, signposts[place].status)].flat();
  });
}

/** @type {(page: PracticePage, row: Row, status: string) => HTMLElement} */
function line({ session, player }, row, status) {
  const { key, table, blocks, shown } = row;
  const toggle = () =>
    session.act((progress) => {
      progress.shown = shown ? progress.shown.filter((k) => k !== key) : [...progress.shown, key];
    });
  // A mark is out of date once its numbers have been changed.
  const edited = () =>
    draftOf(session, row).some(
      (text, cell) => text !== (session.progress.tries[key]?.at(-1)?.[cell] ?? ""),
    );
  const said = blocks.map((block) => drawBlock(block, player));
  const element = h(
    "div",
    { class: "bp-answer", role: "group", "aria-label": plain(table.label), "data-key": key },
    statusMark(status),
    h("span", { class: "bp-symbol" }, ...rich(table.label)),
    blanksInLine(session, row),
    button("Working", toggle, {
      "aria-expanded": shown,
      "data-key": key,
      title: "Show the answer, worked from your own numbers",
    }),
    said.length > 0 && div("bp-said", ...said),
  );
  element.oninput = () => element.classList.toggle("bp-edited", edited());
  element.classList.toggle("bp-edited", edited());
  return element;
}
