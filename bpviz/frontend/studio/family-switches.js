// The switches in the toolbar of the page on exponential families.

/** @type {import("./view-controls.js").Switch[]} */
export const FAMILY_SWITCHES = [
  [
    "Topic",
    "aspect",
    [
      ["family", "Family", "h, φ, w and A, and what A’s derivatives are"],
      ["likelihood", "Likelihood", "Maximum likelihood is moment matching"],
      ["prior", "Conjugate prior", "One observation at a time"],
      ["entropy", "Maximum entropy", "The least committed distribution with given moments"],
      ["graph", "Factor graph", "The current model as a member: A is log Z"],
    ],
  ],
];
