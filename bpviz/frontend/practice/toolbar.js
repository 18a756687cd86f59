// The bar above an exercise: which model, which activity, and its link.

import { button, icon, segments } from "../widgets/controls.js";
import { h } from "../dom.js";
import { menuItem, openPopover, showLink } from "../widgets/popovers.js";
import { turnPage } from "../scenes/requests.js";

/** @import {PracticePage} from "./page.js" */
/** @import {OpenedExercise} from "bpviz" */
/** @typedef {{currentTarget: HTMLElement}} FromControl */

export const LINK = "#exercise&";
export const GENERATED = { example: "", code: "" };

const LEVELS = /** @type {const} */ ([
  ["easy", "Easy", "Three variables of two states"],
  ["medium", "Medium", "Four variables of two states"],
  ["hard", "Hard", "Three states; in a tree, evidence and a three-way factor"],
]);

/** @type {(page: PracticePage, opened: OpenedExercise) => HTMLElement} */
export function toolbar(page, opened) {
  const { session, app } = page;
  const { setup, form, hasTrellis } = opened;
  /** @type {(label: string, field: "activity" | "form" | "mode" | "alpha", options: [string, string, string?][]) => HTMLElement} */
  const choice = (label, field, options) =>
    segments(label, options, field === "form" ? form : (setup[field] ?? ""), (value) =>
      session.open({ [field]: value }),
    );
  const forms = choice("Form", "form", [
    ["graph", "Graph"],
    [
      "trellis",
      "Trellis",
      hasTrellis ? "α and β, column by column" : "For chains, as the node or as homework",
    ],
  ]);
  forms.lastElementChild?.toggleAttribute("disabled", !hasTrellis);
  const letter = setup.mode === "max" ? "δ" : "α";
  const library = h(
    "button",
    {
      type: "button",
      class: "bp-button bp-model",
      title: "Generated exercises, examples and your own model",
      "aria-haspopup": "dialog",
      onclick: (/** @type {FromControl} */ event) => openSources(event.currentTarget, page, opened),
    },
    h("span", { class: "bp-unseen" }, "Exercises: "),
    h("span", {}, opened.title),
    icon("down"),
  );
  function toStudio() {
    turnPage(app, opened.view.page);
    if (!session.own) app.workspace.perform({ op: "open_text", text: opened.model });
    app.workspace.look(opened.view);
  }
  return h(
    "div",
    { class: "bp-toolbar" },
    library,
    choice("Activity", "activity", [
      ["scheduler", "Be the scheduler"],
      ["node", "Be the node"],
      ["homework", "Check my homework"],
    ]),
    choice("Mode", "mode", [
      ["sum", "Sum"],
      ["max", "Max"],
    ]),
    forms,
    form === "trellis" &&
      choice("Convention", "alpha", [
        ["lecture", `${letter} without ψ`, "As in the lecture"],
        ["textbook", "with ψ", "As in most textbooks"],
      ]),
    h(
      "div",
      { class: "bp-row bp-actions" },
      button("Start again", () => page.startAgain(), { disabled: !session.turn?.signposts.length }),
      button("Share", (event) => share(/** @type {Element} */ (event.currentTarget), opened), {
        disabled: !opened.link,
      }),
      button("Open in the studio", toStudio, {
        hint: "Open this model in the studio, where every answer shows",
      }),
    ),
  );
}

/** @type {(anchor: Element, page: PracticePage, opened: OpenedExercise) => void} */
function openSources(anchor, { session, app }, opened) {
  const seed = h("input", {
    class: "bp-field",
    value: opened.setup.seed,
    maxlength: opened.longestSeed,
  });
  const generate = (/** @type {OpenedExercise["setup"]["level"]} */ level) =>
    session.open({ ...GENERATED, level, seed: seed.value }, false);
  const levels = LEVELS.map(([level, label, detail]) =>
    menuItem({ label, detail, choose: () => generate(level) }),
  );
  seed.onkeydown = ({ key }) =>
    void (
      key === "Enter" && levels[LEVELS.findIndex(([level]) => level === opened.setup.level)].click()
    );
  const examples = app.settings.examples
    .filter(({ name }) => opened.examples.includes(name))
    .map(({ name, title }) =>
      menuItem({ label: title, choose: () => session.open({ example: name, code: "" }, false) }),
    );
  const own = menuItem({
    label: "My model",
    detail: app.workspace.discreteWork?.title,
    choose: () => session.open(GENERATED, true),
  });
  const heading = (/** @type {string} */ words) => h("p", { class: "bp-kicker" }, words);
  const made = [
    heading("Generated"),
    ...levels,
    h("label", { class: "bp-caption" }, "Seed ", seed),
  ];
  openPopover(anchor, "Exercises", [
    h(
      "div",
      { class: "bp-library bp-sources" },
      h("div", {}, ...made, heading("From the studio"), own),
      h("div", {}, heading("Examples"), ...examples),
    ),
  ]);
}

/** @type {(anchor: Element, opened: OpenedExercise) => void} */
function share(anchor, { link }) {
  const said = "This link opens this exercise, without your answers.";
  showLink(anchor, "Exercise link", location.origin + location.pathname + LINK + link, said);
}
