// The hand-outs in the app's File menu.

import { button, segments } from "../controls.js";
import { h, patch } from "../dom.js";
import { openPopover } from "../studio/menu.js";
import { download, fileStem } from "../studio/sharing.js";
import { asPng, asSvg, pictureOf } from "./picture.js";

/** @import {App} from "../studio/app.js" */

const WITH_MESSAGES = ["studio", "trellis", "compare", "gaussians"];
// The form keeps what was entered for as long as the page is open.
const form = { ending: ".tex", numbers: "same", students: "", seed: "0" };

/**
 * @param {App} app
 * @param {HTMLElement} anchor
 * @returns {import("../studio/menu.js").MenuItem[]}
 */
export function handoutItems(app, anchor) {
  const { workspace, player, notices } = app;
  const { page } = workspace.view;
  const stem = WITH_MESSAGES.includes(page) ? fileStem(workspace) : page;
  /** @type {(make: () => Promise<unknown>) => () => Promise<void>} */
  const saving = (make) => async () => {
    notices.stand("Preparing the file…");
    await make().catch((error) => notices.complain(error.message));
    app.draw();
  };
  /** @type {(ending: string, as: (picture: SVGSVGElement) => Blob | Promise<Blob>) => () => unknown} */
  const picture = (ending, as) =>
    saving(async () =>
      download(`${stem}-step-${player.step}${ending}`, await as(pictureOf(player))),
    );
  const ofMessages = [
    page !== "gaussians" && {
      label: "Worksheet and key…",
      detail: "LaTeX or Markdown, with a variant per student",
      choose: () => openWorksheetForm(app, anchor),
    },
    { label: "Trace as CSV", choose: saving(() => fetchHandout(app, { ending: ".csv" })) },
  ];
  return [
    {
      heading: "Hand-outs",
      label: "Player as a web page",
      detail: "One HTML file that works offline",
      choose: saving(() => fetchHandout(app, { ending: ".html" })),
    },
    ...(WITH_MESSAGES.includes(page) ? ofMessages.filter((item) => item !== false) : []),
    { label: "Picture as SVG", choose: picture(".svg", asSvg) },
    { label: "Picture as PNG", choose: picture(".png", asPng) },
  ];
}

/** @type {(app: App, what: object) => Promise<void>} */
async function fetchHandout({ workspace }, what) {
  const { name, content } = await workspace.request("handout", what);
  download(name, new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))]));
}

/** @type {(app: App, anchor: HTMLElement) => void} */
function openWorksheetForm(app, anchor) {
  const element = h("div");
  let [busy, problem] = [false, ""];

  /** @type {(label: string, field: "ending" | "numbers", options: Record<string, string>) => Node} */
  const choice = (label, field, options) =>
    segments(label, Object.entries(options), form[field], (value) => {
      [form[field], problem] = [value, ""];
      draw();
    });

  /** @type {(field: "students" | "seed") => (event: {currentTarget: HTMLInputElement}) => void} */
  const keep = (field) => (event) => (form[field] = event.currentTarget.value);

  async function save() {
    if (busy) return;
    [busy, problem] = [true, ""];
    draw();
    const { ending, students, seed } = form;
    const varied = form.numbers === "varied" && { students, seed };
    await fetchHandout(app, { ending, ...varied }).then(
      () => popover.remove(),
      (error) => (problem = error.message),
    );
    busy = false;
    draw();
  }

  function draw() {
    const hidden = form.numbers === "same";
    const product = app.workspace.view.mode === "max" ? "Max-product" : "Sum-product";
    const students = { class: "bp-field", rows: 4, spellcheck: "false", oninput: keep("students") };
    const fresh = h(
      "div",
      { class: "bp-share bp-worksheet" },
      h(
        "p",
        { class: "bp-text" },
        `${product} on this model, and a key with every message worked out.`,
      ),
      choice("Format", "ending", { ".tex": "LaTeX", ".md": "Markdown" }),
      choice("Numbers", "numbers", { same: "These numbers", varied: "A variant per student" }),
      h(
        "label",
        { hidden },
        h("span", { class: "bp-caption" }, "Students: how many, or a name on each line"),
        h("textarea", students, form.students),
      ),
      h(
        "label",
        { hidden },
        h("span", { class: "bp-caption" }, "Seed: the same seed gives the same variants"),
        h("input", { class: "bp-field", value: form.seed, oninput: keep("seed") }),
      ),
      h("p", { class: "bp-text bp-error", role: "alert", hidden: !problem }, problem),
      button(busy ? "Preparing…" : "Download", save, { class: "bp-button bp-primary" }),
    );
    patch(element, fresh);
  }

  draw();
  const popover = openPopover(anchor, "Worksheet", [element]);
}
