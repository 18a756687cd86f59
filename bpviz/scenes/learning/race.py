"""Several methods on one problem: their curves and, for two parameters, their paths."""

from typing import NamedTuple

import numpy as np

from bpviz import background, progress
from bpviz.algebra.logs import Floats
from bpviz.draw.charts import Plot, contour_segments, line
from bpviz.draw.scales import Axis
from bpviz.errors import InputError, counted, listing
from bpviz.explain import markup, overview
from bpviz.explain.markup import Block, Panel
from bpviz.learning.mrf.features import read_features
from bpviz.learning.mrf.methods import METHODS
from bpviz.learning.mrf.problem import Problem
from bpviz.learning.mrf.uniqueness import has_one_maximum
from bpviz.learning.recorded import NotRecordedError
from bpviz.model.graph import FactorGraph
from bpviz.numerals import signed
from bpviz.scenes.learning import problems
from bpviz.scenes.learning.problems import ProblemScene, Setup, features_of, trained
from bpviz.scenes.learning.settings import ProblemSettings
from bpviz.scenes.learning.updates import number
from bpviz.scenes.scene import Outline
from bpviz.stages.charts import chart_stage
from bpviz.stages.types import ChartStage

_SIZE = (840, 470)
_GRID = 21
_LEVELS = 24
_SAME_HEIGHT = 1e-6
_MILLISECONDS_PER_UPDATE = 300
_ROUNDING = 1e-12


class Climb(NamedTuple):
    """One method's run. `path` has its first two parameters after each update."""

    path: Floats
    values: list[float]
    """The log-likelihood, with any prior, after each update."""


class Race(NamedTuple):
    """Each method's run, why any could not run, and the names of the features."""

    climbs: dict[str, Climb]
    refusals: list[str]
    names: list[str]
    most_updates: int
    surface: tuple[Floats, Floats, Floats] | None = None
    has_one_top: bool | None = None
    """It is worked out only with the surface."""


def raced(setup: Setup, with_surface: bool) -> Race:
    """Run every method on one problem. The surface is the log-likelihood over a grid."""
    problem, climbs, refusals, without_scipy = setup.problem(), {}, [], []
    for place, (method, label) in enumerate(METHODS.items()):
        try:
            with problem.likelihood.field.remembering():
                fit = trained(problem, method, setup.updates, (place, len(METHODS) + with_surface))
                values = [problem.likelihood(move.theta)[0] for move in fit.moves]
        except NotRecordedError:
            without_scipy.append(label)
            continue
        except InputError as error:
            refusals.append(str(error))
            continue
        refusals += problems.cut_short(fit, setup.updates)
        climbs[label] = Climb(np.array([move.theta[:2] for move in fit.moves]), values)
    if without_scipy:
        refusals.append(
            f"This leaves out {listing(without_scipy)}, since SciPy cannot run in a browser. To "
            "see every method, install bpviz on your own computer and run `bpviz` there."
        )
    surface = _surface(problem, climbs) if with_surface else None
    return Race(
        climbs,
        [*dict.fromkeys(refusals)],
        problem.feature_names,
        problems.most_updates(problem),
        surface,
        has_one_maximum(problem.likelihood) if with_surface else None,
    )


