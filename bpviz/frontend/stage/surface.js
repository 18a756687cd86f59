// What every stage is made of: a Plotly figure between two SVG layers, under one camera.
// Plotly redraws only when the figure changes; a step touches the layers alone.

import { h, svg } from "../dom.js";
import { Camera } from "./camera.js";

const PLOTLY_CONFIG = { staticPlot: true, displayModeBar: false, showSendToCloud: false };

export class Surface {
  #drawn = "";

  /** @param {Promise<any>} plotly */
  constructor(plotly) {
    this.plotly = plotly;
    this.under = svg("svg", { class: "bp-layer", "aria-hidden": true });
    this.plot = h("div", { class: "bp-plot", "aria-hidden": true });
    this.over = svg("svg", { class: "bp-layer" });
    this.air = h("div", { class: "bp-air", "aria-hidden": true });
    this.world = h("div", { class: "bp-world" }, this.under, this.plot, this.over, this.air);
    this.tooltip = h("div", { class: "bp-tooltip", hidden: true });
    this.element = h(
      "div",
      { class: "bp-stage", role: "group", tabindex: 0 },
      this.world,
      this.tooltip,
    );
    this.camera = new Camera(this.element, this.world);
  }

  /**
   * Returns whether the figure was new.
   * @param {{label: string, figure: import("../types.js").Figure, box: import("../types.js").Box}} data
   * @param {boolean} refit
   */
  drawFigure({ label, figure, box }, refit) {
    const [text, first] = [JSON.stringify(figure), !this.#drawn];
    const changed = text !== this.#drawn;
    this.element.ariaLabel = label;
    this.camera.box = box;
    if (changed) {
      this.#drawn = text;
      this.plotly.then((plotly) => {
        this.plot.style.translate = `${box[0]}px ${box[1]}px`;
        // Plotly writes into the figure that it is given, so it gets a copy.
        plotly.react(this.plot, { ...JSON.parse(text), config: PLOTLY_CONFIG });
        this.element.classList.add("bp-drawn");
      });
    }
    if (refit || first) this.camera.fit(false);
    return changed;
  }

  /**
   * @param {import("../types.js").Point | null} at
   * @param {(Node | string)[]} content
   */
  showTooltip(at, ...content) {
    this.tooltip.hidden = !at;
    if (!at) return;
    const { x, y } = this.camera.toViewport(at);
    this.tooltip.replaceChildren(...content);
    const half = this.tooltip.offsetWidth / 2 + 4;
    this.tooltip.style.left = `${Math.max(half, Math.min(x, this.element.clientWidth - half))}px`;
    this.tooltip.style.top = `${y}px`;
  }
}
