// Charts, curves and images: fixed shapes, under those of the current step.

import { svg } from "../dom.js";
import { drawn } from "./shapes.js";
import { Surface } from "./surface.js";

/** @import {ChartStage as ChartData, Focus, Path, Shape} from "bpviz" */

export class ChartStage extends Surface {
  /** @type {ChartData | undefined} */
  #data;
  #frame = svg("g");
  #trails = svg("g", { class: "bp-trails" });
  #focused = svg("g", { "aria-hidden": true });

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super(player);
    this.element.classList.add("bp-chart");
    this.over.append(this.#frame, this.#trails, this.#focused);
    // Ahead of the camera, which would otherwise pan.
    this.element.addEventListener("pointerdown", (event) => this.#grab(event), { capture: true });
    this.element.onpointermove = (event) => {
      if (this.element.hasPointerCapture(event.pointerId)) this.#drag(event);
    };
  }

  /** @type {(data: ChartData, how: {refit: boolean}) => void} */
  show(data, { refit }) {
    this.#data = data;
    this.element.classList.toggle("bp-draggable", Boolean(data.drag));
    this.drawBackdrop(data, refit);
  }

  /** @type {(step: number, focus: Focus) => void} */
  showStep(step, { shapes }) {
    const { frames = [], trails = [] } = this.#data ?? {};
    this.#frame.replaceChildren(...(frames[step] ?? frames.at(-1) ?? []).map(drawn));
    this.#trails.replaceChildren(...trails.flatMap((trail) => soFar(trail, step)).map(drawn));
    // Until a far-off step's panel arrives, the last one's shapes stay.
    if (shapes) this.#focused.replaceChildren(...shapes.map(drawn));
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    if (!this.#data?.drag || event.button) return;
    event.preventDefault();
    this.element.setPointerCapture(event.pointerId);
    this.#drag(event);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const { x } = this.camera.toWorld(event);
    const distances = (this.#data?.drag ?? []).map((stop) => Math.abs(stop - x));
    if (distances.length) this.player.seek(1 + distances.indexOf(Math.min(...distances)));
  }
}

/**
 * A trail as far as a step, with a dot at its head.
 * @type {(trail: Path, step: number) => Shape[]}
 */
function soFar(trail, step) {
  const line = trail.lines[0].slice(0, step + 1);
  const style = { ...trail.style, fill: trail.style.stroke };
  return [
    { ...trail, lines: [line] },
    { kind: "circles", circles: [[...line[line.length - 1], 3.7]], style },
  ];
}
