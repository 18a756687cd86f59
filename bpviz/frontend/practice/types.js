// The shapes of what bpviz/server/practice.py takes and sends.

/** @import {Block, Focus, GraphData, Panel, Rich, Table} from "../types.js" */

/** @typedef {Record<"activity" | "form" | "mode" | "alpha" | "level" | "example" | "code" | "seed", string>} Setup */

/**
 * @typedef {object} Opened
 * @property {string} id What the progress is kept under.
 * @property {string} title
 * @property {string} model
 * @property {Setup} setup
 * @property {string} form The graph, unless the model and the activity allow the trellis.
 * @property {string} nextSeed
 * @property {boolean} hasTrellis
 * @property {string | null} link
 * @property {string[]} examples Those that there can be an exercise on.
 */

/**
 * @typedef {object} Progress
 * @property {string} at
 * @property {Record<string, string[][]>} tries
 * @property {Record<string, string[]>} drafts What is in the fields, checked or not.
 * @property {Record<string, number>} hints
 * @property {string[]} shown
 * @property {number[]} clicks
 */

/** @typedef {{key: string, table: Table, chooses: boolean, entries: boolean[]}} Blanks */
/** @typedef {Blanks & {part: string, blocks: Block[], focus: Focus, shown: boolean}} Row */
/** @typedef {{key: string, label: Rich, part: string, status: string, edge: number | null}} Signpost */

/**
 * @typedef {object} Turn
 * @property {GraphData} stage
 * @property {Panel} panel
 * @property {Signpost[]} signposts
 * @property {string} tally
 * @property {string} at
 * @property {Blanks} [blanks]
 * @property {Row[]} [rows]
 * @property {Table[]} [tables]
 * @property {number} [hints] How many more there are.
 * @property {string} [next]
 * @property {boolean} [done]
 */

export {};
