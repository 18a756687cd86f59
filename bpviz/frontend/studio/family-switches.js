// The switches in the toolbar of the page on exponential families.

/** @type {import("./view-controls.js").Switch[]} */
export const FAMILY_SWITCHES = [["Topic", "aspect", [["family", "Family", ""]]]];
