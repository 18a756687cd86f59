"""Several methods on one problem: their curves and, for two parameters, their paths."""

from typing import NamedTuple

import numpy as np

from bpviz import background, progress
from bpviz.algebra.logs import Floats
from bpviz.draw.charts import Plot, contour_segments, line
from bpviz.draw.scales import Axis
from bpviz.errors import InputError, counted
from bpviz.explain import markup, overview
from bpviz.explain.markup import Block, Panel
from bpviz.learning.mrf.features import read_features
from bpviz.learning.mrf.methods import METHODS
from bpviz.learning.mrf.problem import Problem
from bpviz.model.graph import FactorGraph
from bpviz.numerals import signed
from bpviz.scenes.learning.problems import ProblemScene, Setup, trained
from bpviz.scenes.learning.settings import ProblemSettings
from bpviz.scenes.learning.updates import number
from bpviz.scenes.scene import Outline
from bpviz.stages.charts import chart_stage
from bpviz.stages.types import ChartStage

_GRID = 21
_LEVELS = 24
_SAME_HEIGHT = 1e-6
_APART = 0.05
_MILLISECONDS_PER_UPDATE = 300
_ROUNDING = 1e-12


class Runner(NamedTuple):
    """One method's run. `path` has its first two parameters after each update."""

    path: Floats
    values: list[float]
    """The log-likelihood, with any prior, after each update."""


class Race(NamedTuple):
    """Each method's run, why any could not run, and the names of the features."""

    runners: dict[str, Runner]
    excuses: list[str]
    names: list[str]
    surface: tuple[Floats, Floats, Floats] | None = None


def raced(setup: Setup, with_surface: bool) -> Race:
    """Run every method on one problem. The surface is the log-likelihood over a grid."""
    problem, runners, excuses = setup.problem(), {}, []
    for place, (method, label) in enumerate(METHODS.items()):
        try:
            fit = trained(problem, method, (place, len(METHODS) + with_surface))
        except InputError as error:
            excuses.append(str(error))
            continue
        path = np.array([move.theta for move in fit.moves])
        runners[label] = Runner(path[:, :2], [problem.likelihood(theta)[0] for theta in path])
    return Race(
        runners,
        excuses,
        problem.feature_names,
        _surface(problem, runners) if with_surface else None,
    )


def _surface(problem: Problem, runners: dict[str, Runner]) -> tuple[Floats, Floats, Floats]:
    points = np.concatenate([runner.path for runner in runners.values()])
    points = points[np.isfinite(points).all(axis=1)]
    margin = 0.3 * np.ptp(points, axis=0).max() + 0.05
    xs, ys = np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, _GRID).T
    heights = []
    for row, y in enumerate(ys):
        progress.report("The surface", (len(METHODS) + row / _GRID) / (len(METHODS) + 1))
        heights.append([problem.likelihood(np.array([x, y]))[0] for x in xs])
    return xs, ys, np.array(heights)


def _series(label: str) -> int:
    """A method keeps its colour whichever others run."""
    return list(METHODS.values()).index(label)


