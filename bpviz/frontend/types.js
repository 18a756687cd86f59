// The shapes of what Python sends. bpviz/teaching and bpviz/views build them.

/** @typedef {(string | any[])[]} Rich Text, in which `[mark, ...children]` is a marked span. */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Box */
/** @typedef {{name: string, states: string[]}} Axis */
/** @typedef {{label: Rich, axes: Axis[], cells: string[], role: string}} Table */

/**
 * @typedef {object} Working
 * @property {"working"} type
 * @property {Axis[]} axes The variables of the product.
 * @property {Table[]} inputs
 * @property {Table} result
 * @property {Table} [leftOut]
 * @property {string[]} [terms] The product, where there is a sum to take over it.
 * @property {number[]} [winners] The terms that a max selected.
 * @property {string} [divisor] What the result was normalised by.
 * @property {number} [entry] The entry to spell out first.
 * @property {boolean} exact Whether no number is rounded.
 * @property {{times: string, plus: string, open: Rich, close: Rich, term_open: Rich, term_close: Rich}} symbols
 */

/** @typedef {{name: string, states: string[], cells: string[], bars: number[], starred?: number}} Distribution */

/**
 * @typedef {Working
 *   | {type: "text", text: Rich, tone: string}
 *   | {type: "formula", text: Rich}
 *   | {type: "tables", tables: Table[]}
 *   | {type: "aside", heading: string, blocks: Block[]}
 *   | {type: "distributions", rows: Distribution[]}
 *   | {type: "choices", options: {label: Rich, key: string, chosen: boolean}[]}
 *   | {type: "legend"}} Block
 */

/**
 * @typedef {object} Focus What a stage lights up for a panel.
 * @property {number} [node]
 * @property {number | null} [edge]
 * @property {number} [message]
 * @property {[edge: number, role: string][]} [inputs]
 * @property {number} [shade] How many layers of nodes behind the edge to shade.
 * @property {boolean} [back] Whether a backpointer is being followed against the edge.
 * @property {number[]} [alarm]
 * @property {boolean} [ring] Whether the alarmed nodes are a cycle, in order.
 */

/** @typedef {{kicker: string, sentence: Rich, blocks: Block[], focus: Focus[]}} Panel */

/**
 * @typedef {object} NodePanel
 * @property {string} id
 * @property {NodeKind} kind
 * @property {string} name
 * @property {string | null} observed
 * @property {boolean} soft
 * @property {Table} table
 * @property {Rich} beliefLabel
 * @property {{step: number, cells: string[]}[]} beliefs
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
 * @property {boolean} root
 * @property {Box | null} badge
 * @property {Box | null} caption
 * @property {string[]} states
 * @property {string | null} observed
 */

/** @typedef {{data: object[], layout: object}} Figure */

/**
 * Edge 2k runs from the factor to the variable of link k, and edge 2k + 1 runs back.
 * @typedef {object} GraphData
 * @property {"graph"} kind
 * @property {string} label
 * @property {Figure} figure
 * @property {Box} box
 * @property {GraphNode[]} nodes
 * @property {[factor: number, variable: number][]} links
 * @property {[edge: number, step: number, values: string[]][]} messages
 * @property {{step: number, bars: number[], cells: string[]}[][]} beliefs
 * @property {[variable: number, step: number, state: number][]} chosen
 */

/**
 * @typedef {object} Scene
 * @property {number} steps
 * @property {{label: string, steps: number}[]} phases
 * @property {Rich} headline
 * @property {GraphData[]} stages
 * @property {Record<string, any>} panels
 */

/** @typedef {{page: string, mode: string, temperature: number, notation: string, schedule: string}} View */
/** @typedef {{op: string} & Record<string, any>} Operation */

/**
 * @typedef {object} Settings
 * @property {string} page
 * @property {string} folder
 * @property {string[]} files
 * @property {{name: string, title: string, note: string}[]} examples
 * @property {string} firstExample
 * @property {View} view
 * @property {number} largestFile
 * @property {string | null} launchedWith
 */

export {};
