// Reading the files that a user picks, and saving files for them.

import { h } from "../dom.js";

/**
 * A file's bytes in base 64. Rejects, with a sentence for the user, if they cannot be had.
 * @type {(file: File, mostBytes: number) => Promise<string>}
 */
export function readAsBase64(file, mostBytes) {
  return new Promise((resolve, reject) => {
    const refuse = (/** @type {string} */ why) => reject(new Error(`${file.name} ${why}.`));
    const [size, limit] = [file.size, mostBytes].map((bytes) => bytes.toLocaleString("en"));
    if (file.size > mostBytes) return refuse(`has ${size} bytes; the limit is ${limit}`);
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => refuse("could not be read");
    reader.readAsDataURL(file);
  });
}

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

/** @type {(name: string, content: BlobPart) => void} Have the browser save a file. */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
