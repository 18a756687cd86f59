// Building elements. Text only ever enters the page as text nodes, never as HTML.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @type {WeakMap<Element, string[]>} */
const handlerNames = new WeakMap();

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const name in attributes) {
    const value = attributes[name];
    if (typeof value === "function") {
      Reflect.set(element, name, value);
      handlerNames.set(element, [...(handlerNames.get(element) ?? []), name]);
    } else if (value != null && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, String(value));
    }
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * An HTML element. Functions among the attributes are handlers. Empty children are left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} A `div` with only a class. */
export const div = (className, ...children) => h("div", { class: className }, ...children);

/**
 * As `h`, for SVG.
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} As `h`, for MathML. */
export function mathml(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  return filled(element, attributes, children);
}

/** @type {(className: string, d: string) => SVGElement} An SVG path with only a class. */
export const svgPath = (className, d) => svg("path", { class: className, d });

/**
 * Give a parent these children, in this order. Those that are in place already are not moved.
 * @type {(parent: Element, children: Element[]) => void}
 */
export function insertInOrder(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Make `live` look like `fresh` while keeping its elements, so that a redraw interrupts neither
 * typing nor a click in progress.
 * @param {Element} live
 * @param {Element} fresh
 */
export function patch(live, fresh) {
  const focused = document.activeElement;
  if (!isField(focused) || !focused.dataset.form || !live.contains(focused))
    return patchTree(live, fresh);
  const { value, selectionStart: start, selectionEnd: end, selectionDirection } = focused;
  const { form, field = "" } = focused.dataset;
  patchTree(live, fresh);
  // Where elements have come or gone before it, another one now stands for the field.
  const successor =
    live.querySelector(`[data-form="${CSS.escape(form)}"][data-field="${CSS.escape(field)}"]`) ??
    focused;
  if (!isField(successor) || (successor === document.activeElement && successor.value === value))
    return;
  successor.focus({ preventScroll: true });
  // What was wholly selected stays so, or the next key would add to a new value, not replace it.
  if (start === 0 && end === value.length) successor.select();
  else if (start === value.length)
    successor.setSelectionRange(successor.value.length, successor.value.length);
  else successor.setSelectionRange(start, end, selectionDirection ?? undefined);
}

/** @type {(live: Element, fresh: Element) => void} */
function patchTree(live, fresh) {
  // A field of a form is drawn with its draft in it. Any other has to be spared.
  const typing = isField(live) && !live.dataset.form && isBeingEdited(live);
  for (const name of live.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) live.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (live.getAttribute(name) !== value) live.setAttribute(name, value);
  }
  for (const name of handlerNames.get(live) ?? []) Reflect.set(live, name, null);
  handlerNames.set(live, handlerNames.get(fresh) ?? []);
  for (const name of handlerNames.get(fresh) ?? [])
    Reflect.set(live, name, Reflect.get(fresh, name));
  const children = [...fresh.childNodes];
  while (live.childNodes.length > children.length) live.lastChild?.remove();
  children.forEach((child, place) => {
    const old = live.childNodes[place];
    if (!old) live.append(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (old instanceof Element) patchTree(old, /** @type {Element} */ (child));
    else if (old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
  });
  if (isField(live) && !typing && live.value !== live.defaultValue) live.value = live.defaultValue;
  if (live instanceof HTMLSelectElement)
    live.selectedIndex = [...live.options].findIndex((option) => option.defaultSelected);
}

/** @type {(target: unknown) => target is HTMLInputElement | HTMLTextAreaElement} */
export const isField = (target) =>
  target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;

/** @param {HTMLInputElement | HTMLTextAreaElement} input */
function isBeingEdited(input) {
  return input === document.activeElement && input.value !== input.defaultValue;
}

/**
 * Run `redraw`, then flash the cells under `root` whose numbers it changed.
 * @param {Element} root
 * @param {() => void} redraw
 */
export function flashingChanges(root, redraw, selector = ".bp-number") {
  const cells = () => [...root.querySelectorAll(selector)];
  const read = (/** @type {Element} */ cell) => cell.getAttribute("value") ?? cell.textContent;
  const before = cells().map(read);
  redraw();
  const after = cells();
  if (after.length !== before.length) return;
  flash(after.filter((cell, place) => read(cell) !== before[place]));
}

/** @type {WeakMap<Element, Element[]>} The last flash that each element was part of. */
const flashes = new WeakMap();

/** @param {Element[]} elements Are highlighted for a moment, to show that they have changed. */
export function flash(elements) {
  for (const element of elements) {
    element.classList.add("bp-changed");
    flashes.set(element, elements);
  }
  setTimeout(() => {
    for (const element of elements)
      if (flashes.get(element) === elements) element.classList.remove("bp-changed");
  }, 900);
}

/** @type {(text: string, most: number) => string} At most so many letters, with an ellipsis. */
export function shortened(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("")}…`;
}

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * The last of `items`, which are in order of step, whose step is at most `step`; else -1.
 * @template T
 * @param {T[]} items
 * @param {number} step
 * @param {(item: T) => number} stepOf
 */
export function lastUpTo(items, step, stepOf) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stepOf(items[middle]) <= step) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
