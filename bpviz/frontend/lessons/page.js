import { h } from "../dom.js";

export class LessonsPage {
  element = h("div", { class: "bp bp-app" });

  /** @param {import("../studio/app.js").App} app */
  constructor(app) {
    this.app = app;
  }

  /** Called whenever the page is turned to. */
  enter() {}
}
