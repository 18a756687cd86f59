// A scene's stages, made to suit the room that a lesson's words leave them.

import { END } from "../player/player.js";

/** @import {Box, ChartData, Scene, TrellisData} from "../types.js" */
/** @import {LessonPart} from "bpviz" */

const CHART_ALONE = [750, 340];
const LONG_CHAIN_IN_VIEW = 760;
const ABOVE_CARDS = 46;
const BELOW_CARDS = 8;

/** @type {(stages: Scene["stages"], part: Partial<LessonPart>) => Scene["stages"]} */
export function picturesOf(stages, { picture, marked }) {
  return stages.map((stage, place) => {
    const chosen = picture === "trellis" ? stage.kind === "trellis" : place + 1 === picture;
    if (picture && !chosen) return { ...stage, hiddenDuring: [0, END] };
    return /** @type {typeof stage} */ ({
      ...stage,
      ...(chosen && { grow: 1, hiddenDuring: undefined }),
      ...(marked && !place && { marked }),
      ...(picture === "trellis" && cardsAlone(/** @type {TrellisData} */ (stage))),
      ...(stage.kind === "chart" && (chosen || stages.length === 1) && filling(stage)),
    });
  });
}

/** @type {(trellis: TrellisData) => number} Its cards are centred on y = 0. */
export const footOf = ({ top }) => BELOW_CARDS - top;

/**
 * @param {TrellisData} trellis
 * @returns {{home: Box}}
 */
function cardsAlone(trellis) {
  const [left, , right] = trellis.box;
  // Only a long chain has a home of its own, which is its start.
  const end = trellis.home ? left + LONG_CHAIN_IN_VIEW : right;
  return { home: [left, trellis.top - ABOVE_CARDS, end, footOf(trellis)] };
}

/**
 * The same chart in the proportions of the canvas, with larger lettering.
 * @param {ChartData} chart
 * @returns {Partial<ChartData>}
 */
function filling(chart) {
  // Shapes that Python lays over a chart are already in place.
  if ("frames" in chart) return {};
  const { figure, cursor, trails } = chart;
  const { margin, width, height } = figure.layout;
  const [wide, high] = CHART_ALONE;
  /** @type {(before: number, after: number, from: number, to: number) => (at: number) => number} */
  const stretch = (before, after, from, to) => (at) =>
    before + ((at - before) * (to - before - after)) / (from - before - after);
  const across = stretch(margin.l, margin.r, width, wide);
  const down = stretch(margin.t, margin.b, height, high);
  return {
    figure: { ...figure, layout: { ...figure.layout, width: wide, height: high } },
    box: [0, 0, wide, high],
    span: [margin.t, high - margin.b],
    cursor: cursor.map((xs) => xs.map(across)),
    trails: trails.map(([colour, points]) => [
      colour,
      points.map(([x, y]) => [across(x), down(y)]),
    ]),
  };
}
