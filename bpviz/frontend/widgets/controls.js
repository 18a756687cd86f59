// Buttons and their icons.

import { h, svg } from "../dom.js";

const ICONS = {
  play: "M7 4.5v11l9-5.5z",
  pause: "M6.5 5v10M13.5 5v10",
  next: "M8 5l5 5-5 5",
  previous: "M12 5l-5 5 5 5",
  end: "M6 5l5 5-5 5M14.5 5v10",
  start: "M14 5l-5 5 5 5M5.5 5v10",
  undo: "M7 4L3.5 7.5 7 11M4 7.5h8a4.25 4.25 0 010 8.5H8",
  redo: "M13 4l3.5 3.5L13 11M16 7.5H8A4.25 4.25 0 008 16h4",
  select: "M5 3.5l10 6.5-4.7 1.1L8 15.8z",
  variable: "M10 3.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13z",
  factor: "M5 5h10v10H5z",
  connect:
    "M7 13l6-6M5 12.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5zM15 2.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z",
  merge: "M7.5 5.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM12.5 5.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z",
  tidy: "M10 3v7M4 16.5V10h12v6.5M10 10v6.5",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  present: "M3 4h14v9H3zM10 13v3.5M6.5 16.5h7",
  down: "M6 8.5l4 4 4-4",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.8 10.5h7.4L14.5 6",
  root: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 6.5a3.5 3.5 0 100 7 3.5 3.5 0 000-7z",
  help: "M7.2 7.3a2.8 2.8 0 114.3 2.4c-.9.6-1.5 1.1-1.5 2.3M10 15.3v.1",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = {
    class: `bp-icon bp-icon-${name}`,
    viewBox: "0 0 20 20",
    "aria-hidden": true,
  };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {{icon?: IconName, bare?: boolean, hint?: string} & import("../dom.js").Attributes} [options]
 *   A `bare` button shows its icon alone.
 */
export function button(label, onclick, { icon: name, bare, hint, ...attributes } = {}) {
  const title = hint || (bare ? label : null);
  return h(
    "button",
    {
      type: "button",
      class: "bp-button",
      "aria-label": bare ? label : null,
      title,
      onclick,
      ...attributes,
    },
    name && icon(name),
    !bare && h("span", {}, label),
  );
}

/**
 * A row of buttons, of which one is pressed.
 * @param {string} label
 * @param {[value: string, label: string, hint?: string, icon?: IconName][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segments(label, options, chosen, choose) {
  const buttons = options.map(([value, text, hint, icon]) =>
    button(text, () => choose(value), { "aria-pressed": value === chosen, hint, icon }),
  );
  return h("div", { class: "bp-segments", role: "group", "aria-label": label }, ...buttons);
}

/**
 * A slider that cools from sum on the left to max on the right, as a timeline does.
 * @param {number} temperature
 * @param {(temperature: number) => unknown} choose
 * @param {HTMLElement[]} readout
 * @param {string} [kind] The slider's classes.
 */
export function temperatureRange(temperature, choose, readout, kind = "bp-scrubber") {
  const range = { type: "range", dir: "rtl", min: 0, max: 1, step: 0.01, value: temperature };
  const look = { class: kind, style: `--progress: ${Math.max(0, 1 - temperature)}` };
  const slider = h("input", {
    ...range,
    ...look,
    "aria-label": "Temperature",
    oninput: (event) => choose(event.currentTarget.valueAsNumber),
  });
  return h("div", { class: "bp-temperature" }, "sum", slider, "max", ...readout);
}
