// The switches in the toolbar, for each page. Each sets one field of the view.

import { segments } from "../controls.js";
import { FAMILY_SWITCHES } from "./family-switches.js";

/** @typedef {[label: string, field: keyof import("../types.js").View, options: [string, string, string][]]} Switch */

/** @type {Switch} */
const NUMBERS = [
  "Numbers",
  "notation",
  [
    ["raw", "Raw", "As on paper"],
    ["normalised", "Normalised", "Each message scaled to sum to 1"],
    ["log", "Log", "Natural logarithms"],
  ],
];

/** @type {Record<string, Switch[]>} */
const SWITCHES = {
  studio: [
    [
      "Mode",
      "mode",
      [
        ["sum", "Sum", "Sum-product: marginals and Z"],
        ["max", "Max", "Max-product: the best assignment"],
        ["anneal", "Anneal", "From sum to max, by temperature"],
      ],
    ],
    NUMBERS,
    [
      "Method",
      "method",
      [
        ["two-pass", "Two passes", "Leaves to root, then root to leaves"],
        ["parallel", "All at once", "Every node sends in every round"],
        ["elimination", "Elimination", "Variable elimination: exact on any graph"],
        ["junction", "Junction tree", "Exact on any graph"],
        ["loopy", "Loopy", "Loopy BP: approximate, on any graph"],
      ],
    ],
  ],
  trellis: [
    [
      "Algorithm",
      "mode",
      [
        ["sum", "Forward-backward", "Sum-product on a chain"],
        ["max", "Viterbi", "Max-product on a chain"],
      ],
    ],
    NUMBERS,
    [
      "Convention for α",
      "alpha",
      [
        ["lecture", "α without ψ", "As in the lecture: the belief is α·ψ·β"],
        ["textbook", "α with ψ", "As in most textbooks: the belief is α·β"],
      ],
    ],
  ],
  gaussians: [
    [
      "View",
      "angle",
      [
        ["forms", "Two forms", "Precision beside covariance"],
        ["pair", "Pair", "Contours, marginals and a conditioning slice"],
        ["multiply", "Multiply", "Λ as the sum of its factors"],
        ["elimination", "Elimination", "Beside Gaussian elimination on Λ"],
        ["messages", "Two passes", "Gaussian BP on a tree"],
        ["loopy", "Loopy", "Gaussian BP on any graph"],
      ],
    ],
  ],
  families: FAMILY_SWITCHES,
  learning: [
    [
      "Lesson",
      "lesson",
      [
        ["fit", "Fit", "Fit the current model to data"],
        ["race", "Race", "Every method at once"],
        ["surface", "Surface", "Their paths, for two parameters"],
        ["tagger", "Tagger", "A linear-chain CRF"],
        ["hmm", "HMM and CRF", "Generative beside discriminative"],
        ["bayes", "One output", "Naive Bayes beside logistic regression"],
        ["graphs", "Other graphs", "CRFs on trees and grids"],
      ],
    ],
  ],
  compare: [
    [
      "Topic",
      "topic",
      [
        ["beside", "Sum and max", "Side by side"],
        ["temperature", "Temperature", "From sum to max"],
        ["semirings", "Semirings", "The same run, asking other questions"],
        ["underflow", "Underflow", "Why logs"],
        ["samples", "Samples", "Exact samples from the messages"],
      ],
    ],
    NUMBERS,
  ],
};

/**
 * @param {import("./workspace.js").Workspace} workspace
 * @param {import("../types.js").Scene | null} [scene]
 */
export function viewControls(workspace, scene) {
  const { view } = workspace;
  const apply =
    view.page === "compare" && view.topic !== "beside"
      ? SWITCHES.compare.slice(0, 1)
      : SWITCHES[view.page];
  return apply.map(([label, field, every]) => {
    const options = every.filter(([value]) => !scene?.lacks?.[field]?.includes(value));
    // A page with no such option, as the trellis has no annealing, falls back on its first.
    const [chosen] = options.find(([value]) => value === view[field]) ?? options[0];
    // Viterbi's α goes by the name δ.
    const named = options.map(
      ([value, text, hint]) =>
        /** @type {[string, string, string]} */ ([
          value,
          view.mode === "max" ? text.replace("α", "δ") : text,
          hint,
        ]),
    );
    return segments(label, named, chosen, (value) => workspace.look({ [field]: value }));
  });
}
