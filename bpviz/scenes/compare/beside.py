"""Sum-product and max-product on one timeline."""

from dataclasses import replace

import numpy as np

from bpviz.caching import cached_property
from bpviz.explain import markup, overview
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import total_of
from bpviz.explain.markup import Panel
from bpviz.explain.narrator import Narrator
from bpviz.explain.timeline import phases
from bpviz.inference.engine import infer
from bpviz.model.graph import FactorGraph
from bpviz.scenes.compare import comparison
from bpviz.scenes.exports import HasTrace, Messages, Traced
from bpviz.scenes.pages import COMPARE
from bpviz.scenes.scene import Outline, Scene
from bpviz.scenes.settings import NotationSettings
from bpviz.stages.graph import graph_stage, run_on_stage
from bpviz.stages.types import GraphStage

_WIDE = 1.7
_MARGINS = 150


@COMPARE.scene("beside", "Sum and max", "Side by side", NotationSettings)
class BesideScene(Scene, HasTrace):
    """The same messages, summed on one copy of the graph and maximised on another."""

    def __init__(self, model: FactorGraph, settings: NotationSettings) -> None:
        self.model, self.best = model, infer(model, "max", method="tree")
        self.sums = Narrator(infer(model).trace, Arithmetic(1, settings.notation), self._conclude)
        self.maxes = Narrator(self.best.trace, Arithmetic(0, settings.notation), self._conclude)
        self.phases = phases(self.maxes.steps)

    @classmethod
    def traced(cls, model: FactorGraph, settings: NotationSettings) -> Traced:
        return [
            Messages(
                infer(model, mode, method="tree").trace,
                Arithmetic(temperature, settings.notation),
                f"{mode}-product",
            )
            for mode, temperature in (("sum", 1), ("max", 0))
        ]

    @cached_property
    def _differing(self) -> frozenset[int]:
        return frozenset(comparison.differing(self.sums, self.maxes))

    def outline(self) -> Outline:
        model, stacked = _arranged(self.model)
        graph = graph_stage(model, "") | {"marked": sorted(self._differing)}
        likeliest = [(v, self.steps, state) for v, state in comparison.likeliest(self.best).items()]
        sides = zip(
            comparison.SIDES, (self.sums, self.maxes), (likeliest, self.maxes.chosen), strict=True
        )
        stages: list[GraphStage] = [
            {
                **graph,
                **run_on_stage(side.trace, side.arithmetic, chosen),
                "id": title,
                "title": [f"{title}: ", *total_of(side.arithmetic, side.trace.total)],
            }
            for title, side, chosen in sides
        ]
        sent = len(self.sums.trace.run.schedule.edge)
        return {
            "stages": stages,
            "stacked": stacked,
            "headline": [f"{len(self._differing)} of {sent} differ"],
        }

    def step(self, taken: int) -> Panel:
        step, kicker = self.maxes.steps[taken], self.maxes.kicker(taken)
        match step.kind:
            case "start":
                sentence = [
                    markup.PRESS_PLAY,
                    "The same messages go out twice: summed, and maximised.",
                ]
                said = markup.text(
                    "Those that differ are marked ≠. The sums’ bars are probabilities; the maxes’ "
                    "are scaled so that the best is 1. The last step sets the answers side by side."
                )
                return markup.panel(
                    overview.title_of(self.model), sentence, [said, *overview.note_of(self.model)]
                )
            case "message":
                differs = step.subject in self._differing
                return comparison.explain_message(
                    self.sums, self.maxes, step.subject, differs, kicker
                )
            case "belief":
                return comparison.explain_belief(self.sums, self.maxes, step.subject, kicker)
        panel = self.maxes.step(taken)
        return panel | {"focus": [{}, *panel["focus"]]}

    def _conclude(self, kicker: str) -> Panel:
        return comparison.explain_results(self.best, self.maxes, kicker)


def _arranged(model: FactorGraph) -> tuple[FactorGraph, bool]:
    """Two wide graphs are stacked. Others stand side by side, turned upright to fill their half."""
    width, height = np.ptp(list(model.positions.values()), axis=0) + _MARGINS
    if not height < width <= _WIDE * height:
        return model, bool(width > height)
    return replace(model, positions={n: (y, x) for n, (x, y) in model.positions.items()}), False
