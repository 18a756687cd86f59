// The shapes of what Python sends. bpviz/explain and bpviz/draw build them.

/** @typedef {import("bpviz").Rich} Rich */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {import("bpviz").Box} Box */
/** @typedef {import("bpviz").Axis} Axis */
/** @typedef {import("bpviz").Table} Table */
/** @typedef {import("bpviz").Working} Working */
/** @typedef {import("bpviz").Distribution} Distribution */
/** @typedef {import("bpviz").Block} Block */
/** @typedef {import("bpviz").Option} Option */
/** @typedef {import("bpviz").Panel} Panel */

/** @typedef {import("bpviz").Focus} Focus */

/**
 * @typedef {object} Control
 * @property {"select" | "segments" | "toggles" | "text" | "seed" | "clear" | "file" | "form"} kind
 * @property {string} label
 * @property {string} field
 * @property {[value: any, label: string][]} options
 * @property {any} [otherwise] What an unset field stands for.
 * @property {"data_file" | ""} op
 * @property {Partial<View>} then
 */

/** @typedef {"variable" | "factor"} NodeKind */

/** @typedef {import("bpviz").GraphNode} GraphNode */
/** @typedef {import("bpviz").TrellisStage} TrellisData */
/** @typedef {import("bpviz").GraphStage | TrellisData} GraphData */

/**
 * @typedef {import("./stage/surface.js").Surface & {
 *   show(data: any, how: {refit: boolean, edited: boolean}): void,
 *   showStep(step: number, focus: Focus, flight: number, follow: boolean): void,
 * }} Stage
 */

/**
 * @typedef {object} Scene
 * @property {number} steps
 * @property {[label: string, steps: number][]} phases
 * @property {Rich} headline
 * @property {import("bpviz").Stage[]} stages
 * @property {boolean} [stacked]
 * @property {number} [pace] Milliseconds per step when playing.
 * @property {{label: string, text: string | null}} [sequence]
 * @property {number[]} [temperatures] The temperature at each step.
 * @property {Control[][]} [controls]
 * @property {string[]} [order] The elimination order in use.
 * @property {string} [subject] The variable being plotted.
 * @property {Record<string, string[]>} [lacks] For a field of the view, the values that this scene cannot show.
 * @property {Record<string, import("bpviz").Detail | null>} panels
 */

/** @typedef {import("bpviz").View} View */

/**
 * An operation of Python's, or one that the browser does by itself.
 * @typedef {import("bpviz").Operation
 *   | {op: "undo" | "redo"}
 *   | {op: "turn", page: string, otherwise: Operation}} Operation
 */
/** @typedef {import("bpviz").Done} Outcome */
/** @typedef {import("bpviz").Refusal} Refusal */

/**
 * @typedef {object} Settings
 * @property {string} page
 * @property {string} folder
 * @property {string[]} files
 * @property {{name: string, title: string, note: string, gaussian: boolean}[]} examples
 * @property {Record<string, string>} pages Their titles.
 * @property {string} firstExample
 * @property {View} view
 * @property {number} largestFile
 * @property {string | null} launchedWith
 */

export {};
