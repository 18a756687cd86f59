// Getting a model in and out: files and share links.

import { h } from "../dom.js";
import { openPopover } from "./menu.js";

/** @import {Workspace} from "./workspace.js" */

const SHARE = "#share=";

/**
 * @param {Workspace} workspace
 * @param {File} file
 * @param {number} largest
 */
export function openFile(workspace, file, largest) {
  const { complain } = workspace.viewer;
  if (file.size > largest) {
    return complain(
      `${file.name} has ${file.size.toLocaleString("en")} bytes; the limit is ${largest.toLocaleString("en")}.`,
    );
  }
  const reader = new FileReader();
  reader.onload = () => {
    const content = String(reader.result).split("base64,")[1] ?? "";
    workspace.perform({ op: "open_file", name: file.name, content });
  };
  reader.onerror = () => complain(`${file.name} could not be read.`);
  reader.readAsDataURL(file);
}

/** @param {Workspace} workspace */
export async function saveFile(workspace) {
  // With no server, the model as the browser holds it is still a valid file.
  const { text } = await workspace.request("file").catch(() => ({ text: workspace.work?.model }));
  const name =
    (workspace.work?.title ?? "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "model";
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: `${name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {Element} anchor
 * @param {Workspace} workspace
 * @param {{step: number, key: string}} player
 */
export async function share(anchor, workspace, { step, key }) {
  const reply = await workspace
    .request("share", { step, keys: [key] })
    .catch((error) => workspace.viewer.complain(error.message));
  if (!reply) return;
  const link = location.origin + location.pathname + SHARE + reply.code;
  const box = h("input", {
    class: "bp-field bp-link",
    readonly: true,
    value: link,
    "aria-label": "Share link",
  });
  const status = h(
    "p",
    { class: "bp-text" },
    "This link opens the model as you see it now, at this step.",
  );
  const local = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const caveat =
    local &&
    h(
      "p",
      { class: "bp-caption" },
      "It points at this computer, so whoever opens it needs bpviz running on theirs.",
    );
  openPopover(anchor, "Share", [h("div", { class: "bp-share" }, status, box, caveat)]);
  box.select();
  navigator.clipboard?.writeText(link).then(
    () => status.prepend(h("strong", {}, "Copied. ")),
    () => {},
  );
}

/**
 * Open the share link in the address bar, if there is one. Resolves to whether it opened.
 * @param {Workspace} workspace
 */
export async function followLink(workspace) {
  if (!location.hash.startsWith(SHARE)) return false;
  const opening = workspace.perform({ op: "open_link", code: location.hash.slice(SHARE.length) });
  // Left in place, a refresh would open it again over the edits made since.
  history.replaceState(history.state, "", location.pathname + location.search);
  return opening;
}
