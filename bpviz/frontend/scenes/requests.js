// What the buttons in panels and controls ask of the app.

import { h } from "../dom.js";
import { contentOf, download } from "../studio/sharing.js";

/** @import {App} from "../studio/app.js" */

/**
 * @param {App} app
 * @param {import("bpviz").Option} option
 */
export async function fulfil(app, { operation, look, pick, upload, fetch: key, to = "" }) {
  const { workspace, settings } = app;
  if (operation) workspace.perform(operation);
  if (look) workspace.look(look);
  if (pick) workspace.look(app.catalogue.picking(workspace.view, pick));
  if (upload) chooseFile(app, { field: upload, op: "" });
  if (!key) return;
  const reply = await workspace.request("panels", { keys: [key] }).catch(() => null);
  const file = reply?.panels[key];
  if (file?.type !== "file")
    return app.notices.complain("The server does not have that just now. Try again in a moment.");
  if (!(to in settings.pages)) return download(to, file.text);
  const opening = workspace.openOn(to, { op: "open_text", text: file.text });
  turnPage(app, to);
  if (await opening)
    app.notices.tell("This is that step's model. Undo brings back the one before.");
}

/** @type {(app: App, page: string) => void} */
export function turnPage(app, page) {
  app.turnTo(page);
  const link = [...document.querySelectorAll("a")].find(
    (a) => a.textContent === app.settings.pages[page],
  );
  // A narrow window has no such link on show. The work is saved, so a whole new page loses nothing.
  if (link) link.click();
  else setTimeout(() => location.assign(page === Object.keys(app.settings.pages)[0] ? "." : page));
}

/**
 * @param {App} app
 * @param {Pick<import("bpviz").FileControl, "field" | "op" | "then">} control
 */
export function chooseFile({ workspace, settings }, { field, op, then }) {
  const picker = h("input", { type: "file" });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    const content = file ? await contentOf(workspace, file, settings.largestFile) : null;
    if (!file || content === null) return;
    if (op) workspace.perform({ op, name: file.name, content });
    else if (content) workspace.look({ [field]: content, ...then });
    else workspace.viewer.complain(`${file.name} is empty.`);
  };
  picker.click();
}
