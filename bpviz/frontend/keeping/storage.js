// The browser's storage, which may be full or switched off. docs/model-file.md describes the keys.

/** @typedef {"localStorage" | "sessionStorage"} Area */

const FORMAT = 1;

/** @type {(area: Area, key: string) => any} What `write` stored, or null. */
export function read(area, key) {
  return using(area, (storage) => JSON.parse(storage[key]), null);
}

/**
 * Returns whether it was stored.
 * @type {(area: Area, key: string, value: object) => boolean}
 */
export function write(area, key, value) {
  const text = JSON.stringify({ format: FORMAT, ...value });
  return using(area, (storage) => Boolean((storage[key] = text)), false);
}

/** @type {(area: Area, key: string) => void} */
export function erase(area, key) {
  using(area, (storage) => storage.removeItem(key), undefined);
}

/**
 * Everything in local storage whose key starts with `prefix`.
 * @type {(prefix: string) => [key: string, value: any][]}
 */
export function entries(prefix) {
  const keys = using("localStorage", Object.keys, []).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key, read("localStorage", key)]);
}

/** @type {<T>(area: Area, use: (storage: Storage) => T, otherwise: T) => T} */
function using(area, use, otherwise) {
  try {
    return use(window[area]);
  } catch {
    return otherwise;
  }
}
