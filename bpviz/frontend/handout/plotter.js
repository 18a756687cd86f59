// What the player takes for Plotly in an exported page. Plain figures arrive as ready-made shapes.

import { svg } from "../dom.js";

/** @typedef {[tag: any, attributes: import("../dom.js").Attributes, ...children: any[]]} Shape */

/** @type {(shape: Shape | string) => Element | string} */
function drawn(shape) {
  if (typeof shape === "string") return shape;
  const [tag, attributes, ...children] = shape;
  const element = svg(tag, attributes);
  for (const child of children) element.append(drawn(child));
  return element;
}

/** @param {Promise<any> | null} plotly It is in the page only if some figure needs it. */
export function plotter(plotly) {
  /** @type {(method: string) => (element: HTMLElement, figure?: {shapes?: Shape}) => unknown} */
  const passing = (method) => (element, figure) =>
    figure?.shapes
      ? element.replaceChildren(drawn(figure.shapes))
      : plotly?.then((loaded) => loaded[method](element, figure));
  return { react: passing("react"), newPlot: passing("newPlot"), purge: passing("purge") };
}
