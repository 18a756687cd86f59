// Carries a request to bpviz over HTTP, and brings back its progress and its reply.
// bpviz/ui/routes.py is the other end, and describes what passes between them.

import { Refused, Unavailable } from "./transport.js";

/** @import {Done, Refusal} from "bpviz" */
/** @import {Options, Transport} from "./transport.js" */

const LONG_TEXT = 20_000;
const LONG_TEXTS_KEPT = 8;
const SLOW_UPLOAD = 500;
const TAB = newToken();

/** @type {Map<string, {token: string, sent: boolean}>} Long texts, the last used at the end. */
const uploads = new Map();
/** @type {Promise<unknown> | null} The request that is now carrying a long text. */
let uploading = null;

/** @type {Transport} */
export async function overHttp(action, request, options) {
  const { signal, onProgress } = options;
  const { response, named, modelToken, hangUp } = await send(action, request, options);
  signal?.addEventListener("abort", hangUp);
  if (signal?.aborted) hangUp();
  try {
    for await (const line of linesOf(await response)) {
      const model = (line.working ?? line).outcomes?.findLast(hasModel)?.model;
      if (modelToken && model?.length > LONG_TEXT) keep(model, { token: modelToken, sent: true });
      signal?.throwIfAborted();
      if (line.working) onProgress?.(line.working);
      else if (!line.error) return line;
      else if (line.code !== "forgotten" || !named.length) throw new Refused(line.code, line.error);
      else {
        for (const upload of named) upload.sent = false;
        return overHttp(action, request, options);
      }
    }
  } finally {
    signal?.removeEventListener("abort", hangUp);
  }
  throw new Unavailable("offline");
}

/**
 * Post a request. An upload is seen through whatever the signal says, since the next request is
 * likely to need it, and any other request with something to upload waits for it.
 * @param {string} action
 * @param {object} request
 * @param {Options} options
 */
async function send(action, request, { signal, onProgress, ahead }) {
  async function uploaded() {
    const tell = () => signal?.aborted || onProgress?.({ label: "Uploading", share: 0 });
    const timer = setTimeout(tell, SLOW_UPLOAD);
    await uploading;
    clearTimeout(timer);
  }

  let { body, named, carried } = packed(request);
  while (uploading && carried.length) {
    await uploaded();
    ({ body, named, carried } = packed(request));
  }
  signal?.throwIfAborted();
  // The server keeps what an edit makes of a large model, so that it need not be sent back.
  const modelToken = named.length + carried.length ? newToken() : "";
  const connection = new AbortController();
  const response = post(action, body, connection.signal, {
    ...(ahead && { purpose: "prefetch" }),
    ...(modelToken && { "bpviz-keep-model": modelToken }),
  });
  if (carried.length) {
    const markSent = () => carried.forEach(([text, token]) => keep(text, { token, sent: true }));
    uploading = response.then(markSent, () => {}).then(() => (uploading = null));
    await uploaded();
  }
  return { response, named, modelToken, hangUp: () => connection.abort() };
}

/** @param {Done | Refusal} outcome */
const hasModel = (outcome) => "model" in outcome;

/**
 * The request as JSON, with a token for each long text, and the text too unless the server has it.
 * @param {object} request
 */
function packed(request) {
  /** @type {{sent: boolean}[]} */
  const named = [];
  /** @type {[text: string, token: string][]} */
  const carried = [];
  const body = JSON.stringify(request, (key, text) => {
    if (typeof text !== "string" || text.length <= LONG_TEXT || key === "$text") return text;
    const upload = uploads.get(text) ?? { token: newToken(), sent: false };
    keep(text, upload);
    if (upload.sent) named.push(upload);
    else carried.push([text, upload.token]);
    return { $token: upload.token, $text: upload.sent ? undefined : text };
  });
  return { body, named, carried };
}

/** @type {(text: string, upload: {token: string, sent: boolean}) => void} */
function keep(text, upload) {
  uploads.delete(text);
  uploads.set(text, upload);
  for (const old of [...uploads.keys()].slice(0, -LONG_TEXTS_KEPT)) uploads.delete(old);
}

/**
 * Resolves only to a response that is bpviz's own, and not that of a proxy in between.
 * @type {(action: string, body: string, signal: AbortSignal, headers: object) => Promise<Response>}
 */
async function post(action, body, signal, headers) {
  // The address is that of the one script that this is part of.
  const response = await fetch(new URL(`../../api/${action}`, import.meta.url), {
    method: "POST",
    // By the tab's name a proxy can find the process that has its scene, training and uploads.
    headers: { "content-type": "application/json", "bpviz-trainer": TAB, ...headers },
    redirect: "manual",
    body,
    signal,
  }).catch(() => null);
  if (response?.headers.get("content-type")?.startsWith("application/x-ndjson")) return response;
  const status = response?.status ?? 0;
  if (status === 413) throw new Refused("too-large", "That is more than this server accepts.");
  if ([401, 403].includes(status) || response?.type === "opaqueredirect")
    throw new Unavailable("login");
  throw new Unavailable([429, 503].includes(status) ? "busy" : "offline");
}

/**
 * The JSON value on each whole line. A broken connection ends them early.
 * @param {Response} response
 */
async function* linesOf(response) {
  const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
  for (let chunk, unfinished = ""; (chunk = (await reader?.read().catch(() => null))?.value); ) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Nobody can guess it, and whoever does not know it cannot get the text that it names. */
function newToken() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
