// The shapes of what bpviz/server/practice.py takes and sends.

/** @import {Block, Focus, GraphData, Panel, Rich, Table} from "../types.js" */

/** @typedef {import("bpviz").Setup} Setup */
/** @typedef {import("bpviz").OpenedExercise} Opened */
/** @typedef {Required<import("bpviz").Progress> & {drafts: Record<string, string[]>}} Progress */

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
