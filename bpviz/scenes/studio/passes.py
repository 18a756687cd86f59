"""Belief propagation on the drawn graph."""

from functools import partial

from bpviz import limits
from bpviz.explain import results
from bpviz.explain.markup import Block, Rich
from bpviz.explain.narrator import Narrator
from bpviz.explain.timeline import phases
from bpviz.inference.engine import infer
from bpviz.model.graph import FactorGraph
from bpviz.scenes.inspector import inspect
from bpviz.scenes.scene import Scene, View, number_below
from bpviz.stages.graph import graph_stage, run_on_stage


class DrawnScene(Scene):
    """A scene on a graph whose nodes can be opened for editing."""

    model: FactorGraph
    narrator: Narrator | None = None

    def detail(self, kind: str, subject: str) -> Block | None:
        node = self.model.find(subject) if kind == "node" else None
        return node and inspect(self.model, node, self.narrator)


class NarratedScene(DrawnScene):
    narrator: Narrator

    def __init__(self, narrator: Narrator, stage: str, headline: Rich) -> None:
        self.narrator, self.model = narrator, narrator.trace.model
        self.phases = phases(narrator.steps)
        self._stage, self._headline = stage, headline

    def outline(self) -> Block:
        run = run_on_stage(self.narrator.trace, self.narrator.arithmetic, self.narrator.chosen)
        return {"stages": [graph_stage(self.model, self._stage) | run], "headline": self._headline}

    def step(self, taken: int) -> Block:
        return self.narrator.step(taken)

    def detail(self, kind: str, subject: str) -> Block | None:
        if kind != "message":
            return super().detail(kind, subject)
        number = number_below(len(self.narrator.trace.run.schedule.edge), subject)
        return self.narrator.message(number) if number is not None else None


def studio_scene(model: FactorGraph, view: View) -> Scene:
    arithmetic = view.arithmetic
    result = infer(
        model,
        temperature=arithmetic.temperature,
        schedule=view.method,
        method="tree",
        budget=limits.APP,
    )
    conclude = partial(results.explain_results, result, arithmetic)
    narrator = Narrator(result.trace, arithmetic, conclude)
    return NarratedScene(narrator, "studio", results.headline(result, arithmetic))
