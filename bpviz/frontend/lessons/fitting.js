// A clicker has no wheel: a long explanation is set smaller, and what is still too long is paged.

import { isPresenting } from "../widgets/presenting.js";

const SIZES = ["", "0.93em", "0.86em", "0.8em"];
const SHARE_PAGED = 0.8;
// Less than a line is only padding.
const SLACK = 12;

/** @type {(element: Element) => boolean} */
export const hasMoreBelow = ({ scrollHeight, scrollTop, clientHeight }) =>
  scrollHeight - scrollTop - clientHeight > SLACK;

/** @param {HTMLElement} element While presenting, gets the largest type in which it fits. */
export function shrinkToFit(element) {
  for (const size of isPresenting() ? SIZES : [""]) {
    element.style.fontSize = size;
    const wide = [...element.querySelectorAll(".bp-sheet, .bp-grid")].some(
      (table) => table.scrollWidth > table.clientWidth,
    );
    if (!wide && element.scrollHeight <= element.clientHeight) return;
  }
}

/** @type {(element: Element, by: 1 | -1) => void} Scroll down or up by most of its height. */
export function scrollByPage(element, by) {
  element.scrollTop += by * SHARE_PAGED * element.clientHeight;
}
