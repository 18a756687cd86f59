// Getting a model in and out: files and share links.

import { h } from "../dom.js";
import { showLink } from "./menu.js";

/** @import {Workspace} from "./workspace.js" */

const SHARE = "#share=";

/**
 * Open a model, and then any UAI evidence file that came with it.
 * @param {Workspace} workspace
 * @param {FileList} files
 * @param {number} largest
 */
export async function openFiles(workspace, files, largest) {
  const { complain } = workspace.viewer;
  const isEvidence = (/** @type {File} */ { name }) => /\.evid$/i.test(name);
  const [models, evidence] = [false, true].map((kind) =>
    [...files].filter((file) => isEvidence(file) === kind),
  );
  if (models.length > 1 || evidence.length > 1)
    return complain("Open one model at a time, with at most one evidence file.");
  for (const file of [...models, ...evidence]) {
    const content = await contentOf(workspace, file, largest);
    if (content === null) return;
    const op = isEvidence(file) ? "evidence_file" : "open_file";
    if (!(await workspace.perform({ op, name: file.name, content }))) return;
  }
}

/**
 * A file's bytes in base 64, or null once the user has been told why not.
 * @type {(workspace: Workspace, file: File, largest: number) => Promise<string | null>}
 */
export function contentOf({ viewer }, file, largest) {
  return new Promise((resolve) => {
    /** @param {string} why */
    function refuse(why) {
      viewer.complain(`${file.name} ${why}.`);
      resolve(null);
    }
    const [size, limit] = [file.size, largest].map((bytes) => bytes.toLocaleString("en"));
    if (file.size > largest) return refuse(`has ${size} bytes; the limit is ${limit}`);
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => refuse("could not be read");
    reader.readAsDataURL(file);
  });
}

/** @type {(name: string, content: string | Blob) => void} */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Workspace} workspace */
export function fileStem({ work }) {
  const words = (work?.title ?? "").toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words?.join("-") ?? "model";
}

/**
 * @param {Workspace} workspace
 * @param {string} ending
 */
export async function saveFile(workspace, ending) {
  /** @param {Error} error */
  function fallBack(error) {
    // With no server, the model as the browser holds it is still a valid model file.
    if (ending === ".json") return { texts: { [ending]: workspace.work?.model } };
    workspace.viewer.complain(error.message);
    return { texts: {} };
  }
  const { texts } = await workspace.request("file", { ending }).catch(fallBack);
  for (const [suffix, text] of Object.entries(texts)) download(fileStem(workspace) + suffix, text);
  if (ending === ".json") workspace.markSaved();
}

/**
 * @param {Element} anchor
 * @param {Workspace} workspace
 * @param {{step: number, key: string}} player
 */
export async function share(anchor, workspace, { step, key }) {
  const reply = await workspace
    .request("share", { step, key })
    .catch((error) => workspace.viewer.complain(error.message));
  if (!reply) return;
  const link = location.origin + location.pathname + SHARE + reply.code;
  const { page, upload, tagger } = workspace.view;
  const said =
    page === "learning" && (upload || tagger)
      ? "This link leaves out the corpus or tagger that you opened: send that file too."
      : "This link opens the model as you see it now, at this step.";
  showLink(anchor, "Share link", link, said);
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