def _surface(problem: Problem, climbs: dict[str, Climb]) -> tuple[Floats, Floats, Floats]:
    points = np.concatenate([climb.path for climb in climbs.values()])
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
        self.race, self.model = self._run(Setup.of(model, settings), model), model
        self.climbs, penalised = self.race.climbs, "penalised " * bool(settings.sigma)
        self.score, self.climbed = f"{penalised}ℓ", f"{penalised}log-likelihood"
        self.asked = settings.updates
        self.best = max(max(climb.values) for climb in self.climbs.values())
        longest = max(len(climb.values) for climb in self.climbs.values())
        self.phases = (("updates", max(1, longest - 1)),)

    def _run(self, setup: Setup, model: FactorGraph) -> Race:
        return background.outcome(raced, setup, False)

    def outline(self) -> Outline:
        floor = _ROUNDING * max(1, abs(self.best))
        traces = []
        for label, climb in self.climbs.items():
            gaps = [max(self.best - value, floor) for value in climb.values]
            traces.append(line(list(range(len(gaps))), gaps, _series(label), label))
        title = f"How far the {self.climbed} is below the best found"
        plot = Plot(title, traces, Axis((0, self.steps), "update"), Axis(log=True))
        at = range(self.steps + 1)
        return self._outline(chart_stage("race", [plot], at, _SIZE, key_at_side=True))

    def _outline(self, stage: ChartStage) -> Outline:
        return {
            "stages": [stage],
            "headline": [f"best {self.score} = ", signed(self.best, ".4f")],
            "pace": _MILLISECONDS_PER_UPDATE,
        }

    def step(self, taken: int) -> Panel:
        now = {label: c.values[min(taken, len(c.values) - 1)] for label, c in self.climbs.items()}
        rows = []
        for label, value in sorted(now.items(), key=lambda pair: -round(pair[1], 7)):
            gap = number(round(self.best - value, 9))
            rows.append([label, signed(value, ".4f"), gap, *self._more(label, taken)])
        scaling = [METHODS[method] for method in ("ipf", "gis") if METHODS[method] in self.climbs]
        once = f"{scaling[0]}’s is one inference, " if scaling else ""
        caveat = (
            f"Updates differ in cost: {once}a line search takes several inferences, SGD looks at "
            "16 rows, and pseudo-likelihood needs no inference but maximises another objective."
        )
        blocks = [
            markup.sheet(["", self.score, "below the best", *self._more_headings()], rows),
            *self._remarks(),
            markup.text(caveat, tone="quiet"),
            *(markup.text(refusal, tone="quiet") for refusal in self.race.refusals),
        ]
        if taken == self.steps >= min(self.asked, self.race.most_updates):
            blocks.insert(0, problems.continuing(self.asked, taken, self.race.most_updates))
        if not taken:
            sentence = [markup.PRESS_PLAY, self.opening]
            return markup.panel(overview.title_of(self.model), sentence, blocks)
        lead = max(now.values())
        leaders = [label for label, value in now.items() if lead - value < _SAME_HEIGHT]
        one = len(leaders) == 1
        if self.best - lead < _SAME_HEIGHT:
            verdict = f" {'has' if one else 'have'} reached the best {self.score} found"
        else:
            verdict = " has the highest ℓ" if one else " share the lead"
        sentence = [f"After {counted(taken, 'update')}, ", *markup.names(leaders), verdict, "."]
        return markup.panel(self.kicker(taken), sentence, blocks)

    def _remarks(self) -> list[Block]:
        return []

    def _more_headings(self) -> list[str]:
        return [""]

    def _more(self, label: str, taken: int) -> list[str]:
        last = len(self.climbs[label].values) - 1
        return [f"stopped at {last}" if last < taken else ""]


class SurfaceScene(RaceScene):
    """The same race, as paths over the contours of the log-likelihood."""

    choices = ()
    opening = "The log-likelihood is concave, so every local maximum is a global one."

    def _run(self, setup: Setup, model: FactorGraph) -> Race:
        if (count := len(read_features(model, features_of(model)))) != 2:
            raise InputError(
                f"The surface needs exactly two features, and the model has {count}. "
                "Write two under Data and features."
            )
        return background.outcome(raced, setup._replace(potentials="log-linear"), True)

    def outline(self) -> Outline:
        xs, ys, heights = self.race.surface or (np.zeros(1),) * 3
        paths = {
            _series(label): np.clip(climb.path, [xs[0], ys[0]], [xs[-1], ys[-1]])
            for label, climb in self.climbs.items()
        }
        keys = [line([], [], _series(label), label) for label in self.climbs]
        x, y = (
            Axis((values[0], values[-1]), f"θ of {feature}", grid=False)
            for values, feature in zip((xs, ys), self.race.names, strict=True)
        )
        contours = contour_segments(xs, ys, heights, _LEVELS)
        plot = Plot(f"Contours of the {self.climbed}", keys, x, y, contours=contours)
        return self._outline(
            chart_stage("surface", [plot], [], _SIZE, key_at_side=True, trails=paths)
        )

    def _remarks(self) -> list[Block]:
        if self.race.has_one_top:
            return []
        said = (
            "The top is not one point here. It is a level ridge if the features overlap or one "
            "never varies. If the data are at a feature’s extreme, its weight grows without end. "
            "A prior gives one top."
        )
        return [markup.text(said)]

    def _more_headings(self) -> list[str]:
        return [markup.shortened(feature) for feature in self.race.names]

    def _more(self, label: str, taken: int) -> list[str]:
        path = self.climbs[label].path
        # Adding 0 turns −0 into 0.
        return [*map(number, path[min(taken, len(path) - 1)].round(9) + 0)]
