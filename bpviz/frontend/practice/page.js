// The practice page: an exercise on the player's stage, with the fields for its answers.

import { h, isField, patch } from "../dom.js";
import { gridsInRow } from "../player/grid.js";
import { Player } from "../player/player.js";
import { GraphStage } from "../stage/graph-stage.js";
import { Notices } from "../widgets/notices.js";
import { blanksInLine, blanksInTable, draftOf } from "./blanks.js";
import { footer } from "./footer.js";
import { homeworkSheet } from "./homework.js";
import { Session } from "./session.js";
import { signpostArrows } from "./signposts.js";
import { LINK, toolbar } from "./toolbar.js";

/** @import {Signpost, MarkedExercise} from "bpviz" */
/** @typedef {HTMLInputElement | HTMLSelectElement} Blank */

export class PracticePage {
  /** The key of the question in hand. */
  current = "";
  notices = new Notices();
  #toolbar = h("div");
  #footer = h("div");
  #tables = h("div", {
    class: "bp-given bp-tables",
    role: "region",
    "aria-label": "Tables",
    tabindex: 0,
  });
  /** What was last drawn, to tell a new exercise and a new answer from a redraw. */
  #drawn = { id: "", messages: "" };
  #checked = false;
  /** Whether the user has typed or moved the focus since asking for the last check. */
  #wentOn = false;

  /** @param {import("../studio/app.js").App} app */
  constructor(app) {
    this.app = app;
    this.session = new Session(app.workspace);
    this.player = new Player(app.player.plotly);
    this.player.transport.element.replaceWith(this.#footer);
    this.player.canvas.append(this.#tables, this.notices.element);
    this.element = h("div", { class: "bp bp-app bp-practice" }, this.#toolbar, this.player.element);
    this.#listen();
  }

  /** Called whenever the page is turned to. The studio's model may have changed meanwhile. */
  enter() {
    if (!this.#followLink()) this.session.open({});
  }

  /** Check what is typed or, if that is done, go on. */
  submit() {
    const { session } = this;
    this.#wentOn = false;
    session.act((progress, { blanks, rows, next }, { mostTries }) => {
      this.#checked = true;
      if (next) progress.at = next;
      for (const row of rows ?? []) progress.tries[row.key] = [draftOf(session, row)];
      if (!blanks) return;
      const [tries, draft] = [progress.tries[blanks.key] ?? [], draftOf(session, blanks)];
      const others = tries.filter((cells) => JSON.stringify(cells) !== JSON.stringify(draft));
      progress.tries[blanks.key] = [...others, draft].slice(-mostTries);
    });
  }

  /** @param {Pick<Signpost, "key" | "edge">} signpost */
  choose({ key, edge }) {
    const { session } = this;
    if (session.turn?.rows) return this.#blanks(key)[0]?.focus();
    session.act((progress) => {
      if (session.setup.activity !== "scheduler") progress.at = key;
      else if (edge !== null) progress.clicks.push(edge);
    });
  }

  startAgain() {
    const before = structuredClone(this.session.progress);
    const { id } = this.#drawn;
    const undo = () => {
      this.notices.dismiss();
      this.session.act((progress) => id === this.#drawn.id && Object.assign(progress, before));
    };
    this.session.startAgain();
    this.notices.complain("Your answers are cleared.", { label: "Undo", choose: undo });
  }

  #followLink() {
    if (!location.hash.startsWith(LINK)) return false;
    const setup = Object.fromEntries(new URLSearchParams(location.hash.slice(LINK.length)));
    // Left in place, a refresh would lead back to it from whatever was chosen since.
    history.replaceState(history.state, "", location.pathname + location.search);
    this.session.open(() => setup, false);
    return true;
  }

  #listen() {
    const { session, player } = this;
    session.addEventListener("turn", () => session.turn && this.#draw(session.turn));
    session.addEventListener("refusal", (event) =>
      this.notices.complain(/** @type {CustomEvent} */ (event).detail),
    );
    session.addEventListener("status", () => {
      this.element.ariaBusy = String(session.busy);
      const unsaved = "This browser has no room for your answers, so a refresh will lose them.";
      const kept = "Your answers are kept, and will be marked as soon as possible.";
      this.notices.showStatus(session, kept, session.unsaved ? unsaved : "");
    });
    for (const type of ["input", "focusin"])
      player.explanation.addEventListener(type, () => (this.#wentOn = true));
    addEventListener("hashchange", () => this.element.isConnected && this.#followLink());
    addEventListener("keydown", (event) => this.#key(event), { capture: true });
    player.stageRow.addEventListener("click", (event) => this.#pick(event), { capture: true });
    player.explanation.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLElement && target.dataset.key) this.#attendTo(target.dataset);
    });
  }

  /** @param {MarkedExercise} turn */
  #draw(turn) {
    const { session, player } = this;
    if (!session.opened) return;
    const { explanation } = player;
    const [{ id }, messages] = [session.opened, JSON.stringify(turn.stage.messages.toSorted())];
    const [refit, checked, { scrollTop }] = [id !== this.#drawn.id, this.#checked, explanation];
    const arrived = !refit && !turn.rows && messages !== this.#drawn.messages;
    const focused = document.activeElement;
    // A check leads to the first wrong entry, unless the user is at work in another.
    const leads = checked && !this.#wentOn;
    const moved = refit || this.current !== turn.at;
    [this.#drawn, this.#checked] = [{ id, messages }, false];
    if (refit || checked) this.notices.dismissError();
    if (!turn.rows || refit) this.current = turn.at;
    if (turn.blanks) session.progress.at = turn.at;

    this.#tables.replaceChildren(...gridsInRow(turn.tables ?? []));
    this.#tables.hidden = !turn.tables?.length;
    const panels = { "step:0": turn.panel, "step:1": turn.panel };
    const scene = { steps: 1, phases: [], headline: [], stages: [turn.stage], panels };
    /** @param {string[]} keys */
    const nothingMore = async (keys) => Object.fromEntries(keys.map((key) => [key, null]));
    player.show(scene, nothingMore, { position: Number(!arrived), refit });
    // Only a step forward sets a message travelling.
    if (arrived) player.seek(1);
    else if (moved && !turn.rows) this.#lightUp(turn.panel.focus[0]);

    const stage = /** @type {GraphStage} */ (player.stages[0]);
    const arrows = signpostArrows(stage, turn, (signpost) => this.choose(signpost));
    if (stage.sketchLayer.firstElementChild) patch(stage.sketchLayer.firstElementChild, arrows);
    else stage.sketchLayer.append(arrows);
    this.#drawBlanks(turn);
    patch(this.#toolbar, toolbar(this, session.opened));
    this.#drawPlace(turn);
    for (const said of explanation.querySelectorAll(":scope > .bp-text"))
      player.announcer.append(` ${said.textContent}`);
    if (!turn.rows) return this.#focusAnswer(turn, moved || leads ? null : focused);
    explanation.scrollTop = refit ? 0 : scrollTop;
    if (leads && turn.at) this.#blanks(turn.at)[0].focus();
    else if (!refit) this.#refocus(focused);
    if (leads) this.#row(turn.at)?.scrollIntoView({ block: "center" });
  }

  /** @param {MarkedExercise} turn */
  #drawBlanks(turn) {
    const { session, player } = this;
    const { blanks, rows } = turn;
    const given = player.explanation.querySelector(".bp-tables");
    player.explanation.classList.toggle("bp-homework", Boolean(rows));
    if (rows) player.explanation.append(...homeworkSheet(this, turn));
    if (blanks?.chooses) given?.after(blanksInLine(session, blanks));
    if (!blanks || blanks.chooses || !given) return;
    const leadsTo = h("span", { class: "bp-leads-to", "aria-hidden": true }, "→");
    given.append(
      h(
        "div",
        { class: "bp-outcome" },
        given.firstChild && leadsTo,
        blanksInTable(session, blanks),
      ),
    );
  }

  /** @param {MarkedExercise} turn */
  #drawPlace(turn) {
    patch(this.#footer, footer(this, turn));
    for (const arrow of this.player.stageRow.querySelectorAll(".bp-signpost"))
      arrow.classList.toggle("bp-asked", arrow.getAttribute("data-key") === this.current);
  }

  /** @type {(turn: MarkedExercise, focused: Element | null) => void} */
  #focusAnswer({ blanks, next }, focused) {
    if (document.querySelector(".bp-popover")) return;
    if (next) /** @type {HTMLElement} */ (this.#footer.querySelector(".bp-primary")).focus();
    if (!blanks || this.#refocus(focused)) return;
    const fields = this.#blanks(blanks.key);
    const first = fields.find((f) => f.ariaInvalid || !f.value) ?? fields[0];
    first.focus();
    if (isField(first)) first.select();
  }

  /**
   * Give the focus to what has replaced a control in the panel. Returns whether there was one.
   * @param {Element | null} old
   */
  #refocus(old) {
    if (!(old instanceof HTMLElement) || !old.dataset.key) return false;
    const { key, entry } = old.dataset;
    const heir = entry ? this.#blanks(key)[Number(entry)] : this.#row(key)?.querySelector("button");
    heir?.focus({ preventScroll: true });
    if (isField(heir) && isField(old)) heir.setSelectionRange(old.selectionStart, old.selectionEnd);
    return Boolean(heir);
  }

  /**
   * Light up, on the stage, what the field with the focus is about.
   * @param {DOMStringMap} field
   */
  #attendTo({ key = "", entry }) {
    const { turn } = this.session;
    const [stage] = this.player.stages;
    const row = turn?.rows?.find((row) => row.key === key);
    if (turn && row) {
      this.current = key;
      this.#lightUp(row.focus);
      this.#drawPlace(turn);
    }
    stage.point(Number(entry ?? 0));
  }

  /**
   * A click on a variable or a trellis cell is for the exercise, not for the stage.
   * @param {Event} event
   */
  #pick(event) {
    const { turn } = this.session;
    const target = event.target instanceof Element && event.target.closest(".bp-card, .bp-node");
    if (!turn || !target) return;
    event.stopPropagation();
    if (this.player.stages[0].camera.panned && event.type === "click") return;
    const node = turn.stage.nodes.findIndex(({ id }) => id === target.getAttribute("data-id"));
    const belief = turn.signposts.find(({ key }) => key === `belief:${node}`);
    if (belief) return this.choose(belief);
    if (node >= 0) return;
    const [column, state] = ["data-column", "data-state"].map((n) =>
      Number(target.getAttribute(n)),
    );
    const fields = this.#blanks(this.current);
    const chooser = fields[column];
    if (!(chooser instanceof HTMLSelectElement)) {
      const { focus = {} } = turn.rows?.find(({ key }) => key === this.current) ?? {};
      if ((turn.panel.focus[0] ?? focus).column === column) fields[state]?.focus();
      return;
    }
    chooser.selectedIndex = state + 1;
    chooser.dispatchEvent(new Event("input", { bubbles: true }));
    const path = fields.map((f) =>
      f.value ? /** @type {HTMLSelectElement} */ (f).selectedIndex - 1 : null,
    );
    this.#lightUp({ path, picked: path });
    // Enter should now check the path, not pick the same cell again.
    if (event.type === "click") chooser.focus({ preventScroll: true });
  }

  /** @param {import("bpviz").Focus} [focus] */
  #lightUp(focus = {}) {
    const offset = this.session.turn?.stage.offset ?? 0;
    this.player.stages[0].showStep(1 - offset, focus, 0, true);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { target, key } = event;
    if (!this.element.isConnected || !(target instanceof Element)) return;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("[popover]")) return;
    const fields = this.#blanks();
    const place = fields.findIndex((field) => field === target);
    const stride = { ArrowDown: 1, ArrowUp: -1 }[key];
    const leap = { PageDown: 1, PageUp: -1 }[key];
    if (key === "?") {
      /** @type {HTMLElement | null} */ (this.#footer.querySelector("[title='?']"))?.click();
    } else if (key === "Enter" && target.matches(".bp-card, .bp-node")) {
      this.#pick(event);
    } else if (key === "Enter" && !target.matches("button, a, [role=button]")) {
      const onward = place < 0 ? undefined : this.#onward(fields, place);
      if (onward) onward.focus();
      else this.submit();
    } else if (leap && this.session.setup.activity !== "scheduler") {
      const signposts = this.session.turn?.signposts ?? [];
      const neighbour = signposts[signposts.findIndex(({ key }) => key === this.current) + leap];
      if (neighbour) this.choose(neighbour);
    } else if (stride && isField(target) && place >= 0) {
      fields[place + stride]?.focus();
    } else if (!["0", "+", "=", "-"].includes(key) || !this.player.handleKey(event)) {
      return;
    }
    event.preventDefault();
    // Streamlit has single-key shortcuts of its own.
    event.stopPropagation();
  }

  /**
   * Where Enter leads from a field: to the next one if that is empty.
   * @type {(fields: Blank[], place: number) => Blank | undefined}
   */
  #onward(fields, place) {
    const [here, next] = fields.slice(place);
    // All of an answer's entries may be typed in its first field.
    const whole =
      isField(here) && here.dataset.entry === "0" && /[\d%)][\s;]+[\d.]|, /.test(here.value);
    const onward = whole
      ? fields.slice(place).find((f) => f.dataset.key !== here.dataset.key)
      : next;
    return onward?.value ? undefined : onward;
  }

  /** @type {(key?: string) => Blank[]} */
  #blanks(key) {
    const all = /** @type {NodeListOf<Blank>} */ (
      this.player.explanation.querySelectorAll(".bp-blank")
    );
    return [...all].filter((field) => key === undefined || field.dataset.key === key);
  }

  /** @param {string} key */
  #row(key) {
    return this.#blanks(key)[0]?.closest(".bp-answer");
  }
}
