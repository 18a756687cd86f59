// The controls on the canvas of every page but the studio.

import { button, segments, temperatureRange } from "../controls.js";
import { h } from "../dom.js";
import { field } from "../typing/fields.js";
import { sceneControl } from "./scene-controls.js";
import { randomSeed } from "./workspace.js";

/** @import {App} from "./app.js" */

const SEMIRINGS = {
  "sum-product": "Sum-product",
  "max-product": "Max-product",
  "log-sum": "Log-sum",
  "log-max": "Log-max",
  "min-sum": "Min-sum",
  boolean: "Boolean",
  counting: "Counting",
};

/** @param {App} app */
export function pageTools(app) {
  const { workspace, player } = app;
  const { page, topic, semiring } = workspace.view;
  /** @type {(...controls: import("../dom.js").Child[]) => HTMLElement} */
  const bar = (...controls) => h("div", { class: "bp-page-tools" }, ...controls);
  if (page === "trellis" && player.scene?.sequence)
    return bar(...sequenceControls(app, player.scene.sequence));
  if (page === "learning" || page === "families")
    return h(
      "div",
      {},
      ...(player.scene?.controls ?? []).map((row) =>
        bar(...row.map((control) => sceneControl(app, control))),
      ),
    );
  if (page !== "compare") return h("div");
  if (player.scene?.temperatures) return bar(temperatureSlider(player, player.scene.temperatures));
  if (topic === "semirings")
    return bar(
      segments("Semiring", Object.entries(SEMIRINGS), semiring, (name) =>
        workspace.look({ semiring: name }),
      ),
    );
  if (topic === "samples")
    return bar(
      button("Draw again", () => workspace.look({ seed: randomSeed() }), {
        class: "bp-button bp-outlined",
      }),
    );
  return h("div");
}

/**
 * @param {App} app
 * @param {{label: string, text: string | null}} sequence
 */
function sequenceControls(app, { label, text }) {
  const { workspace, chainTables } = app;
  const form = workspace.drafts.single("chain", (text) => ({ op: "set_sequence", text }));
  const box = field(label, text ?? "", form, { leavesOnEnter: true });
  return [
    text === null
      ? h("span", { class: "bp-list bp-caption" }, label)
      : h("label", { class: "bp-list" }, h("span", {}, label), box),
    button("Edit tables", () => chainTables.toggle(), {
      class: "bp-button bp-outlined",
      "aria-pressed": chainTables.open,
    }),
  ];
}

/**
 * Each temperature is a step of the timeline, so dragging needs nothing from the server.
 * @param {import("../player/player.js").Player} player
 * @param {number[]} temperatures
 */
function temperatureSlider(player, temperatures) {
  const now = temperatures[player.step];
  return temperatureRange(
    now,
    (t) => player.seek(Math.round((1 - t) * (temperatures.length - 1))),
    [h("strong", {}, `T = ${now.toFixed(2)}`)],
  );
}
