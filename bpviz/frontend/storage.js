// The browser's storage, which may be full or switched off.

const FORMAT = 1;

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
    window[area][key] = JSON.stringify({ format: FORMAT, ...value });
    return true;
  } catch {
    return false;
  }
}
