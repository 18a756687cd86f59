// A picture of a model's graph, with the state of a run laid over it.

import { h, svg } from "../dom.js";
import { rich } from "../player/markup.js";
import { arranged, arrangementFor, asDrawn, enlargement, TYPE } from "./graph/arrangement.js";
import { Arrows } from "./graph/arrows.js";
import { Badges } from "./graph/badges.js";
import { EdgeNumbers } from "./graph/edge-numbers.js";
import { FarNames } from "./graph/far-names.js";
import { fly, sentAt } from "./graph/flights.js";
import { marksAt } from "./graph/marks.js";
import { Sight } from "./graph/sight.js";
import { spotlight } from "./graph/spotlight.js";
import { hostOf, outline, pointBetween, routeOf, stretchOf } from "./geometry.js";
import { Layer } from "./layer.js";
import { drawn } from "./shapes.js";
import { Surface } from "./surface.js";

/** @import {GraphData, Stage} from "../types.js" */

/** On a page that scrolls: the scale that a graph would have, and the most height that it asks for. */
const [WANTED_SCALE, TALLEST] = [0.62, 470];
const LONGEST_UPRIGHT = 1200;
/** Below this, a belief's bar is under two pixels thick. */
const LEAST_SCALE_FOR_BELIEFS = 0.1;
/** In a larger graph one tab stop is enough: the bracket keys go from node to node. */
const MOST_TAB_STOPS = 24;

/** @type {(node: import("bpviz").GraphNode) => import("bpviz").Rich} */
const nameOf = ({ short: [base, scripts] }) => [base, ...(scripts ?? [])];

export class GraphStage extends Surface {
  /** @type {GraphData | undefined} */
  data;
  /** @type {Arrows | undefined} */
  #arrows;
  /** @type {Badges | undefined} */
  #badges;
  /** @type {number[][]} */
  #outgoing = [];
  /** @type {(() => void) | undefined} */
  #flashChanges;
  /** Whether the graph is new. It is drawn with its step, once the camera has been fitted to it. */
  #undrawn = true;
  /** @type {Sight | undefined} */
  #sight;
  #showsBeliefs = true;
  #badgeLayer = new Layer(svg("g", { "aria-hidden": true }));
  #arrowLayer = new Layer(svg("g", { "aria-hidden": true }));
  #run = svg("g");
  #nodes = new Layer(svg("g", { class: "bp-nodes" }));
  #roots = svg("g");
  #marks = svg("g");
  #focused = svg("g", { class: "bp-focused", "aria-hidden": true });
  #farNames = new FarNames();
  #numbers = new EdgeNumbers();
  /** @type {GraphData | undefined} The stage as it came, which some steps may have `redrawn`. */
  #given;
  /** @type {import("bpviz").Redrawn | undefined} */
  #redrawn;
  #arrangement = asDrawn(12);
  /** The room that the arrangement was chosen for, while the graph is the same. */
  #arrangedFor = "";
  /** @type {(shape: import("bpviz").Shape) => import("bpviz").Shape} */
  #place = (shape) => shape;
  /** @type {[number, import("bpviz").Focus]} */
  #step = [0, {}];
  /** Is called when the nodes or their labels have moved, for `sketchLayer` to follow. */
  onarranged = () => {};
  /** For the drawing tools. */
  sketchLayer = svg("g");

  /** @param {import("../player/player.js").Player} player */
  constructor(player) {
    super(player);
    this.over.append(
      this.#marks,
      this.#focused,
      this.#roots,
      this.#run,
      this.#farNames.element,
      this.#nodes.element,
      this.sketchLayer,
    );
    this.#run.append(this.#badgeLayer.element, this.#numbers.element, this.#arrowLayer.element);
    this.camera.onzoom = () => void (this.#undrawn || this.#suitZoom());
    this.camera.onmove = () => this.cameraMoved();
    this.#run.onpointerover = (event) => this.#describe(this.#messageAt(event));
    this.#run.onpointerout = () => this.#describe(undefined);
    this.#run.onclick = (event) => {
      const number = this.#messageAt(event);
      if (number !== undefined && this.data)
        player.seek(this.data.messages[number][1] + (this.data.offset ?? 0), `message:${number}`);
    };
  }

