// The app: one workspace and one player, which outlive Streamlit's reruns and changes of page.

import { h, isTyping, patch } from "../dom.js";
import { Player } from "../player/player.js";
import { isNewLaunch } from "./autosave.js";
import { canvasTools } from "./canvas-tools.js";
import { handleDrawingKey } from "./drawing-keys.js";
import { Editor } from "./editor.js";
import { attachGestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { Notices } from "./notices.js";
import { followLink, openFile } from "./sharing.js";
import { Toolbar } from "./toolbar.js";
import { Workspace } from "./workspace.js";

export class App {
  /** @type {Editor | undefined} */
  editor;
  /** @type {Inspector | undefined} */
  inspector;
  notices = new Notices();
  tools = h("div");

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
        keys: this.editor?.selected ? [`node:${this.editor.selected}`] : [],
      }),
      show: (scene, fetchPanels, change) => {
        if (change.position !== undefined) this.editor?.select(null);
        if (change.edited || change.refit) this.notices.dismiss();
        this.player.show(scene, fetchPanels, change);
      },
      complain: (message) => this.notices.complain(message),
    });
    this.toolbar = new Toolbar(this);
    this.player.canvas.append(this.tools, this.notices.element);
    this.element = h(
      "div",
      { class: "bp bp-app" },
      this.toolbar.element,
      this.player.element,
      this.toolbar.picker,
    );
    this.#listen();
  }

  /** Open a link, the model that the server was given, the last work or the first example. */
  async start() {
    const { workspace, settings } = this;
    const hadWork = Boolean(workspace.work);
    if (!hadWork && !workspace.tasks.length)
      workspace.perform({ op: "open_example", name: settings.firstExample });
    if (settings.launchedWith && isNewLaunch(settings.launchedWith)) {
      workspace.perform({ op: "open_text", text: settings.launchedWith });
    }
    workspace.sync();
    await this.#followLink(hadWork);
  }

  present() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.element.requestFullscreen();
  }

  /** @param {boolean} hadWork */
  async #followLink(hadWork) {
    if ((await followLink(this.workspace)) && hadWork) {
      this.notices.tell(
        "This is the shared model. Undo goes back to yours, which is also in the models menu.",
      );
    }
  }

  #listen() {
    const { player, workspace, element } = this;
    workspace.addEventListener("change", () => this.#draw());
    player.addEventListener("scene", () => this.#equip());
    player.addEventListener("play", () => this.editor?.select(null));
    for (const type of ["step", "panels"])
      player.addEventListener(type, () => this.inspector?.draw());
    addEventListener("hashchange", () => this.#followLink(true));
    addEventListener("keydown", (event) => this.#key(event), { capture: true });
    // Text still in a field counts as an edit, and must be in the queue before the page goes.
    addEventListener("beforeunload", (event) => {
      if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
      if (workspace.unsaved) event.preventDefault();
    });
    // A clicked button gives up the focus, or Space would press it again instead of playing.
    element.onclick = ({ detail }) => {
      if (detail && document.activeElement instanceof HTMLButtonElement)
        document.activeElement.blur();
    };
    element.onfullscreenchange = () => this.editor?.select(null);
    element.ondragover = (event) => event.preventDefault();
    element.ondrop = (event) => {
      const file = event.dataTransfer?.files[0];
      if (file) event.preventDefault();
      if (file) openFile(workspace, file, this.settings.largestFile);
    };
  }

  /** Give the stage its drawing tools, once there is a stage. */
  #equip() {
    const [stage] = this.player.stages;
    if (this.editor?.stage === stage) return;
    this.editor = new Editor(this.workspace, stage);
    this.inspector = new Inspector(this.editor, this.player);
    this.player.side.prepend(this.inspector.element);
    this.editor.addEventListener("change", () => this.#draw());
    attachGestures(this.editor);
  }

  #draw() {
    const { workspace, editor } = this;
    this.toolbar.draw();
    editor?.draw();
    this.inspector?.draw();
    if (editor) patch(this.tools, canvasTools(editor));
    this.element.ariaBusy = String(workspace.tasks.length > 0 || !this.player.scene);
    const offline =
      "The server is not answering. Your edits are kept, and will go through when it is back.";
    const unsaved = "This browser has no room to keep your work. Use File to save it.";
    this.notices.stand(workspace.unsaved ? unsaved : workspace.offline ? offline : "");
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!this.element.isConnected) return;
    const drawn = this.editor && handleDrawingKey(this.editor, event);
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
    const midEdit = target instanceof HTMLInputElement && target.value !== target.defaultValue;
    if (command && !midEdit && (key === "z" || key === "y")) {
      this.workspace.perform({ op: key === "y" || event.shiftKey ? "redo" : "undo" });
      return true;
    }
    if (key !== "p" || command || isTyping(event)) return false;
    this.present();
    return true;
  }
}
