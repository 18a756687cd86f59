// A trellis above its factor graph. Only the columns in view have cards, so length costs nothing.

import { h, svg, svgPath } from "../dom.js";
import { columnOfCards, progressOf } from "./cards.js";
import { GraphStage } from "./graph-stage.js";
import { asDrawn, TYPE } from "./graph/arrangement.js";
import { Lattice } from "./lattice.js";

/** @import {Focus, TrellisStage as TrellisData} from "bpviz" */
/** @import {Crossing} from "./lattice.js" */

const MOST_CARDS = 700;
const SPARE_COLUMNS = 3;
/** The size of the numbers on cards that have nothing but a posterior, as in trellis.css. */
const BRIEF_TYPE = 18;
const BELOW_CARDS = 8;
const FEWEST_COLUMNS = 3;

/** @type {(trellis: {top: number}) => number} The y just below its cards, which are centred on 0. */
export const footOf = ({ top }) => BELOW_CARDS - top;

export class TrellisStage extends GraphStage {
  /** @type {Lattice | undefined} */
  #lattice;
  /** @type {Map<number, {progress: number, element: SVGGElement}>} */
  #drawn = new Map();
  /** @type {Focus} */
  #focus = {};
  /** @type {(number | null)[]} The states clicked so far. */
  #picked = [];
  #step = 0;
  #entry = 0;
  #lit = svg("g");
  #reach = svg("g");
  #cards = svg("g", { role: "group", "aria-label": "Trellis" });
  #marks = svg("g");

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super(player);
    this.element.classList.add("bp-trellis");
    this.over.prepend(this.#reach, this.#lit, this.#cards, this.#marks);
    for (const type of ["pointerover", "focusin"])
      this.#cards.addEventListener(type, (event) => this.#pointAt(cardOf(event)));
    for (const type of ["pointerout", "focusout"])
      this.#cards.addEventListener(type, () => this.#pointAt(null));
    this.#cards.onclick = (event) => this.#pick(cardOf(event));
    this.#cards.onkeydown = (event) => {
      const [card, offset] = [cardOf(event), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
      if (event.key === "Enter") this.#pick(card);
      if (card && offset) this.#card(card[0], card[1] + offset)?.focus({ preventScroll: true });
    };
  }