  /** @type {(data: GraphData, how: {refit: boolean, edited: boolean}) => void} */
  show(data, { refit, edited }) {
    const isOtherPicture = data.picture !== this.#given?.picture;
    // Labels that have been placed to fill the room may need other places in another scene.
    const mayMove = isOtherPicture || Boolean(this.#arrangement.frame);
    const afresh = refit || !this.#given || (mayMove && !edited && this.camera.fitted);
    [this.#given, this.#redrawn, this.#arrangedFor] = [data, undefined, ""];
    this.#arrangement = { ...this.#arrangement, box: undefined };
    this.drawTitle(data);
    if (afresh) this.wantHeight(this.heightFor(data));
    const room = afresh && this.camera.measureRoom();
    if (room) this.#arrange(data, room);
    this.#take(data, edited);
    if (afresh) this.camera.fit(false, room || undefined);
  }

  /** @param {GraphData} data */
  heightFor({ box: [left, top, right, bottom], home }) {
    const isTooLong = home || right - left > LONGEST_UPRIGHT;
    const length = isTooLong ? bottom - top : Math.max(right - left, bottom - top);
    return Math.min(TALLEST, WANTED_SCALE * length);
  }

  /** @type {(data: GraphData, room: import("./camera.js").Room) => import("./graph/arrangement.js").Arrangement} */
  arrangementFor(data, room) {
    return arrangementFor(data, room);
  }

  /** @param {import("./camera.js").Room} room */
  suit(room) {
    const [given, before] = [this.#given, JSON.stringify(this.#arrangement)];
    if (given) this.#arrange(given, room);
    if (!given || JSON.stringify(this.#arrangement) === before) return false;
    this.#take({ ...given, ...this.#redrawn }, false);
    this.showStep(...this.#step, 0, false);
    this.onarranged();
    return true;
  }

  /** @type {(data: GraphData, room: import("./camera.js").Room) => void} */
  #arrange(data, room) {
    if (this.#arrangedFor !== JSON.stringify(room))
      this.#arrangement = this.arrangementFor(data, room);
    this.#arrangedFor = JSON.stringify(room);
  }

  /** @type {(given: GraphData, edited: boolean) => void} */
  #take(given, edited) {
    const { data, place } = arranged(given, this.#arrangement);
    [this.#place, this.camera.readable] = [place, this.#arrangement.scale];
    const [before, oldBadges] = [this.data, this.#badges];
    const [arrows, badges] = [
      new Arrows(data, this.#arrowLayer),
      new Badges(data, this.#badgeLayer),
    ];
    [this.data, this.#arrows, this.#badges] = [data, arrows, badges];
    [this.#undrawn, this.#sight] = [true, undefined];
    this.drawTitle(data);
    const { box = data.box, fromStart } = this.#arrangement;
    this.setBox(box, fromStart ? box : data.home);
    this.#outgoing = data.nodes.map(() => []);
    data.links.forEach((ends, link) =>
      ends.forEach((node, end) => this.#outgoing[node].push(2 * link + end)),
    );
    this.showTooltip(null);
    this.#flashChanges = () => {
      // Where beliefs have no room, the arrows are too small for a flash to show.
      if (edited && before && this.#showsBeliefs) arrows.flashChanges(before);
      if (edited && oldBadges) badges.flashChanges(oldBadges);
    };
  }

  /** @type {Stage["showStep"]} */
  showStep(step, focus, flight, follow) {
    const given = this.#given;
    const redrawn = given?.redrawn?.find(({ during: [from, to] }) => from <= step && step < to);
    if (given && redrawn !== this.#redrawn) this.#take({ ...given, ...redrawn }, false);
    [this.#redrawn, this.#step] = [redrawn, [step, focus]];
    const { data } = this;
    if (!data) return;
    if (this.#undrawn) {
      this.#undrawn = false;
      this.#drawNodes(data);
      this.#suitZoom();
    }
    this.#farNames.showStep(step, focus);
    const numbers = sentAt(data, step);
    this.#arrows?.show(step, focus, numbers);
    this.#numbers.showStep(this.#arrows);
    this.under.replaceChildren(...spotlight(data, this.#outgoing, focus));
    if (data.marks || this.#marks.firstChild) this.#marks.replaceChildren(...marksAt(data, step));
    this.#focused.replaceChildren(...(focus.shapes ?? []).map(this.#place).map(drawn));
    const featured = focus.message ?? (numbers.length === 1 ? numbers[0] : undefined);
    if (follow && featured !== undefined) {
      const { from, middle } = stretchOf(data, data.messages[featured][0]);
      // A clique has its variables written in it, so it is kept in view with its message.
      this.camera.follow(from.kind === "clique" ? pointBetween(from, middle, 0, 0.4) : middle);
    } else if (follow && focus.node !== undefined)
      this.camera.follow(data.nodes[focus.node], !this.#farNames.complete);
    this.#drawLabels();
    this.#flashChanges?.();
    this.#flashChanges = undefined;
    const send = (duration = 0) => {
      const [crowded, carrier] = this.#numbers.forFlight(data, featured);
      const { view } = this.camera;
      fly(this.air, crowded, numbers, carrier, duration, view, this.#enlarged, focus.tag);
    };
    send(flight);
    // With another part of the figure in view, the message may need another place to rest.
    this.camera.onrefit = send;
  }

  /** @protected */
  cameraMoved() {
    if (this.#sight && !this.#sight.covers(this.camera)) this.#drawLabels();
  }

  /** The names and beliefs that are in sight, at the step on show. */
  #drawLabels() {
    if (!this.data) return;
    const sight = this.#sight?.covers(this.camera) ? this.#sight : new Sight(this.camera);
    if (sight !== this.#sight)
      this.drawBackdrop(this.data.shapes.filter((shape) => sight.shows(shape)));
    this.#sight = sight;
    this.#showsBeliefs = this.#hasRoomForBeliefs;
    this.#badges?.show(this.#step[0], this.#showsBeliefs ? sight : undefined);
  }

  /** Otherwise they would be specks, or lie under the tags. */
  get #hasRoomForBeliefs() {
    return this.camera.scale >= LEAST_SCALE_FOR_BELIEFS && !this.#farNames.coversBeliefs;
  }

  /** How many times their drawn size the numbers on a message are. They are legible even from afar. */
  get #enlarged() {
    const scale = Math.min(this.camera.scale, this.#arrangement.scale);
    return enlargement({ ...this.#arrangement, scale }).numbers;
  }

  #suitZoom() {
    const [{ far, scale }, { style }] = [this.camera, this.element];
    style.setProperty("--name-size", `${TYPE * enlargement(this.#arrangement).names}px`);
    style.setProperty("--number-size", `${TYPE * enlargement(this.#arrangement).numbers}px`);
    this.air.style.fontSize = `${TYPE * this.#enlarged}px`;
    this.#numbers.show(far ? undefined : this.data, TYPE * enlargement(this.#arrangement).numbers);
    this.#farNames.show(far ? this.data : undefined, scale);
    if (this.#sight && this.#showsBeliefs !== this.#hasRoomForBeliefs) this.#drawLabels();
    style.setProperty("--pixel", far ? `${Math.min(1 / scale, 7)}px` : null);
  }

  /**
   * The id of the node whose name is at a point, in a picture that is zoomed out.
   * @param {import("../types.js").Point} point
   */
  nodeNamedAt(point) {
    return this.#farNames.nodeAt(point)?.id;
  }

  /** @param {string} id */
  focusNode(id) {
    const target = [...this.#nodes.element.children].find(
      (node) => node.getAttribute("data-id") === id,
    );
    if (target instanceof SVGElement) target.focus({ preventScroll: true });
  }

  /** @param {GraphData} data Its roots are ringed, and its nodes can be clicked and focused. */
  #drawNodes(data) {
    this.#roots.replaceChildren(
      ...data.roots.map((node) => outline(data.nodes[hostOf(data, node)], 5, { class: "bp-root" })),
    );
    const focused = document.activeElement;
    const id = this.#nodes.element.contains(focused) && focused?.getAttribute("data-id");
    const shown = data.nodes.filter((node) => !node.hidden);
    const targets = shown.map(({ id, kind, name, x, y, radius, observed }, place) => {
      const tabindex = place === 0 || shown.length <= MOST_TAB_STOPS ? 0 : -1;
      return { id, kind, name, x, y, radius, observed, tabindex };
    });
    this.#nodes.show(targets, (target) => {
      const { id, kind, name, observed, tabindex } = target;
      const label = `${kind} ${name}${observed === null ? "" : `, observed ${observed}`}`;
      const identity = { "data-node": name, "data-id": id, "data-kind": kind };
      const access = { role: "button", "aria-label": label, tabindex };
      return outline(target, 3, { class: "bp-node", ...identity, ...access });
    });
    if (!id || focused === document.activeElement) return;
    // The stage keeps the focus if that node has gone.
    this.element.focus({ preventScroll: true });
    this.focusNode(id);
  }

  /** @param {Event} event */
  #messageAt({ target }) {
    const edge =
      target instanceof Element && target.closest("[data-edge]")?.getAttribute("data-edge");
    return edge ? this.#arrows?.newest(Number(edge)) : undefined;
  }

  /** @param {number | undefined} number */
  #describe(number) {
    const { data } = this;
    if (number === undefined || !data) return this.showTooltip(null);
    const [edge, step, values] = data.messages[number];
    const [from, to] = routeOf(data, edge);
    this.showTooltip(
      stretchOf(data, edge).middle,
      ...rich([...nameOf(data.nodes[from]), " → ", ...nameOf(data.nodes[to])]),
      h("strong", {}, ` (${values.join(", ")}) `),
      h("small", {}, `step ${step + (data.offset ?? 0)}`),
    );
  }
}
