// How far this browser's user has come in each lesson.

/** @typedef {{at?: string, done: Record<string, boolean | null>}} Progress
 * `done` has each finished scene: whether its first prediction was right, or null if none was made. */

const KEY = "bpviz.lesson.";

/** @type {(lesson: string) => Progress} */
export function progressIn(lesson) {
  try {
    return { done: {}, ...JSON.parse(localStorage.getItem(KEY + lesson) ?? "{}") };
  } catch {
    return { done: {} };
  }
}

/** @type {(lesson: string, change: (progress: Progress) => unknown) => void} */
export function record(lesson, change) {
  const progress = progressIn(lesson);
  change(progress);
  try {
    localStorage.setItem(KEY + lesson, JSON.stringify(progress));
  } catch {
    // A lesson is as good to read with no room to keep its ticks.
  }
}

/** @param {string} lesson */
export function forget(lesson) {
  localStorage.removeItem(KEY + lesson);
}
