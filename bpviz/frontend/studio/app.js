// The app: one workspace and one player, which outlive Streamlit's reruns and changes of page.

import { div, h, isField, patch, prefersReducedMotion } from "../dom.js";
import { ChainTables } from "../drawers/chain-tables.js";
import { Formula } from "../drawers/formula.js";
import { Inspector } from "../drawers/inspector.js";
import { TextForm } from "../drawers/text-form.js";
import { CanvasTools } from "../editor/canvas-tools.js";
import { Editor } from "../editor/editor.js";
import { attachGestures } from "../editor/gestures.js";
import { handleDrawingKey } from "../editor/keys.js";
import { isNewLaunch } from "../keeping/autosave.js";
import { openFinder } from "../player/finder.js";
import { Player } from "../player/player.js";
import { SceneCatalogue } from "../scenes/catalogue.js";
import { controlBars, drawControl } from "../scenes/controls.js";
import { pickVariable } from "../scenes/picking.js";
import { chooseFile, fulfil } from "../scenes/requests.js";
import { GraphStage } from "../stage/graph-stage.js";
import { reasons } from "../typing/reasons.js";
import { FoldedSwitches, NARROW } from "../widgets/folded-switches.js";
import { blurClickedButton, isTyping, listenForKeys } from "../widgets/input.js";
import { Notices } from "../widgets/notices.js";
import { togglePresenting } from "../widgets/presenting.js";
import { followLink, hasShareLink, openFiles } from "./sharing.js";
import { toolbar } from "./toolbar.js";
import { Welcome } from "./welcome.js";
import { Workspace } from "./workspace.js";

/** @type {(control: import("bpviz").Control) => control is import("bpviz").ChoiceControl} */
const isFolded = (control) => "folded" in control && Boolean(control.folded);

