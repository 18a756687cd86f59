/** The server cannot be reached. Nothing is wrong with the request, so it is worth sending again. */
export class Offline extends Error {}

/**
 * @param {string} action
 * @param {object} request
 * @returns {Promise<any>}
 */
export async function ask(action, request) {
  const options = {
    method: "POST",
    headers: { "content-type": "application/json" },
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
