import { KEYS_AWAITED } from "../player/panel-store.js";

const TAB = String(Math.random());

/** The server cannot be reached. Nothing is wrong with the request, so it is worth sending again. */
export class Offline extends Error {}

export const RETRY_AFTER = 600;

/**
 * @param {string} action
 * @param {Record<string, any>} request
 * @returns {Promise<any>}
 */
export async function ask(action, request) {
  // A busy server puts off the panels that nobody is waiting for.
  const ahead = action === "panels" && request.keys.length > KEYS_AWAITED;
  // A proxy can send these to one process, which then does the training only once.
  const training = request.view?.page === "learning";
  const options = {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(ahead && { purpose: "prefetch" }),
      ...(training && { "bpviz-trainer": TAB }),
    },
    body: JSON.stringify(request),
  };
  const response = await fetch(new URL(`../../../api/${action}`, import.meta.url), options).catch(
    () => null,
  );
  if (response?.status === 413) throw new Error("That is more than this server accepts.");
  const reply = await response?.json().catch(() => null);
  if (!reply) throw new Offline("The bpviz server cannot be reached.");
  if (reply.error) throw new Error(reply.error);
  return reply;
}
