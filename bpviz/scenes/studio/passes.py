"""Belief propagation on the drawn graph."""

from functools import partial

from bpviz import limits
from bpviz.errors import InputError
from bpviz.explain import results
from bpviz.explain.markup import Panel, Rich
from bpviz.explain.narrator import Narrator
from bpviz.explain.timeline import phases
from bpviz.inference.engine import infer
from bpviz.inference.result import Result
from bpviz.model.graph import FactorGraph
from bpviz.scenes.details import Detail
from bpviz.scenes.exports import HasTrace, Messages, Traced, Worksheet
from bpviz.scenes.pages import STUDIO
from bpviz.scenes.scene import DrawnScene, Outline, number_below
from bpviz.scenes.settings import ModeSettings
from bpviz.stages.graph import graph_stage, run_on_stage
from bpviz.worksheets.graph import GraphSheet


class NarratedScene(DrawnScene):
    """A run on a tree, with a step for each message and each belief."""

    narrator: Narrator

    def __init__(self, narrator: Narrator, stage: str, headline: Rich) -> None:
        self.narrator, self.model = narrator, narrator.trace.model
        self.phases = phases(narrator.steps)
        self._stage, self._headline = stage, headline

    def outline(self) -> Outline:
        run = run_on_stage(self.narrator.trace, self.narrator.arithmetic, self.narrator.chosen)
        stage = graph_stage(self.model, self._stage)
        return {"stages": [{**stage, **run}], "headline": self._headline}

    def step(self, taken: int) -> Panel:
        return self.narrator.step(taken)

    def detail(self, kind: str, subject: str) -> Detail | None:
        if kind != "message":
            return super().detail(kind, subject)
        number = number_below(len(self.narrator.trace.run.schedule.edge), subject)
        return self.narrator.message(number) if number is not None else None


@STUDIO.scene("two-pass", "Two passes", "Leaves to root, then root to leaves", ModeSettings)
class TwoPassScene(NarratedScene, HasTrace):
    """Messages go in to the root, and back out."""

    algorithms = ("two-pass",)

    def __init__(self, model: FactorGraph, settings: ModeSettings) -> None:
        result, arithmetic = self._run(model, settings), settings.arithmetic
        conclude = partial(results.explain_results, result, arithmetic)
        narrator = Narrator(result.trace, arithmetic, conclude)
        super().__init__(narrator, "studio", results.headline(result, arithmetic))

    @classmethod
    def _run(
        cls, model: FactorGraph, settings: ModeSettings, budget: limits.Budget = limits.APP
    ) -> Result:
        temperature, (schedule,) = settings.arithmetic.temperature, cls.algorithms
        return infer(
            model, temperature=temperature, schedule=schedule, method="tree", budget=budget
        )

    @classmethod
    def traced(cls, model: FactorGraph, settings: ModeSettings) -> Traced:
        return [Messages(cls._run(model, settings, limits.FULL).trace, settings.arithmetic)]

    @classmethod
    def worksheet(cls, model: FactorGraph, settings: ModeSettings) -> Worksheet:
        solve = partial(cls._run, settings=settings)
        return Worksheet(("Sum-product", "Max-product"), GraphSheet, settings.arithmetic, solve)


@STUDIO.scene("parallel", "All at once", "Every node sends in every round", ModeSettings)
class ParallelScene(TwoPassScene):
    """Every node sends in every round, until no message can change."""

    algorithms = ("parallel",)

    @classmethod
    def worksheet(cls, model: FactorGraph, settings: ModeSettings) -> Worksheet:
        raise InputError("A worksheet is for two passes, not for sending all at once.")
