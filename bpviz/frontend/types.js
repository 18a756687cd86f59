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
 * A scene as the player takes it. Only the app's own have controls and exports.
 * @typedef {Omit<SceneData, "controls" | "exports"> & Partial<SceneData>} Scene
 */
/** @import {SceneData} from "bpviz" */
/** @typedef {import("bpviz").View} View */

/**
 * An operation of Python's, or one that the browser does by itself.
 * @typedef {import("bpviz").Operation
 *   | {op: "undo" | "redo"}
 *   | {op: "turn", page: string, otherwise: Operation}} Operation
 */
/** @typedef {import("bpviz").Done} Outcome */
/** @typedef {import("bpviz").Refusal} Refusal */

export {};
