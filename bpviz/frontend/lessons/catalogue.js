// The list of lessons.

import { div, h } from "../dom.js";
import { button, kicker, outlinedButton } from "../widgets/controls.js";
import { addressOf } from "./address.js";
import { forgetProgress, progressIn } from "./progress.js";

/** @import {LessonList, LessonEntry} from "bpviz" */

/**
 * The page that lists the lessons, with the user's progress in each.
 * @param {LessonList} lessons
 * @param {string} problem Why the lesson that was asked for is not on show.
 * @returns {HTMLElement}
 */
export function catalogue(lessons, problem) {
  const { own, builtIn, mistakes } = lessons;
  const started = [...own, ...builtIn].filter(({ name }) => progressIn(name).at);
  const forGood = outlinedButton("Forget it for good", () => {
    for (const { name } of started) forgetProgress(name);
    element.replaceWith(catalogue(lessons, ""));
  });
  const reset = button("Forget my progress", () => (reset.replaceWith(forGood), forGood.focus()));
  const element = div(
    "bp-catalogue",
    h(
      "header",
      {},
      h("h1", {}, "Lessons"),
      h("p", {}, "Read a little, predict what will happen, then watch it happen."),
      started.length > 0 && reset,
    ),
    problem && h("p", { class: "bp-text bp-error", role: "alert" }, problem),
    mistakes.length > 0 &&
      h(
        "section",
        { class: "bp-mistakes", "aria-label": "Mistakes in the course" },
        kicker("These files are left out until they are mended"),
        h("ul", {}, ...mistakes.map((mistake) => h("li", {}, mistake))),
      ),
    ...(own.length ? [h("h2", {}, "Your course"), cards(own), h("h2", {}, "Built in")] : []),
    cards(builtIn),
  );
  return element;
}

/** @param {LessonEntry[]} entries */
function cards(entries) {
  return h("ol", {}, ...entries.map((entry, place) => h("li", {}, card(entry, place + 1))));
}

/** @type {(entry: LessonEntry, number: number) => HTMLElement} */
function card({ name, title, summary, scenes }, number) {
  const { at = "", done } = progressIn(name);
  const marks = scenes.filter((id) => Object.hasOwn(done, id)).map((id) => done[id]);
  const finished = marks.length === scenes.length;
  const [right, made] = [marks.filter(Boolean), marks.filter((mark) => mark !== null)];
  const total = `${scenes.length} scene${scenes.length === 1 ? "" : "s"}`;
  const reach = finished ? "✓ Done" : at ? `${marks.length} of ${total}` : total;
  const score = made.length ? ` · ${right.length} of ${made.length} right` : "";
  const scene = !finished && scenes.includes(at) ? at : undefined;
  return h(
    "a",
    {
      href: addressOf({ lesson: name, scene }),
      class: finished ? "bp-column bp-finished" : "bp-column",
    },
    h("strong", {}, h("span", {}, String(number)), " ", title),
    h("p", {}, summary),
    h("small", { style: `--share: ${marks.length / scenes.length}` }, reach + score),
  );
}
