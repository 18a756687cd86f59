// An exported page: the player on a recorded run, under a title.

import { div, h } from "../dom.js";
import { Player } from "../player/player.js";
import { button, iconButton } from "../widgets/controls.js";
import { blurClickedButton, hasModifier, isTyping } from "../widgets/input.js";
import { togglePresenting } from "../widgets/presenting.js";

/** @import {Panel} from "bpviz" */
/** @import {Scene} from "../types.js" */

export class Handout {
  /**
   * @param {{title: string, position: number, scenes: Scene[]}} run The scenes differ in the variable that they plot.
   * @param {Promise<any>} plotly
   */
  constructor({ title, position, scenes }, plotly) {
    const player = (this.player = new Player(plotly));
    const fit = () => player.stages.forEach((stage) => stage.camera.fit());
    const present = () => togglePresenting(this.element);
    const actions = div(
      "bp-row bp-actions",
      iconButton("Fit", "fit", fit, { title: "Fit the picture (0)" }),
      button("Light or dark", switchTheme),
      iconButton("Present", "present", present, { title: "Present full screen (P)" }),
    );
    const toolbar = h("header", { class: "bp-row bp-toolbar" }, h("h1", {}, title), actions);
    const page = {
      class: "bp bp-column bp-app bp-handout",
      "aria-busy": false,
      onclick: blurClickedButton,
    };
    /** @type {HTMLElement} */
    this.element = h("main", page, toolbar, player.element);
    document.body.append(this.element);
    for (const { panels } of scenes)
      for (const [key, panel] of Object.entries(panels))
        if (typeof panel === "string") panels[key] = panels[panel];
    player.show(scenes[0], standIns, { position });
    this.#listen(scenes);
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const bare = !(hasModifier(event) || isTyping(event));
    if (this.player.handleKey(event)) event.preventDefault();
    else if (bare && event.key.toLowerCase() === "p") togglePresenting(this.element);
  }

  /** @param {Scene[]} scenes */
  #listen(scenes) {
    const { player, element } = this;
    player.onPick = ({ id }) => {
      const [key, plotting] = [`node:${id}`, scenes.find((s) => `variable:${s.subject}` === id)];
      if (plotting?.subject) player.show(plotting, standIns);
      else if (player.scene?.panels[key])
        player.seek(player.step, key === player.key ? undefined : key);
    };
    addEventListener("keydown", (event) => this.handleKey(event));
    // A frame may load with no size at all, as it does in a notebook or a closed tab.
    new ResizeObserver(() => {
      if (player.scene) player.show(player.scene, standIns, { key: player.key, refit: true });
    }).observe(element);
    // In a frame the wheel scrolls the page around it, and zooms only with Ctrl or a pinch.
    if (window !== window.top)
      element.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), {
        capture: true,
        passive: true,
      });
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
}

/** @param {string[]} keys */
const standIns = async (keys) => Object.fromEntries(keys.map(leftOut));

/**
 * What stands for a panel that the page does not hold.
 * @type {(key: string) => [string, Panel | null]}
 */
function leftOut(key) {
  const [kind, subject] = key.split(":");
  if (kind !== "path") return [key, null];
  const picked = subject.split(",").map((state) => (state ? Number(state) : null));
  const sentence = ["This page has no room for that path. The bpviz app weighs any path."];
  const focus = [{ path: picked, picked }];
  return [key, { type: "explanation", kicker: "A path", sentence, blocks: [], focus }];
}