  /** @type {GraphStage["show"]} */
  show(data, how) {
    this.#lattice = new Lattice(/** @type {TrellisData} */ (data));
    [this.#focus, this.#picked] = [{}, []];
    this.#drawn.clear();
    this.#reach.replaceChildren();
    this.#cards.replaceChildren();
    super.show(data, how);
  }

  /** @type {GraphStage["heightFor"]} */
  heightFor({ box: [, top, , bottom] }) {
    return asDrawn(12).scale * (bottom - top) + 24;
  }

  /** @type {GraphStage["arrangementFor"]} A trellis is never rearranged, but followed across. */
  arrangementFor(data, { least }) {
    const isBrief = "frames" in data && data.frames.length > 0;
    return asDrawn(isBrief ? (least * TYPE) / BRIEF_TYPE : least);
  }

  /** @type {GraphStage["suit"]} Where there is no room for both, the factor graph is left out. */
  suit(room) {
    const changed = super.suit(room);
    if (!this.#lattice) return changed;
    const { box, home, card } = this.#lattice.data;
    const [[left, top, right, bottom], foot] = [home ?? box, footOf(this.#lattice.data)];
    // A lesson may ask for the cards alone, by a home that ends under them.
    const isCramped = bottom <= foot || this.camera.readable * (bottom - top) > room.height + 1;
    // If it must be followed anyway, the cards take the height that the graph has left them.
    const isLong = isCramped && this.camera.readable * (right - left) > 1.5 * room.width;
    const end = isLong ? left + FEWEST_COLUMNS * card.pitch : right;
    this.camera.home = [left, top, end, isCramped ? Math.min(foot, bottom) : bottom];
    this.element.classList.toggle("bp-cramped", isCramped);
    this.element.style.setProperty("--foot", `${foot}px`);
    return changed;
  }

  /** @type {GraphStage["showStep"]} */
  showStep(step, focus, flight, follow) {
    if (!this.#lattice) return;
    const { frames } = this.#lattice.data;
    const frame = frames[Math.min(step, frames.length - 1)];
    if (frame && frame !== this.#lattice.data.columns) {
      this.#lattice = new Lattice({ ...this.#lattice.data, columns: frame });
      this.#drawn.clear();
      this.#cards.replaceChildren();
    }
    // A panel that is still on its way has no focus, and must not undo quick clicks.
    if (step !== this.#step || Object.keys(focus).length) this.#picked = focus.picked ?? [];
    // The card under the pointer may be about to go, and would take its pointerout with it.
    if (step !== this.#step) this.#pointAt(null);
    [this.#step, this.#focus] = [step, focus];
    const { columns, card } = this.#lattice.data;
    const column = focus.column ?? (step === 0 && !focus.picked ? 0 : undefined);
    if (follow && column !== undefined)
      this.camera.followAcross(columns[column].x, 1.4 * card.pitch);
    super.showStep(step, focus, flight, false);
    this.#drawInView();
  }

  /** @type {GraphStage["cameraMoved"]} */
  cameraMoved() {
    super.cameraMoved();
    this.#drawInView();
  }

  /** @param {number} entry */
  point(entry) {
    this.#entry = entry;
    this.#drawInView();
  }

  /** @returns {[number, number]} The first and last gap in view. */
  get #inView() {
    const { columns, card } = /** @type {Lattice} */ (this.#lattice).data;
    const [left, , right] = this.camera.view.map((x) => Math.round(x / card.pitch));
    return [Math.max(0, left - SPARE_COLUMNS), Math.min(columns.length, right + SPARE_COLUMNS)];
  }

  #drawInView() {
    if (!this.#lattice) return;
    const { data } = this.#lattice;
    const [first, last] = this.#inView;
    const stop = (last - first) * data.columns[0].states.length > MOST_CARDS ? first : last;
    for (const [t, { progress, element }] of this.#drawn) {
      if (first <= t && t < stop && progress === progressOf(data.columns[t], this.#step)) continue;
      element.remove();
      this.#drawn.delete(t);
    }
    // From the right, so that each goes in before its neighbour and Tab runs left to right.
    for (let t = stop - 1; t >= first; t--) {
      if (this.#drawn.has(t)) continue;
      const progress = progressOf(data.columns[t], this.#step);
      const element = this.#cards.insertBefore(
        columnOfCards(data, t, progress),
        this.#drawn.get(t + 1)?.element ?? null,
      );
      this.#drawn.set(t, { progress, element });
    }
    this.#drawEdges(this.#lattice, first, last, stop > first);
  }

  /** @type {(lattice: Lattice, first: number, last: number, detailed: boolean) => void} */
  #drawEdges(lattice, first, last, detailed) {
    const { path, column, gap: active, pass } = this.#focus;
    const [edges, marks] = /** @type {SVGElement[][]} */ ([[], []]);
    const stations = path && [0, ...path, 0];
    for (let gap = first; gap <= last; gap++) {
      if (detailed && gap < this.#step) edges.push(...lattice.backpointers(gap));
      const [from, to] = [stations?.[gap], stations?.[gap + 1]];
      if (to != null && gap < lattice.data.columns.length)
        marks.push(this.#ring(gap, to, this.#picked[gap] === to ? "bp-picked" : "bp-on-path"));
      if (from == null || to == null) continue;
      edges.push(svgPath("bp-path", lattice.outline(gap, [[from, to]])));
      if (detailed && !lattice.data.frames.length)
        marks.push(...lattice.weights(gap, [[from, to]], 0.5));
    }
    if (column !== undefined && this.#focus.shadeColumn) {
      const { ys } = lattice.data.columns[column];
      marks.push(...ys.map((_, state) => this.#ring(column, state, "bp-on-path")));
    }
    if (column !== undefined && pass) marks.push(this.#ring(column, this.#entry, "bp-on-path"));
    if (active !== undefined) {
      const [open, forward] = [lattice.open(active), pass === "forward"];
      const { winners } = lattice.data.gaps[active];
      const feeding = open.filter((crossing) => crossing[Number(forward)] === this.#entry);
      const won = winners?.filter(([, to]) => to === this.#entry) ?? [];
      edges.unshift(
        svgPath("bp-in-play", lattice.outline(active, open)),
        svgPath(winners ? "bp-feeding bp-beaten" : "bp-feeding", lattice.outline(active, feeding)),
        svgPath("bp-path", lattice.outline(active, won)),
      );
      marks.push(...lattice.weights(active, feeding, forward ? 0.36 : 0.64));
    }
    this.#lit.replaceChildren(...edges);
    this.#marks.replaceChildren(...marks);
  }

  /** @type {(t: number, state: number, look: string) => SVGElement} */
  #ring(t, state, look) {
    const { columns, card } = /** @type {Lattice} */ (this.#lattice).data;
    const { width, height } = card;
    const [x, y] = [columns[t].x - width / 2, (columns[t].ys[state] ?? 0) - height / 2];
    return svg("rect", { class: look, x, y, width, height, rx: Math.min(8, height / 4) });
  }

  /** @type {(t: number, state: number) => SVGElement | null} */
  #card(t, state) {
    return this.#cards.querySelector(`[data-column="${t}"][data-state="${state}"]`);
  }

  /** @param {Crossing | null} card */
  #pointAt(card) {
    const lattice = this.#lattice;
    this.#reach.replaceChildren();
    if (!card || !lattice) return this.showTooltip(null);
    const [t, s] = card;
    if (t === this.#focus.column && this.#focus.pass) this.player.point(s);
    const { product, columns, card: size, top } = lattice.data;
    const { x, ys, alpha, psi, beta, belief, exact, posterior } = columns[t];
    const [behind, ahead] = [-1, 1].map((way) => lattice.reach(t, s, way, this.#inView));
    this.#reach.append(
      svg("path", { class: "bp-reach", "data-role": "in0", d: behind }),
      svg("path", { class: "bp-reach", "data-role": "in1", d: ahead }),
    );
    const factors = [
      ["in0", alpha[s]],
      ...(product.folded ? [] : [["in2", psi[s]]]),
      ["in1", beta[s]],
    ];
    this.showTooltip(
      { x, y: Math.max(top - 10, ys[s] - 5 * size.height) },
      `${product.name} = `,
      ...factors
        .flatMap(([role, text]) => [product.times, h("span", { "data-role": role }, text)])
        .slice(1),
      h("strong", {}, ` ${product.scaled ? "∝" : exact ? "=" : "≈"} ${belief[s]}`),
      h("small", {}, posterior ? `  posterior ${posterior[s]}` : ""),
    );
  }

  /** @param {Crossing | null} card */
  #pick(card) {
    if (!card || !this.#lattice || this.camera.panned) return;
    if (this.#lattice.data.frames.length) return this.player.ask({ pick: String(card[0]) });
    const before = this.#picked;
    const picked = this.#lattice.data.columns.map((_, t) =>
      t !== card[0] ? (before[t] ?? null) : before[t] === card[1] ? null : card[1],
    );
    this.#picked = picked;
    this.player.seek(
      this.player.step,
      picked.some((state) => state !== null) ? `path:${picked.join()}` : undefined,
    );
  }
}

/** @type {(event: Event) => Crossing | null} The column and state of the card that an event is on. */
function cardOf({ target }) {
  const card = target instanceof Element && target.closest(".bp-card");
  return card
    ? [Number(card.getAttribute("data-column")), Number(card.getAttribute("data-state"))]
    : null;
}
