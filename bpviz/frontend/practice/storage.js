// Where exercises are kept in the browser. docs/practice.md describes the keys.

/** @type {(area: "localStorage" | "sessionStorage", key: string) => any} */
export function read(area, key) {
  try {
    return JSON.parse(window[area][key]);
  } catch {
    return null;
  }
}

/**
 * Returns whether there was room.
 * @type {(area: "localStorage" | "sessionStorage", key: string, value: object) => boolean}
 */
export function write(area, key, value) {
  try {
    window[area][key] = JSON.stringify(value);
    return true;
  } catch {
    return false;
  }
}
