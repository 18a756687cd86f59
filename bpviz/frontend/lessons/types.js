// The shapes of what bpviz/server/lessons.py sends.

/** @import {Panel, Rich, View} from "../types.js" */

/** @typedef {({text: Rich} | {items: Prose[], ordered: boolean})[]} Prose */

/**
 * @typedef {object} Part Some words, and the view beside them.
 * @property {Prose} prose
 * @property {number} model Its place among the lesson's models.
 * @property {boolean} hasModel
 * @property {View} view
 * @property {number[]} stops The steps that a clicker goes through.
 * @property {Panel | string | null} panel What explains the first stop, if not its own panel.
 * @property {number | "trellis" | null} picture The one stage to show, from 1, if not all.
 * @property {number | null} entry Which entry of the first stop's result to work out, from 1.
 * @property {number[] | null} marked The messages that differ from those of the view above.
 * @property {string[] | null} controls The labels of those to offer, if not all.
 */

/**
 * @typedef {object} LessonScene
 * @property {string} id
 * @property {string} title
 * @property {Part & {question: Rich, choices: {text: Rich, right: boolean}[]}} opening
 * @property {(Part & {feedback: Prose[]}) | null} answer
 */

/** @typedef {{name: string, title: string, scenes: LessonScene[], models: string[]}} Lesson */
/** @typedef {{name: string, title: string, summary: string, scenes: string[]}} Entry */
/** @typedef {{own: Entry[], builtIn: Entry[], mistakes: string[]}} Catalogue */

export {};
