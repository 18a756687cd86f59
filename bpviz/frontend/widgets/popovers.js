// Menus and other small things that open over the page.

import { h, isField } from "../dom.js";

/** @import {Point} from "../types.js" */
/** @typedef {{label: string, detail?: string, heading?: string, choose: () => unknown}} MenuItem A `heading` starts a new group. */

const MARGIN = 8;

/**
 * Open `content` under `anchor`, or at a point. Escape or a click elsewhere closes it.
 * @param {Element} anchor
 * @param {string} label
 * @param {Node[]} content
 * @param {Point} [at]
 */
export function openPopover(anchor, label, content, at) {
  const popover = h(
    "div",
    { class: "bp-popover", popover: "auto", role: "dialog", "aria-label": label, tabindex: -1 },
    ...content,
  );
  popover.addEventListener("toggle", () => popover.matches(":popover-open") || popover.remove());
  popover.onkeydown = (event) => {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset || isField(event.target)) return;
    event.preventDefault();
    const items = [...popover.querySelectorAll("button")];
    const place = items.findIndex((item) => item === document.activeElement);
    items.at(place < 0 ? Math.min(offset, 0) : (place + offset) % items.length)?.focus();
  };
  anchor.closest(".bp")?.append(popover);
  popover.showPopover();
  const { left, bottom } = anchor.getBoundingClientRect();
  const { x, y } = at ?? { x: left, y: bottom + 6 };
  popover.style.left = `${Math.max(MARGIN, Math.min(x, innerWidth - popover.offsetWidth - MARGIN))}px`;
  popover.style.top = `${Math.max(MARGIN, Math.min(y, innerHeight - popover.offsetHeight - MARGIN))}px`;
  popover.focus();
  return popover;
}

/** @param {MenuItem} item */
export function menuItem({ label, detail, choose }) {
  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  const onclick = ({ currentTarget }) => {
    /** @type {HTMLElement | null} */ (currentTarget.closest("[popover]"))?.hidePopover();
    choose();
  };
  return h(
    "button",
    { type: "button", class: "bp-item", onclick },
    h("span", {}, label),
    detail && h("small", {}, detail),
  );
}

/** @type {(anchor: Element, items: MenuItem[], at?: Point) => void} */
export function openMenu(anchor, items, at) {
  const content = items.flatMap((item) => [
    ...(item.heading ? [h("p", { class: "bp-kicker bp-menu-heading" }, item.heading)] : []),
    menuItem(item),
  ]);
  openPopover(anchor, "Menu", content, at);
}

/**
 * Show a link, and copy it.
 * @type {(anchor: Element, label: string, link: string, said: string, choice?: Node | false) => void}
 */
export function showLink(anchor, label, link, said, choice) {
  const box = h("input", {
    class: "bp-field bp-link",
    readonly: true,
    value: link,
    "aria-label": label,
  });
  const status = h("p", { class: "bp-text" }, said);
  const local = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const caveat = "It points at this computer, so whoever opens it needs bpviz running on theirs.";
  const note = local && h("p", { class: "bp-caption" }, caveat);
  openPopover(anchor, "Share", [h("div", { class: "bp-share" }, status, box, choice, note)]);
  box.select();
  navigator.clipboard?.writeText(link).then(
    () => status.prepend(h("strong", {}, "Copied. ")),
    () => {},
  );
}