class RaceScene(ProblemScene):
    """A step for each update, which every method makes at once."""

    opening = "Every method starts from the same tables, on the same data."

    def __init__(self, model: FactorGraph, settings: ProblemSettings) -> None:
        self.model, self.race = model, self._run(Setup.of(model, settings), model)
        self.score, self.climbed = (
            ("penalised ℓ", "penalised log-likelihood")
            if settings.sigma
            else ("ℓ", "log-likelihood")
        )
        self.best = max(max(runner.values) for runner in self.race.runners.values())
        self.phases = (
            ("updates", max(1, *(len(r.values) - 1 for r in self.race.runners.values()))),
        )

    def _run(self, setup: Setup, model: FactorGraph) -> Race:
        return background.outcome(raced, setup, False)

    def outline(self) -> Outline:
        floor = _ROUNDING * max(1, abs(self.best))
        traces = [
            line(
                list(range(len(runner.values))),
                [max(self.best - value, floor) for value in runner.values],
                _series(label),
                label,
            )
            for label, runner in self.race.runners.items()
        ]
        axis = Axis((0, self.steps), "update")
        plot = Plot(
            f"How far the {self.climbed} is below the best found", traces, axis, Axis(log=True)
        )
        return self._outline(
            chart_stage("race", [plot], list(range(self.steps + 1)), (840, 470), key_at_side=True)
        )

    def _outline(self, stage: ChartStage) -> Outline:
        return {
            "stages": [stage],
            "headline": [f"best {self.score} = ", signed(self.best, ".4f")],
            "pace": _MILLISECONDS_PER_UPDATE,
        }

    def step(self, taken: int) -> Panel:
        now = {
            label: r.values[min(taken, len(r.values) - 1)] for label, r in self.race.runners.items()
        }
        rows = [
            [
                label,
                signed(value, ".4f"),
                number(round(self.best - value, 9)),
                *self._more(label, taken),
            ]
            for label, value in sorted(now.items(), key=lambda pair: -round(pair[1], 7))
        ]
        caveat = (
            "Updates differ in cost: IPF’s is one inference, a line search takes "
            "several, SGD looks "
            "at 16 rows, and pseudo-likelihood needs no inference but maximises another objective."
        )
        blocks = [
            markup.sheet(["", self.score, "below the best", *self._more_headings()], rows),
            *self._remarks(),
            markup.text(caveat, tone="quiet"),
            *(markup.text(excuse, tone="quiet") for excuse in self.race.excuses),
        ]
        if not taken:
            return markup.panel(
                overview.title_of(self.model), [markup.PRESS_PLAY, self.opening], blocks
            )
        lead = max(now.values())
        leaders = [label for label, value in now.items() if lead - value < _SAME_HEIGHT]
        one = len(leaders) == 1
        if self.best - lead < _SAME_HEIGHT:
            verdict = f" {'has' if one else 'have'} reached the best {self.score} found"
        else:
            verdict = " leads" if one else " share the lead"
        news = [*markup.names(leaders), verdict]
        return markup.panel(
            self.kicker(taken), [f"After {counted(taken, 'update')}, ", *news, "."], blocks
        )

    def _remarks(self) -> list[Block]:
        return []

    def _more_headings(self) -> list[str]:
        return [""]

    def _more(self, label: str, taken: int) -> list[str]:
        last = len(self.race.runners[label].values) - 1
        return [f"stopped at {last}" if last < taken else ""]


class SurfaceScene(RaceScene):
    """The same race, as paths over the contours of the log-likelihood."""

    choices = ()
    opening = "The log-likelihood is concave, so every local maximum is a global one."

    def _run(self, setup: Setup, model: FactorGraph) -> Race:
        if (count := len(read_features(model, setup.features))) != 2:
            raise InputError(
                f"The surface needs exactly two features, and the model has {count}. "
                "Write two under Data and features."
            )
        return background.outcome(raced, setup._replace(potentials="log-linear"), True)

    def outline(self) -> Outline:
        xs, ys, heights = self.race.surface or (np.zeros(1),) * 3
        paths = {
            _series(label): np.clip(runner.path, [xs[0], ys[0]], [xs[-1], ys[-1]])
            for label, runner in self.race.runners.items()
        }
        keys = [line([], [], _series(label), label) for label in self.race.runners]
        x, y = (
            Axis((values[0], values[-1]), f"θ of {feature}", grid=False)
            for values, feature in zip((xs, ys), self.race.names, strict=True)
        )
        contours = contour_segments(xs, ys, heights, _LEVELS)
        plot = Plot(f"Contours of the {self.climbed}", keys, x, y, contours=contours)
        return self._outline(
            chart_stage("surface", [plot], [], (840, 470), key_at_side=True, trails=paths)
        )

    def _remarks(self) -> list[Block]:
        tops = [
            r.path[-1]
            for r in self.race.runners.values()
            if self.best - r.values[-1] < _SAME_HEIGHT
        ]
        if np.isfinite(tops).all() and np.ptp(tops, axis=0).max() < _APART:
            return []
        said = (
            "The top is not one point here. Either the features overlap, so that it is a level "
            "ridge, or the data are at a feature’s extreme, so that its weight grows without end. "
            "A prior gives one top."
        )
        return [markup.text(said)]

    def _more_headings(self) -> list[str]:
        return [markup.shortened(feature) for feature in self.race.names]

    def _more(self, label: str, taken: int) -> list[str]:
        path = self.race.runners[label].path
        return [*map(number, path[min(taken, len(path) - 1)])]
