// The bar under an exercise: how far it has come, and what to do next.

import { button } from "../widgets/controls.js";
import { h } from "../dom.js";
import { signpostStrip } from "./signposts.js";
import { GENERATED } from "./toolbar.js";

/** @import {PracticePage} from "./page.js" */
/** @import {MarkedExercise} from "bpviz" */

const PRIMARY = { class: "bp-button bp-primary" };
const OUTLINED = { class: "bp-button bp-outlined" };

/** @type {(page: PracticePage, turn: MarkedExercise) => HTMLElement} */
export function footer(page, turn) {
  const { session } = page;
  const { blanks, rows, hints, next, done, signposts } = turn;
  const scheduling = session.setup.activity === "scheduler" && signposts.length > 0;
  const sent = signposts.filter(({ status }) => status === "right" || status === "helped");
  const hint = () =>
    session.act((progress, { at }) => (progress.hints[at] = (progress.hints[at] ?? 0) + 1));
  const reveal = () => session.act((progress, { at, blanks }) => blanks && progress.shown.push(at));
  const seed = session.opened?.nextSeed;
  const onward = done && scheduling;
  return h(
    "div",
    { class: "bp-transport bp-footer" },
    scheduling
      ? h("progress", { value: sent.length, max: signposts.length, "aria-label": "Sent" })
      : signpostStrip(turn, page.current, (signpost) => page.choose(signpost)),
    h("output", { "aria-live": "off" }, turn.tally),
    h(
      "div",
      { class: "bp-row" },
      hints !== undefined &&
        !done &&
        button("Hint", hint, { ...OUTLINED, disabled: !hints, hint: "?" }),
      blanks && button("Show answer", reveal, OUTLINED),
      done &&
        button(
          "Another exercise",
          () => session.open({ ...GENERATED, seed }, false),
          onward || rows ? OUTLINED : PRIMARY,
        ),
      onward && button("Be the node next", () => session.open({ activity: "node" }), PRIMARY),
      (blanks || rows) && button("Check", () => page.submit(), { ...PRIMARY, hint: "Enter" }),
      next && button("Next", () => page.submit(), { ...PRIMARY, hint: "Enter" }),
    ),
  );
}
