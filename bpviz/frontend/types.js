// The shapes of what Python sends. bpviz/explain and bpviz/draw build them.

/** @typedef {import("bpviz").Rich} Rich */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Box */
/** @typedef {import("bpviz").Axis} Axis */
/** @typedef {import("bpviz").Table} Table */
/** @typedef {import("bpviz").Working} Working */
/** @typedef {import("bpviz").Distribution} Distribution */
/** @typedef {import("bpviz").Block} Block */
/** @typedef {import("bpviz").Option} Option */
/** @typedef {import("bpviz").Panel} Panel */

/**
 * @typedef {object} Focus What a stage lights up for a panel.
 * @property {number} [node]
 * @property {number | null} [edge]
 * @property {number} [message]
 * @property {[edge: number, role: string][]} [inputs]
 * @property {number} [shade] How many layers of nodes behind the edge to shade.
 * @property {boolean} [back] Whether a backpointer is being followed against the edge.
 * @property {number[]} [alarm]
 * @property {number[]} [group] Nodes to shade together.
 * @property {boolean} [shadeColumn]
 * @property {number[]} [ringed]
 * @property {Rich} [tag]
 * @property {number} [column]
 * @property {number} [gap] The gap of the trellis that feeds that column.
 * @property {"forward" | "backward" | "both"} [pass]
 * @property {(number | null)[]} [path]
 * @property {(number | null)[]} [picked]
 * @property {Drawn[]} [shapes]
 * @property {HeatMap[]} [maps]
 * @property {number[]} [pair] The row and column of a cell to ring.
 * @property {boolean} [ring] Whether the alarmed nodes are a cycle, in order.
 */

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

/**
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {NodeKind} kind
 * @property {string} name
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {Box | null} badge
 * @property {Box | null} caption
 * @property {string[]} states
 * @property {string | null} observed
 */

/** @typedef {{data: object[], layout: any}} Figure */

/**
 * @typedef {object} StageData
 * @property {string} id
 * @property {string} label
 * @property {Rich} [title]
 * @property {Figure} figure
 * @property {Box} box
 * @property {Box | null} [home]
 * @property {number} [offset] The scene's step at which the stage's own steps start.
 * @property {[from: number, to: number]} [hiddenDuring]
 * @property {number} [grow] Its share of the canvas.
 */

/** @typedef {StageData & {kind: "chart", cursor: number[][], trails: [colour: string, points: number[][]][], span: [top: number, bottom: number]}} ChartData */
/** @typedef {StageData & {kind: "picture", frames: string[], at: Box, width: number}} PictureData */
/** @typedef {StageData & Run} GraphData */
/** @typedef {[tag: "path" | "circle" | "text", attributes: Record<string, string | number>, text: string]} Drawn */
/** @typedef {StageData & {kind: "curves", shapes: Drawn[], drag?: number[]}} CurveData */
/** @typedef {{title: string, letters: import("bpviz").EnterJointGaussianEdit["part"][], cells: string[], heat: number[], looks: string[]}} HeatMap */
/** @typedef {StageData & {kind: "matrices", names: string[], short: string[], maps: HeatMap[], cell: number, editable: boolean}} MatrixData */

/**
 * Each lasts from its step `from` up to, but not including, `to`.
 * @typedef {object} Marks
 * @property {[node: number, from: number, to: number][]} [veils] Nodes that are gone, or yet to come.
 * @property {[link: number, from: number, to: number][]} [cuts] The same for links.
 * @property {[one: number, other: number, from: number, to: number][]} [chords] Fill-in edges.
 * @property {[at: number, scope: number[], label: string, from: number, to: number][]} [made] New factors.
 */
/** @typedef {GraphData & Trellis} TrellisData */

/**
 * @typedef {import("./stage/surface.js").Surface & {
 *   show(data: any, how: {refit: boolean, edited: boolean}): void,
 *   showStep(step: number, focus: Focus, flight: number, follow: boolean): void,
 * }} Stage
 */

/**
 * Edge 2k runs from the factor to the variable of link k, and edge 2k + 1 runs back.
 * @typedef {object} Run
 * @property {"graph" | "trellis"} kind
 * @property {number[]} roots
 * @property {number[]} [marked] The messages that differ from another run's.
 * @property {Marks} [marks]
 * @property {Box[]} [separators] In a junction tree, where each link's variables are written.
 * @property {boolean | null} [settled] Whether every belief is final, or none is; by default, the last.
 * @property {GraphNode[]} nodes
 * @property {[factor: number, variable: number][]} links
 * @property {[edge: number, step: number, values: string[]][]} messages
 * @property {{step: number, bars: number[], cells: string[], text?: string, curve?: string}[][]} beliefs
 * @property {[variable: number, step: number, state: number][]} chosen
 */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} label
 * @property {number} x
 * @property {number[]} ys
 * @property {string[]} states
 * @property {string[]} psi
 * @property {string[]} alpha
 * @property {string[]} beta
 * @property {string[]} belief
 * @property {string[]} [posterior]
 * @property {string[]} [short]
 * @property {number[]} [bars]
 * @property {boolean} exact
 * @property {number} alphaStep
 * @property {number} [betaStep]
 * @property {number} [posteriorStep]
 */

/**
 * @typedef {object} Trellis
 * @property {{pitch: number, width: number, height: number, tabs: number[]}} card
 * @property {number} top
 * @property {string} letter
 * @property {{name: string, times: string, folded: boolean, scaled: boolean}} product
 * @property {Pick<Trellis, "columns" | "gaps" | "patterns">[]} [frames] Other numbers for each step.
 * @property {Column[]} columns
 * @property {{from: [number, number[]], to: [number, number[]], pattern: number, winners?: [number, number][]}[]} gaps
 * @property {{cells: string[], open: number[]}[]} patterns
 */

/**
 * @typedef {object} Scene
 * @property {number} steps
 * @property {[label: string, steps: number][]} phases
 * @property {Rich} headline
 * @property {(GraphData | ChartData | PictureData | CurveData | MatrixData)[]} stages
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
