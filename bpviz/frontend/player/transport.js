// The buttons and the timeline under the stage.

import { div, h } from "../dom.js";
import { button, icon, iconButton } from "../widgets/controls.js";
import { rich } from "./markup.js";

/** @import {IconName} from "../widgets/controls.js" */

const SPEEDS = [0.5, 1, 2, 4, 10];

export class Transport {
  speed = 1;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    /** @type {(label: string, icon: IconName, key: string, to: () => number) => HTMLElement} */
    const jump = (label, icon, key, to) =>
      iconButton(label, icon, () => player.seek(to()), { title: `${label} (${key})` });
    this.back = [
      jump("Go to start", "start", "Home", () => 0),
      jump("Previous step", "previous", "←", () => player.step - 1),
    ];
    this.forward = [
      jump("Next step", "next", "→", () => player.step + 1),
      jump("Go to end", "end", "End", () => Infinity),
    ];
    this.play = button("Play", () => player.toggle(), {
      look: "bp-primary bp-play",
      title: "Space",
    });
    this.scrubber = h("input", { type: "range", class: "bp-scrubber", min: 0, value: 0 });
    this.scrubber.ariaLabel = "Step";
    this.scrubber.oninput = () => player.seek(this.scrubber.valueAsNumber);
    this.phases = h("div", { class: "bp-phases", "aria-hidden": true });
    this.speedButton = button("1×", () => this.changeSpeed(1, true), {
      look: "bp-speed",
      title: "Speed (< and >)",
    });
    this.headline = h("output", { class: "bp-headline", "aria-live": "off" });
    this.element = div(
      "bp-row bp-transport",
      div("bp-row", ...this.back, this.play, ...this.forward),
      div("bp-timeline", this.scrubber, this.phases),
      this.speedButton,
      this.headline,
    );
    this.showPlaying(false);
    this.changeSpeed(0);
  }

  /** @param {import("../types.js").Scene} scene */
  show(scene) {
    this.scrubber.max = String(scene.steps);
    this.scrubber.disabled = this.play.disabled = !scene.steps;
    this.element.classList.toggle("bp-stepless", !scene.steps);
    this.headline.replaceChildren(...rich(scene.headline));
    const stretches = scene.phases.map(([label, steps]) =>
      h("span", { style: `flex: ${steps} 1 0` }, label),
    );
    this.phases.replaceChildren(...stretches);
  }

  /** @param {number} step */
  showStep(step) {
    const steps = Number(this.scrubber.max);
    this.scrubber.value = String(step);
    this.scrubber.style.setProperty("--progress", String(step / (steps || 1)));
    for (const control of this.back) control.classList.toggle("bp-spent", step === 0);
    for (const control of this.forward) control.classList.toggle("bp-spent", step === steps);
  }

  /** @param {boolean} playing */
  showPlaying(playing) {
    this.play.replaceChildren(icon(playing ? "pause" : "play"), playing ? "Pause" : "Play");
  }

  /** @param {number} notches */
  changeSpeed(notches, wrap = false) {
    const next = SPEEDS.indexOf(this.speed) + notches;
    this.speed = SPEEDS[wrap ? next % SPEEDS.length : next] ?? this.speed;
    this.speedButton.textContent = `${this.speed}×`;
    this.speedButton.ariaLabel = `Speed ${this.speed}×`;
  }
}
