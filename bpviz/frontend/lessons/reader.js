// One lesson: a cursor over its scenes, each of which may ask a question and then answer it.

import { div, h, patch } from "../dom.js";
import { button, iconButton } from "../widgets/controls.js";
import { hasModifier, isTyping } from "../widgets/input.js";
import { showLink } from "../widgets/popovers.js";
import { isPresenting } from "../widgets/presenting.js";
import { addressOf } from "./address.js";
import { hasMoreBelow, scrollByPage } from "./fitting.js";
import { LiveView } from "./live-view.js";
import { progressIn, updateProgress } from "./progress.js";
import { LETTERS, script } from "./script.js";

/** @import {Lesson} from "bpviz" */

export class Reader {
  /** @type {Lesson} */
  lesson = { name: "", title: "", scenes: [], models: [] };
  #number = 0;
  #answered = false;
  /** @type {number | null} */
  #picked = null;
  #bar = h("div");
  #script = h("div", { class: "bp-script-place", "aria-live": "polite" });

  /**
   * @param {import("../studio/app.js").App} app
   * @param {{present: () => void, leave: (by: number) => void}} page `leave` goes to another lesson.
   */
  constructor(app, page) {
    this.app = app;
    this.page = page;
    this.live = new LiveView(app);
    this.live.player.canvas.prepend(this.#script);
    const drawBar = () => this.#drawBar();
    this.live.player.addEventListener("step", drawBar);
    this.live.player.addEventListener("scene", drawBar);
    this.live.addEventListener("explained", drawBar);
    this.live.player.explanation.addEventListener("scroll", drawBar);
    this.element = div("bp-column bp-lesson", this.#bar, this.live.player.element);
  }

  get #scene() {
    return this.lesson.scenes[this.#number];
  }

  get #part() {
    return (this.#answered && this.#scene.answer) || this.#scene.opening;
  }

  get #asking() {
    return Boolean(this.#scene.answer) && !this.#answered;
  }

  /** The stops before and after the step on show. An open question has only its first. */
  get #stops() {
    const { position, busy } = this.live.workspace;
    const last = busy ? Infinity : (this.live.player.scene?.steps ?? 0);
    const [here, stops] = [Math.min(position, last), this.#asking ? [] : this.#part.stops];
    return {
      before: stops.findLast((stop) => Math.min(stop, last) < here),
      after: stops.find((stop) => Math.min(stop, last) > here),
    };
  }

  /** While presenting, whatever is out of sight below is shown before the lesson goes on. */
  get #unread() {
    if (!isPresenting() || this.live.workspace.busy) return undefined;
    return [this.#script, this.live.player.explanation].find(hasMoreBelow);
  }

  get address() {
    return addressOf({ lesson: this.lesson.name, scene: this.#scene.id, answered: this.#answered });
  }

  /** @type {(lesson: Lesson, place: import("./address.js").Place) => void} */
  open(lesson, { scene, answered }) {
    this.lesson = lesson;
    const number = lesson.scenes.findIndex(({ id }) => id === scene);
    this.#go(Math.max(number, 0), number >= 0 && answered);
    if (scene && number < 0)
      this.live.notices.tell("That scene is no longer in this lesson, so here is its first.");
  }

  forwards() {
    const [{ after }, unread] = [this.#stops, this.#unread];
    if (unread) scrollByPage(unread, 1);
    else if (this.#asking) this.#go(this.#number, true);
    else if (after !== undefined) this.live.seek(after);
    else if (this.#number + 1 < this.lesson.scenes.length) this.#go(this.#number + 1);
    else this.page.leave(1);
  }

  backwards() {
    const { before } = this.#stops;
    const paged = [this.live.player.explanation, this.#script].find(({ scrollTop }) => scrollTop);
    if (paged && isPresenting()) scrollByPage(paged, -1);
    else if (before !== undefined) this.live.seek(before);
    else if (this.#answered) this.#go(this.#number);
    else if (this.#number) this.#go(this.#number - 1, true, -1);
  }

  /**
   * Returns whether the key was the lesson's.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    const { key } = event;
    if (hasModifier(event)) return false;
    if (isTyping(event) && !key.startsWith("Page")) return false;
    // Some clickers send arrows.
    const clicker = isPresenting();
    const choice = LETTERS.indexOf(key.toLowerCase());
    if (key === "PageDown" || (clicker && key === "ArrowRight")) this.forwards();
    else if (key === "PageUp" || (clicker && key === "ArrowLeft")) this.backwards();
    else if (key.toLowerCase() === "p") this.page.present();
    else if (choice in this.#scene.opening.choices) this.#pick(choice);
    else return !(this.#asking && key === " ") && this.live.player.handleKey(event);
    return true;
  }

  /** @param {number} choice */
  #pick(choice) {
    if (this.#asking) this.#go(this.#number, true, 0, choice);
  }

  /** @type {(number: number, answered?: boolean, stop?: number, picked?: number | null) => void} */
  #go(number, answered = false, stop = 0, picked = null) {
    const { name, models, scenes } = this.lesson;
    [this.#number, this.#picked] = [number, picked];
    this.#answered = answered && Boolean(this.#scene.answer);
    const [scene, part] = [this.#scene, this.#part];
    updateProgress(name, (progress) => {
      progress.at = scene.id;
      const right = picked === null ? null : scene.opening.choices[picked].right;
      if (!this.#asking && !Object.hasOwn(progress.done, scene.id)) progress.done[scene.id] = right;
    });
    history.replaceState(history.state, "", this.address);
    for (const popover of this.element.closest(".bp")?.querySelectorAll("[popover]") ?? [])
      popover.remove();
    const hadFocus = this.#script.contains(document.activeElement);
    const text = script(scene, this.#answered, this.#picked, (choice) => this.#pick(choice));
    this.#script.replaceChildren(text);
    this.#script.scrollTop = 0;
    const position = part.stops.at(stop) ?? 0;
    this.live.open(models[part.model], part, { held: this.#asking, position });
    this.#drawBar();
    if (hadFocus) /** @type {HTMLElement | null} */ (this.#bar.querySelector(".bp-next"))?.focus();
    const next = this.#asking ? scene.answer : scenes[number + 1]?.opening;
    if (next) this.live.workspace.prefetch(models[next.model], next.view, next.stops[0]);
  }

  #drawBar() {
    const { name, title, scenes } = this.lesson;
    const { done } = progressIn(name);
    const dots = scenes.map((scene, number) =>
      button(String(number + 1), () => this.#go(number), {
        look: Object.hasOwn(done, scene.id) ? "bp-scene-done" : "",
        title: scene.title,
        "aria-label": `Scene ${number + 1}: ${scene.title}`,
        "aria-current": number === this.#number ? "step" : null,
      }),
    );
    const { before, after } = this.#stops;
    const last = this.#number === scenes.length - 1;
    const onwards = last ? "Finish" : "Next scene";
    const next = this.#asking ? "Show the answer" : after === undefined ? onwards : "Continue";
    const isFirst = !this.#number && !this.#answered && before === undefined;
    const toOtherPages = Object.entries(this.#part.opensIn).map(([page, label]) =>
      button(label, () => this.live.takeTo(page)),
    );
    const said = "This link opens the lesson at this scene.";
    const bar = div(
      "bp-row bp-toolbar bp-lesson-bar",
      button("All lessons", () => this.page.leave(0), { icon: "previous" }),
      h("h1", {}, title),
      h("nav", { "aria-label": "Scenes" }, ...dots),
      div(
        "bp-row bp-actions",
        ...toOtherPages,
        button("Share", (anchor) => showLink(anchor, "Link to this scene", location.href, said)),
        iconButton("Present", "present", this.page.present, { title: "Present (P)" }),
      ),
      button("Back", () => this.backwards(), {
        look: isFirst ? "bp-outlined bp-spent" : "bp-outlined",
        title: "Page Up",
      }),
      button(this.#unread ? "More ↓" : next, () => this.forwards(), {
        look: this.#asking ? "bp-next bp-outlined" : "bp-next bp-primary",
        title: "Page Down",
      }),
    );
    patch(this.#bar, bar);
  }
}
