// The app: one workspace and one player, which outlive Streamlit's reruns and changes of page.

import { h, isField, isTyping, patch } from "../dom.js";
import { isNewLaunch } from "../keeping/autosave.js";
import { Player } from "../player/player.js";
import { togglePresenting } from "../presenting.js";
import { GraphStage } from "../stage/graph-stage.js";
import { reasons } from "../typing/reasons.js";
import { canvasTools } from "./canvas-tools.js";
import { ChainTables } from "./chain-tables.js";
import { handleDrawingKey } from "./drawing-keys.js";
import { Editor } from "./editor.js";
import { attachGestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { Notices } from "./notices.js";
import { pageTools } from "./page-tools.js";
import { fulfil, turnPage } from "./requests.js";
import { sceneControl } from "./scene-controls.js";
import { followLink, openFiles } from "./sharing.js";
import { TextForm } from "./text-form.js";
import { Toolbar } from "./toolbar.js";
import { suits, Workspace } from "./workspace.js";

const hasLink = () => location.hash.startsWith("#share=");
const FIRST_GAUSSIAN = "gaussian-chain";

export class App {
  /** @type {Editor | undefined} */
  editor;
  /** @type {Inspector | undefined} */
  inspector;
  notices = new Notices();
  tools = h("div");
  #reasons = h("div");
  /** The page that the address bar names. */
  #page = "";

  /**
   * @param {import("../types.js").Settings} settings
   * @param {Promise<any>} plotly
   */
  constructor(settings, plotly) {
    this.settings = settings;
    this.player = new Player(plotly);
    this.workspace = new Workspace(settings.view, {
      looking: () => ({
        step: this.player.position,
        keys: this.#drawers.flatMap(({ key }) => key ?? []),
      }),
      show: (scene, fetchPanels, change) => {
        // The user may have begun to edit a node while another method's scene was on its way.
        const isEditing = !change.refit && this.inspector?.element.contains(document.activeElement);
        if (change.position !== undefined && !isEditing) this.editor?.select(null);
        if (change.edited || change.refit) this.notices.dismissError();
        this.player.show(scene, fetchPanels, change);
      },
      complain: (message) => this.notices.complain(message),
      tell: (message) => this.notices.tell(message),
    });
    this.player.drafts = this.workspace.drafts;
    this.player.explanation.before(this.#reasons);
    this.toolbar = new Toolbar(this);
    this.chainTables = new ChainTables("Tables", this.workspace, this.player);
    this.form = new TextForm("Data and features", this.workspace, this.player);
    this.player.canvas.prepend(this.tools);
    this.player.canvas.append(this.notices.element);
    this.element = h(
      "div",
      { class: "bp bp-app" },
      this.toolbar.element,
      this.player.element,
      this.toolbar.picker,
    );
    this.#listen();
  }

  /** @returns {import("./drawer.js").Drawer[]} */
  get #drawers() {
    return [this.inspector ?? [], this.chainTables, this.form].flat();
  }

  /** The editor, while its stage is on show. */
  get #drawing() {
    return this.editor?.stage === this.player.stages[0] ? this.editor : undefined;
  }

  /** @param {string} page */
  turnTo(page) {
    if (page !== this.#page) for (const drawer of this.#drawers) drawer.close();
    this.#page = page;
    // A link turns the page itself, so that Undo can turn it back.
    if (page === this.workspace.view.page || (hasLink() && this.workspace.work)) return;
    this.workspace.turnTo(page, this.#firstExample(page));
  }

  /** @type {(page: string) => import("bpviz").Operation} */
  #firstExample(page) {
    return {
      op: "open_example",
      name: page === "gaussians" ? FIRST_GAUSSIAN : this.settings.firstExample,
    };
  }

  /** @param {"undo" | "redo"} op */
  travel(op) {
    if (this.#modelless) return;
    this.notices.dismiss();
    const { order } = this.workspace.view;
    if (op === "undo" && this.#drawing?.tool === "order" && order.length) {
      return this.workspace.look(
        { order: order.slice(0, -1) },
        this.workspace.stepAfter(order.slice(1)),
      );
    }
    this.workspace.perform({ op });
  }

  /** Open a link, the model that the server was given, the last work or the first example. */
  async start() {
    const { workspace, settings } = this;
    const hadWork = Boolean(workspace.work);
    if (!hadWork && !workspace.tasks.length)
      workspace.perform(this.#firstExample(workspace.view.page));
    if (settings.launchedWith && isNewLaunch(settings.launchedWith)) {
      workspace.perform({ op: "open_text", text: settings.launchedWith });
    }
    const following = this.#followLink(hadWork);
    workspace.sync();
    await following;
  }

  present() {
    togglePresenting(this.element);
  }

  /** @param {boolean} hadWork */
  async #followLink(hadWork) {
    if ((await followLink(this.workspace, this.#page)) && hadWork && this.workspace.past.length)
      this.notices.tell("This is the shared model. Undo goes back to where you were.");
  }

  #listen() {
    const { player, workspace, element } = this;
    workspace.addEventListener("change", () => {
      this.draw();
      if (!workspace.busy) this.#matchPageAndModel();
    });
    player.addEventListener("scene", () => this.#equip());
    player.addEventListener("play", () => this.#drawers.forEach((drawer) => drawer.close()));
    player.addEventListener("panels", () => this.#drawers.forEach((drawer) => drawer.draw()));
    player.addEventListener("step", () => {
      this.inspector?.draw();
      if (player.scene?.temperatures) patch(this.tools, pageTools(this));
    });
    player.addEventListener("request", (event) =>
      fulfil(this, /** @type {CustomEvent} */ (event).detail),
    );
    player.stageRow.onclick = (event) => this.#choosePlotted(event);
    player.stageRow.onkeydown = (event) =>
      void (event.key === "Enter" && this.#choosePlotted(event));
    addEventListener("hashchange", () => this.#followLink(true));
    addEventListener("keydown", (event) => this.#key(event), { capture: true });
    // Text still in a field counts as an edit, and must be in the queue before the page goes.
    addEventListener("beforeunload", (event) => {
      if (isField(document.activeElement)) document.activeElement.blur();
      if (workspace.unsaved) event.preventDefault();
    });
    // A clicked button gives up the focus, or Space would press it again instead of playing.
    element.onclick = ({ detail }) => {
      if (detail && document.activeElement instanceof HTMLButtonElement)
        document.activeElement.blur();
    };
    element.addEventListener("presenting", () => this.editor?.select(null));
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
    if (!suits(work, view.page)) turnPage(this, work.gaussian ? "gaussians" : "studio");
    else if (view.page !== this.#page) turnPage(this, view.page);
  }

  /** Whether the scene on show has nothing to do with the model. */
  get #modelless() {
    return this.workspace.view.page === "families" && this.workspace.view.aspect !== "graph";
  }

  /** Give the studio's stage its drawing tools, once it exists. */
  #equip() {
    const [stage] = this.player.stages;
    if (
      this.editor ||
      this.player.scene?.stages[0].id !== "studio" ||
      !(stage instanceof GraphStage)
    )
      return;
    this.editor = new Editor(this.workspace, stage);
    this.inspector = new Inspector(this.editor);
    this.editor.addEventListener("change", () => {
      const subject = this.editor?.selected?.match(/^variable:(.*)/)?.[1];
      if (subject && this.player.scene?.subject && subject !== this.workspace.view.subject)
        this.workspace.look({ subject });
      this.draw();
    });
    attachGestures(this.editor);
  }

  /** @param {Event} event */
  #choosePlotted({ target }) {
    const subject =
      target instanceof Element &&
      target.matches("[data-kind=variable]") &&
      target.getAttribute("data-node");
    if (subject && this.player.scene?.subject && !this.#drawing) this.workspace.look({ subject });
  }

  draw() {
    const [{ workspace }, editor] = [this, this.#drawing];
    this.toolbar.draw();
    if (editor?.tool === "order" && !this.player.scene?.order) editor.tool = "select";
    editor?.draw();
    for (const drawer of this.#drawers) drawer.draw();
    const { page } = workspace.view;
    const own = () =>
      (this.player.scene?.controls ?? []).flat().map((control) => sceneControl(this, control));
    const drawable = page === "studio" || page === "gaussians";
    patch(
      this.tools,
      drawable ? canvasTools(workspace, editor, page === "studio" ? [] : own()) : pageTools(this),
    );
    patch(this.#reasons, reasons(workspace.drafts, !this.#modelless));
    this.player.element.classList.toggle("bp-outdated", workspace.outdated);
    this.element.dataset.page = page;
    this.element.classList.toggle("bp-modelless", this.#modelless);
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
  #key(event) {
    if (!this.element.isConnected) return;
    const drawn = this.#drawing && handleDrawingKey(this.#drawing, event);
    if (drawn || this.player.handleKey(event) || this.#shortcut(event)) {
      event.preventDefault();
      // Streamlit has single-key shortcuts of its own.
      event.stopPropagation();
    }
  }

  /** @param {KeyboardEvent} event */
  #shortcut(event) {
    const { target } = event;
    const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    const midEdit =
      isField(target) && (target.value !== target.defaultValue || target.dataset.unused);
    if (command && !midEdit && (key === "z" || key === "y")) {
      this.travel(key === "y" || event.shiftKey ? "redo" : "undo");
      return true;
    }
    if (key !== "p" || command || isTyping(event)) return false;
    this.present();
    return true;
  }
}
