// The address of a place in a lesson: #lesson/scene, or #lesson/scene/answer.

/** @typedef {{lesson: string, scene?: string, answered?: boolean}} Place */

/** @param {Place} place */
export function addressOf({ lesson, scene, answered }) {
  const parts = [lesson, scene ?? [], answered ? "answer" : []].flat();
  return `#${parts.map((part) => encodeURIComponent(part).replace("%3A", ":")).join("/")}`;
}

/** @returns {Place | null} */
export function placeInAddress() {
  // Unlike decodeURIComponent, this does not throw on a link that was cut short.
  const decoded = (/** @type {string} */ part) => new URLSearchParams(`=${part}`).get("") ?? "";
  const [lesson, scene, answer] = location.hash.slice(1).split("/").map(decoded);
  return lesson && !lesson.startsWith("share=")
    ? { lesson, scene, answered: Boolean(answer) }
    : null;
}