export class App {
  /** @type {Editor | undefined} */
  editor;
  /** @type {Inspector | undefined} */
  inspector;
  notices = new Notices();
  picker = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "Model file" });
  switches = new FoldedSwitches();
  #canvasTools = new CanvasTools();
  #welcome;
  #toolbar = h("div");
  #tools = h("div");
  #reasons = h("div");
  /** The page that the address bar names. */
  #page = "";
  /** The page of the scene on show, which lags behind while another is on its way. */
  #pageOnShow = "";
  /** The id of the model on show, which lags behind likewise. */
  #modelOnShow = "";

  /**
   * @param {import("bpviz").AppSettings} settings
   * @param {Promise<any>} plotly
   * @param {import("../widgets/navigation.js").Navigation} navigation
   */
  constructor(settings, plotly, navigation) {
    this.settings = settings;
    this.navigation = navigation;
    this.player = new Player(plotly);
    this.catalogue = new SceneCatalogue(settings.catalogue);
    this.workspace = new Workspace(this.catalogue, settings.openings, {
      looking: () => ({
        step: this.player.position,
        keys: this.#drawers.flatMap(({ key }) => key ?? []),
      }),
      show: (scene, fetchPanels, change, view) => {
        [this.#pageOnShow, this.#modelOnShow] = [view.page, this.workspace.modelId];
        // The user may have begun to edit a node while another method's scene was on its way.
        const isEditing = !change.refit && this.inspector?.element.contains(document.activeElement);
        const isSelected = this.editor?.selected || this.editor?.selectedLink;
        if (change.position !== undefined && isSelected && !isEditing) this.editor?.select(null);
        // A link's refusal may come ahead of a slow first scene, which is no reason to withdraw it.
        if (this.player.scene && (change.edited || change.refit)) this.notices.dismissError();
        this.player.show(scene, fetchPanels, change);
        if (scene.playing && change.position === 0 && !prefersReducedMotion()) this.player.toggle();
      },
      complain: this.notices.complain,
      tell: this.notices.tell,
    });
    this.player.drafts = this.workspace.drafts;
    this.player.explanation.before(this.#reasons);
    this.forms = {
      tables: new ChainTables("Tables", this.workspace, this.player),
      formula: new Formula("Formula and tables", this.workspace, this.player),
      texts: new TextForm("Data and features", this.workspace, this.player),
    };
    this.forms.texts.chooseFile = (control) => chooseFile(this, control);
    this.#welcome = new Welcome(this);
    this.player.canvas.prepend(this.#tools);
    this.player.canvas.append(this.notices.element);
    this.element = div("bp bp-column bp-app", this.#toolbar, this.player.element, this.picker);
    this.#listen();
  }

  /** @returns {import("../drawers/drawer.js").Drawer[]} */
  get #drawers() {
    return [this.inspector ?? [], Object.values(this.forms)].flat();
  }

  /** Whether another model is slow to take the place of the one on show, and would get its edits. */
  get #isBeingReplaced() {
    const { outdated, modelId, pending } = this.workspace;
    const isOpening = pending.some(({ op }) => this.settings.openings.includes(op));
    return outdated && (isOpening || modelId !== this.#modelOnShow);
  }

  /** The editor, while its stage is on show. */
  get drawing() {
    return this.editor?.stage === this.player.stages[0] ? this.editor : undefined;
  }

  /** @param {string} page The one that the address names. */
  turnTo(page) {
    if (page !== this.#page) for (const drawer of this.#drawers) drawer.close();
    this.#page = page;
    // A link turns the page itself, so that Undo can turn it back.
    if (page === this.workspace.view.page || (hasShareLink() && this.workspace.work)) return;
    this.workspace.turnTo(page, this.#firstExample(page));
  }

  /** @type {(page: string) => void} Turn to a page, here and in the address. */
  navigateTo(page) {
    this.turnTo(page);
    this.navigation.go(page);
  }

  /** @type {(page: string, text: string) => Promise<void>} Open a step's model on another page. */
  async takeTo(page, text) {
    const opening = this.workspace.openOn(page, { op: "open_text", text });
    this.navigateTo(page);
    if (await opening)
      this.notices.tell("This is that step's model. Undo brings back the one before.");
  }

  /** Start from a blank canvas in the studio. */
  async startNewModel() {
    const [studio] = Object.keys(this.settings.pages);
    const opening = this.workspace.openOn(studio, {
      op: "open_tree",
      shape: "blank",
      size: 1,
      seed: 0,
    });
    if (this.#page !== studio) this.navigateTo(studio);
    await opening;
  }

  /** Start a new model, with the cursor in the box for its formula. */
  async typeNewModel() {
    await this.startNewModel();
    this.forms.formula.close();
    this.forms.formula.toggle();
  }

  /** @type {(page: string) => import("bpviz").Operation} */
  #firstExample(page) {
    return { op: "open_example", name: this.catalogue.pages[page].firstExample };
  }

  /** @param {"undo" | "redo"} op */
  undoOrRedo(op) {
    if (!this.workspace.declared.needsModel) return;
    this.notices.dismiss();
    const { order } = this.workspace;
    if (op === "undo" && this.drawing?.tool === "order" && order.length)
      return this.workspace.eliminate(order.slice(0, -1));
    this.workspace.perform({ op });
  }

  /** Open a link, the model that the server was given, the last work or the first example. */
  start() {
    const { workspace, settings } = this;
    const hadWork = Boolean(workspace.work);
    if (!hadWork && !workspace.tasks.length)
      workspace.perform(this.#firstExample(workspace.view.page));
    if (settings.launchedWith && isNewLaunch(settings.launchedWith)) {
      workspace.perform({ op: "open_text", text: settings.launchedWith });
    }
    this.#followLink(hadWork);
    workspace.sync();
  }

  /** @param {boolean} hadWork */
  async #followLink(hadWork) {
    if ((await followLink(this.workspace, this.#page)) && hadWork && this.workspace.past.length)
      this.notices.tell("This is the shared model. Undo goes back to where you were.");
  }

  #listen() {
    const { player, workspace, element } = this;
    let noticed = workspace.work?.id;
    workspace.addEventListener("change", () => {
      // What was said of one model is not true of the next.
      if (noticed && noticed !== workspace.work?.id) this.notices.dismiss();
      noticed = workspace.work?.id;
      if (workspace.tasks.length) player.panels?.holdBack();
      this.draw();
      if (!workspace.busy) this.#matchPageAndModel();
    });
    player.addEventListener("scene", () => this.#attachEditor());
    player.addEventListener("play", () => this.#drawers.forEach((drawer) => drawer.close()));
    player.addEventListener("panels", () => this.#drawers.forEach((drawer) => drawer.draw()));
    player.addEventListener("step", () => {
      this.inspector?.draw();
      this.#welcome.draw();
      if (player.scene?.controls?.flat().some(({ kind }) => kind === "timeline")) this.#drawTools();
    });
    player.ask = (option) => fulfil(this, option);
    player.onPick = ({ id, kind, node = "" }) => {
      if (kind === "clique") player.seek(player.step, `node:${id}`);
      if (kind === "variable" && !this.drawing) this.choose(node);
    };
    NARROW.addEventListener("change", () => this.draw());
    addEventListener("hashchange", () => this.#followLink(true));
    listenForKeys(element, (event) => this.#handleKey(event));
    // Text still in a field counts as an edit, and must be in the queue before the page goes.
    addEventListener("beforeunload", (event) => {
      if (isField(document.activeElement)) document.activeElement.blur();
      if (workspace.unsaved) event.preventDefault();
    });
    element.onclick = blurClickedButton;
    element.addEventListener("presenting", () => this.editor?.select(null));
    this.picker.onchange = () => {
      if (this.picker.files) openFiles(workspace, this.picker.files, this.settings.largestFile);
      this.picker.value = "";
    };
    element.ondragover = (event) => event.preventDefault();
    element.ondrop = (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      openFiles(workspace, event.dataTransfer.files, this.settings.largestFile);
    };
  }

  /** The page follows a model of the other kind that has been opened, and an Undo that turns it. */
  #matchPageAndModel() {
    const { work, view } = this.workspace;
    if (!work || !this.element.isConnected) return;
    const page = this.catalogue.pageFor(work, view.page);
    if (page !== view.page || page !== this.#page) this.navigateTo(page);
  }

  /** Give the studio's stage its drawing tools, once it exists. */
  #attachEditor() {
    const [stage] = this.player.stages;
    const data = this.player.scene?.stages[0];
    if (this.editor || !(data?.kind === "graph" && data.editable && stage instanceof GraphStage))
      return;
    this.editor = new Editor(this.workspace, stage);
    this.inspector = new Inspector(this.editor);
    this.editor.addEventListener("formula", () => {
      this.editor?.select(null);
      this.forms.formula.toggle();
    });
    this.editor.addEventListener("change", () => {
      if (this.editor?.selected || this.editor?.selectedLink) this.forms.formula.close();
      this.#plot(this.editor?.selected?.match(/^variable:(.*)/)?.[1]);
      this.draw();
    });
    attachGestures(this.editor);
  }

  /** @param {string} variable Is opened, plotted or picked, as a click on it would have it. */
  choose(variable) {
    this.drawing?.select(`variable:${variable}`);
    this.#plot(variable);
    pickVariable(this, variable);
  }

  /** @param {string} [variable] Is plotted, if the scene plots one variable. */
  #plot(variable) {
    const { workspace, player } = this;
    const { clicked } = workspace.declared;
    if (variable && player.scene?.subject && clicked && variable !== workspace.view[clicked])
      workspace.look({ [clicked]: variable });
  }

  /** Open the search for a variable. */
  find() {
    const anchor = this.#toolbar.querySelector(".bp-actions") ?? this.#toolbar;
    openFinder(anchor, this.player, ({ name }) => this.choose(name));
  }

  /** The controls that depend on the model or the run. */
  get #ownControls() {
    const isCurrent = this.workspace.view.page === this.#pageOnShow && !this.#isBeingReplaced;
    return (isCurrent && this.player.scene?.controls) || [];
  }

  #drawTools() {
    const { view } = this.workspace;
    const own = this.#ownControls.map((row) => row.filter((control) => !isFolded(control)));
    const rows = [...own, this.catalogue.controlsOf(view)];
    /** @param {import("bpviz").Control[]} controls */
    const drawn = (controls) => controls.flatMap((control) => drawControl(this, control));
    patch(
      this.#tools,
      this.catalogue.pages[view.page].drawable
        ? this.#canvasTools.draw(
            this.drawing,
            drawn(this.catalogue.controlsOf(view)),
            drawn(own.flat()),
          )
        : h("div", {}, ...controlBars(this, rows)),
    );
  }

  draw() {
    const [{ workspace }, editor] = [this, this.drawing];
    const folded = [...workspace.declared.switches, ...this.#ownControls.flat().filter(isFolded)];
    patch(this.#toolbar, toolbar(this, folded));
    this.#welcome.draw();
    if (editor?.tool === "order" && !this.player.scene?.order) editor.tool = "select";
    editor?.draw();
    for (const drawer of this.#drawers) drawer.draw();
    this.player.stageRow.inert = this.player.side.inert = this.#isBeingReplaced;
    const { needsModel } = workspace.declared;
    this.#drawTools();
    patch(this.#reasons, reasons(workspace.drafts, needsModel));
    this.player.element.classList.toggle("bp-outdated", workspace.outdated);
    this.element.dataset.page = workspace.view.page;
    this.element.classList.toggle("bp-modelless", !needsModel);
    this.element.ariaBusy = String(
      workspace.busy || (workspace.drafts.waiting > 0 && !workspace.cancelled),
    );
    const [lost] = workspace.saved.atRisk;
    this.notices.showStatus(
      workspace,
      `Your edits are kept${workspace.queueIsKept ? "" : " while this tab is open"}, and will go through by themselves.`,
      lost &&
        `This browser has no room to keep “${lost.title}”, or its storage is switched off. ` +
          "Save it before you close the tab: File, then Back up everything.",
    );
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    if (this.drawing && !this.#isBeingReplaced && handleDrawingKey(this.drawing, event))
      return true;
    if (this.player.handleKey(event)) return true;
    const { target } = event;
    const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    const midEdit =
      isField(target) && (target.value !== target.defaultValue || target.dataset.unused);
    if (command && !midEdit && (key === "z" || key === "y")) {
      this.undoOrRedo(key === "y" || event.shiftKey ? "redo" : "undo");
      return true;
    }
    if (command || isTyping(event)) return false;
    if (key === "/") this.find();
    if (key === "p") togglePresenting(this.element);
    return key === "/" || key === "p";
  }
}
