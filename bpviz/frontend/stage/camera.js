// Zooming and panning, as one CSS transform over the figure and everything that lies on it.

import { div, prefersReducedMotion } from "../dom.js";

/** @import {Box} from "bpviz" */
/** @import {Point} from "../types.js" */
/**
 * @typedef {object} Room What a picture has to fill, in pixels.
 * @property {number} width
 * @property {number} height
 * @property {number} least The smallest type that a number may have.
 * @property {number} type The size of the page's own type.
 * @property {boolean} narrow Whether the page is one narrow column.
 */

const CLOSEST_FIT = 1.7;
const CLOSEST = 4;
const FOLLOWING = 0.9;
const PADDING = 10;
/** How far a name may stick out of a figure that is seen from afar. */
const OVERHANG = 30;
const DRAG_THRESHOLD = 4;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** @type {Box} */
  box = [0, 0, 1, 1];
  /** @type {Box | null | undefined} The part to fit, where the whole would be too small to read. */
  home;
  /** The least scale at which the figure's own labels can be read. */
  readable = 0.8;
  /** Whether a fitted figure fills its room, however small it is. */
  fills = false;
  /** @type {(room: Room) => boolean} Makes the figure suit its room, and says if that changed it. */
  onfit = () => false;
  onmove = () => {};
  onzoom = () => {};
  onrefit = () => {};
  /** Whether the view is still the fitted one, and so should be fitted again on a resize. */
  #fitted = true;
  #zoomedByHand = false;
  /** @type {(() => void) | undefined} Repeats the last following, unless the user has moved since. */
  #followAgain;
  #size = { width: 0, height: 0, top: 0, least: 0, type: 0, narrow: false };
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  /** Whether the last press moved the view, in which case it was not a click. */
  panned = false;

  /**
   * @param {HTMLElement} viewport
   * @param {HTMLElement} world
   */
  constructor(viewport, world) {
    this.viewport = viewport;
    this.world = world;
    const resized = new ResizeObserver(() => {
      const before = this.#size;
      if (!viewport.clientWidth) return;
      this.#measure();
      const followAgain = this.#followAgain;
      if (this.#fitted || followAgain || this.fills || this.#size.least !== before.least) {
        this.fit(false);
        followAgain?.();
        return this.onrefit();
      }
      this.#move(
        this.x + (this.#size.width - before.width) / 2,
        this.y + (this.#size.height - before.height) / 2,
        this.scale,
      );
    });
    resized.observe(viewport);
    // This is as wide as the smallest type, which may change while the stage does not.
    resized.observe(viewport.appendChild(div("bp-type-gauge")));
    viewport.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    viewport.addEventListener("pointerdown", (event) => this.#press(event));
    viewport.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      viewport.addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  /** @param {{clientX: number, clientY: number}} event */
  toWorld({ clientX, clientY }) {
    // The computed transform is the one on screen, even while the camera is gliding.
    const onScreen = new DOMMatrix(getComputedStyle(this.world).transform);
    const { x, y } = onScreen.inverse().transformPoint(this.#inViewport({ clientX, clientY }));
    return { x, y };
  }

  /** @param {Point} point */
  toViewport({ x, y }) {
    return { x: this.x + x * this.scale, y: this.y + y * this.scale };
  }

  get centre() {
    const { width, height, top } = this.#size;
    return { x: (width / 2 - this.x) / this.scale, y: ((height + top) / 2 - this.y) / this.scale };
  }

  /** Whether the view is the fitted one, which the user has not moved. */
  get fitted() {
    return this.#fitted;
  }

  /** Whether the figure's own labels are too small to read. */
  get far() {
    return this.scale < 0.999 * this.readable;
  }

  /** @returns {Room | undefined} A hidden stage has none. */
  measureRoom() {
    this.#measure();
    const { width, height, top, ...rest } = this.#size;
    if (width) return { ...rest, width: width - 2 * PADDING, height: height - top - 2 * PADDING };
  }

  /** @returns {Box} The part of the figure that is in view, and clear of floating controls. */
  get view() {
    const [{ width, height, top }, { x, y, scale }] = [this.#size, this];
    return [-x / scale, (top - y) / scale, (width - x) / scale, (height - y) / scale];
  }

  /**
   * Keep an x in view with room either side, sliding sideways only, and not past either end.
   * @param {number} x
   * @param {number} room
   */
  followAcross(x, room, glide = true) {
    if (!this.#startFollowing(() => this.followAcross(x, room, false))) return;
    const [[left, , right], [first, , last]] = [this.view, this.box];
    if (left <= Math.max(x - room, first) && Math.min(x + room, last) <= right) return;
    const half = (right - left) / 2 - PADDING;
    const middle = within(x, first, last, half);
    this.#centreOn(
      { x: middle, y: this.centre.y },
      this.scale,
      glide && Math.abs(middle - this.centre.x) < half,
    );
  }

  /** Show the whole picture. A hidden stage does so once it has a size. */
  fit(glide = true, room = this.measureRoom()) {
    const changed = room && this.onfit(room);
    if (room) {
      const box = this.home ?? this.box;
      const [left, top, right, bottom] = box;
      // A home is there to be read. If it is still too large, its start is shown.
      const scale = Math.max(this.#scaleFor(box), this.home ? this.readable : 0);
      const x = left + Math.min(right - left, room.width / scale) / 2;
      const y = top + Math.min(bottom - top, room.height / scale) / 2;
      this.#centreOn({ x, y }, scale, glide && !changed);
    }
    [this.#fitted, this.#zoomedByHand, this.#followAgain] = [true, false, undefined];
    if (changed) this.onrefit();
  }

  /**
   * Keep a point in view, zooming in first if the whole graph is too small to read.
   * @param {Point} point
   * @param {boolean} closer Whether the step has anything that cannot be read from afar.
   */
  follow(point, closer = true, glide = true) {
    if (!this.#startFollowing(() => this.follow(point, closer, false))) return;
    const { width, height } = this.#size;
    const close = Math.max(this.readable, FOLLOWING * Math.max(1, this.#size.type / 16));
    const scale = closer && this.far && !this.#zoomedByHand ? close : this.scale;
    const { x, y } = this.toViewport(point);
    const margin = Math.min(110 * scale, 0.45 * height, 0.45 * width);
    const inView = x > margin && x < width - margin && y > margin && y < height - margin;
    if (scale === this.scale && (inView || (this.#fitted && !this.home))) return;
    const [left, top, right, bottom] = this.box;
    const [across, down] = [width, height - this.#size.top].map(
      (length) => length / scale / 2 - PADDING,
    );
    this.#centreOn(
      { x: within(point.x, left, right, across), y: within(point.y, top, bottom, down) },
      scale,
      glide,
    );
  }

  /**
   * Returns whether the stage has a size to follow in. If not, `again` runs once it has.
   * @param {() => void} again
   */
  #startFollowing(again) {
    if (!this.#size.width) this.fit(false);
    if (this.#fitted || this.#followAgain) this.#followAgain = again;
    return this.#size.width > 0;
  }

  /**
   * Zoom out, if need be, until a point is well in view.
   * @param {Point} point
   */
  reveal({ x, y }) {
    const { width, height, top } = this.#size;
    const [across, down] = [Math.abs(x - this.centre.x) + 60, Math.abs(y - this.centre.y) + 80];
    const scale = Math.min(width / 2 / across, (height - top) / 2 / down);
    if (scale >= this.scale) return;
    this.#followAgain = undefined;
    this.#centreOn(this.centre, scale, true);
  }

  /**
   * @param {number} factor
   * @param {Point} [about] In the viewport; by default its middle.
   */
  zoom(factor, about = this.toViewport(this.centre)) {
    const scale = Math.min(
      CLOSEST,
      Math.max(this.scale * factor, Math.min(this.#scaleFor(this.box), 0.3)),
    );
    const ratio = scale / this.scale;
    [this.#zoomedByHand, this.#followAgain] = [true, undefined];
    this.#move(about.x - (about.x - this.x) * ratio, about.y - (about.y - this.y) * ratio, scale);
  }

  /** @param {Box} box */
  #scaleFor([left, top, right, bottom]) {
    const { width, height, top: inset } = this.#size;
    const snug = (width - 2 * PADDING) / (right - left);
    const isFar = snug < 0.999 * this.readable;
    const across = isFar ? (width - 2 * (PADDING + OVERHANG)) / (right - left) : snug;
    const down = (height - inset - 2 * PADDING) / (bottom - top);
    const closest = this.fills ? Infinity : CLOSEST_FIT * Math.max(1, this.#size.type / 16);
    return Math.max(1e-3, Math.min(closest, across, down));
  }

  #measure() {
    // The stylesheet says, as scroll padding, how much is covered by floating controls.
    const style = getComputedStyle(this.viewport);
    const [top, bottom] = [style.scrollPaddingTop, style.scrollPaddingBottom].map(
      (p) => parseFloat(p) || 0,
    );
    this.#size = {
      width: this.viewport.clientWidth,
      height: this.viewport.clientHeight - bottom,
      top,
      least: parseFloat(style.getPropertyValue("--least")) || 12,
      type: parseFloat(style.fontSize),
      narrow: style.getPropertyValue("--narrow") === "1",
    };
  }

  /** @type {(point: Point, scale: number, glide: boolean) => void} */
  #centreOn(point, scale, glide) {
    const { width, height, top } = this.#size;
    this.#move(width / 2 - point.x * scale, (height + top) / 2 - point.y * scale, scale, glide);
  }

  /** @type {(x: number, y: number, scale: number, glide?: boolean) => void} */
  #move(x, y, scale, glide = false) {
    // Gliding through a large change of scale would redraw the whole graph on every frame.
    const gentle = Math.max(scale / this.scale, this.scale / scale) < 2;
    const zoomed = scale !== this.scale || this.far !== this.viewport.classList.contains("bp-far");
    Object.assign(this, { x, y, scale });
    this.#fitted = false;
    this.world.style.transition =
      glide && gentle && !prefersReducedMotion() ? "transform 0.35s ease" : "none";
    this.world.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.viewport.classList.toggle("bp-far", this.far);
    if (zoomed) this.onzoom();
    this.onmove();
  }

  /** @type {(event: {clientX: number, clientY: number}) => Point} */
  #inViewport({ clientX, clientY }) {
    const { left, top } = this.viewport.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (this.#size.narrow && !event.ctrlKey) return;
    event.preventDefault();
    this.#followAgain = undefined;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      return this.#move(this.x - event.deltaX, this.y, this.scale);
    const notches = Math.max(-60, Math.min(60, event.deltaY * (event.deltaMode ? 16 : 1)));
    this.zoom(Math.exp(-notches * (event.ctrlKey ? 0.01 : 0.003)), this.#inViewport(event));
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.panned = false;
    // A drawing tool that takes a press marks it as handled.
    if (!event.defaultPrevented && event.button < 2)
      this.#pointers.set(event.pointerId, this.#inViewport(event));
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#inViewport(event)];
    if (!from || (!this.panned && Math.hypot(to.x - from.x, to.y - from.y) < DRAG_THRESHOLD))
      return;
    [this.panned, this.#followAgain] = [true, undefined];
    this.viewport.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, to);
    const other = [...this.#pointers.values()].find((point) => point !== to);
    if (!other) return this.#move(this.x + to.x - from.x, this.y + to.y - from.y, this.scale);
    const spread = (/** @type {Point} */ point) =>
      Math.hypot(point.x - other.x, point.y - other.y) || 1;
    this.zoom(spread(to) / spread(from), other);
  }
}

/**
 * The centre nearest to `wanted` for a view of this half-length that shows no more margin than it must.
 * @type {(wanted: number, first: number, last: number, half: number) => number}
 */
function within(wanted, first, last, half) {
  return last - first < 2 * half
    ? (first + last) / 2
    : Math.min(Math.max(wanted, first + half), last - half);
}
