// Presenting: large type that fills the window, and the whole screen where the browser allows it.

import { isTyping } from "./input.js";

const PRESENTING = "bp-presenting";

const presented = () => document.querySelector(`.${PRESENTING}`);

export const isPresenting = () => Boolean(presented());

/**
 * Start or stop presenting `element`, which then fires `presenting`.
 * @param {HTMLElement} element
 */
export function togglePresenting(element) {
  if (isPresenting()) return void stopPresenting();
  element.classList.add(PRESENTING);
  element.dispatchEvent(new Event("presenting"));
  // An iPhone has no such method, and a frame may refuse the request.
  element.requestFullscreen?.().catch(() => {});
  element.onfullscreenchange = () => document.fullscreenElement || stopPresenting();
}

/** Resolves once the full screen has been left. */
export async function stopPresenting() {
  const element = presented();
  element?.classList.remove(PRESENTING);
  element?.dispatchEvent(new Event("presenting"));
  if (document.fullscreenElement) await document.exitFullscreen();
}

// Ahead of the pages' own listeners, which keep the keys that they use.
addEventListener(
  "keydown",
  (event) => void (event.key === "Escape" && !isTyping(event) && stopPresenting()),
  { capture: true },
);
