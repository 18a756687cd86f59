"""Sum-product and max-product on one timeline."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bpviz.algebra.semirings import Table
from bpviz.caching import cached_property
from bpviz.explain import markup, overview
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import labelled_total
from bpviz.explain.cluster_sums import ClusterSum, belief_sum, message_sum
from bpviz.explain.markup import Block, Panel, mark, name
from bpviz.explain.messages import ends_of, message_focus
from bpviz.explain.numbers import scaled
from bpviz.inference.engine import infer
from bpviz.inference.propagation import Propagation
from bpviz.model.graph import FactorGraph
from bpviz.scenes.compare import comparison
from bpviz.scenes.details import Detail
from bpviz.scenes.exports import HasTrace, Messages, Traced
from bpviz.scenes.pages import COMPARE
from bpviz.scenes.scene import Outline
from bpviz.scenes.settings import NotationSettings
from bpviz.scenes.studio.passes import TreeScene
from bpviz.stages.graph import graph_stage, run_on_stage
from bpviz.stages.types import GraphStage

_SIDES = ("Sum-product", "Max-product")
_WIDE = 1.7
_MARGINS = 150


@COMPARE.scene("beside", "Sum and max", "Side by side", NotationSettings)
class BesideScene(TreeScene, HasTrace):
    """The same messages, summed on one copy of the graph and maximised on another."""

    drawable = False

    def __init__(self, model: FactorGraph, settings: NotationSettings) -> None:
        self.best = infer(model, "max", method="tree")
        super().__init__(self.best.trace, Arithmetic(0, settings.notation))
        self.sums = Messages(infer(model).trace, Arithmetic(1, settings.notation))
        self.both = self.sums, Messages(self.trace, self.arithmetic)

    @classmethod
    def traced(cls, model: FactorGraph, settings: NotationSettings) -> Traced:
        arithmetic = partial(Arithmetic, notation=settings.notation)
        return [
            Messages(infer(model, method="tree").trace, arithmetic(1), "sum-product"),
            Messages(infer(model, "max", method="tree").trace, arithmetic(0), "max-product"),
        ]

    @cached_property
    def _differing(self) -> frozenset[int]:
        """The numbers of the messages that are not the same in the two runs."""
        sums, maxes = (dict(_each_message(side.trace.run)) for side in self.both)
        return frozenset(n for n in sums if not self.sums.arithmetic.agree(sums[n], maxes[n]))

    def outline(self) -> Outline:
        model, stacked = _arranged(self.model)
        graph = graph_stage(model, "") | {"marked": sorted(self._differing)}
        likeliest = [(v, self.steps, state) for v, state in comparison.likeliest(self.best).items()]
        sides = zip(_SIDES, self.both, (likeliest, self.chosen), strict=True)
        stages: list[GraphStage] = [
            {
                **graph,
                **run_on_stage(side.trace, side.arithmetic, chosen),
                "id": title,
                "title": [f"{title}: ", *labelled_total(side.trace, side.arithmetic)],
            }
            for title, side, chosen in sides
        ]
        headline = [f"{len(self._differing)} of {len(self.sums.trace.run.schedule.edge)} differ"]
        return {"stages": stages, "stacked": stacked, "headline": headline}

    def step(self, taken: int) -> Panel:
        step, kicker = self.timeline[taken], self.kicker(taken)
        match step.kind:
            case "start":
                sentence = [
                    "Each message is sent twice, once by sum-product and once by max-product."
                ]
                said = markup.text(
                    "Messages that differ are marked ≠. Sum-product’s bars are probabilities, "
                    "and max-product’s are scaled so that the longest is 1. The last step sets "
                    "the answers side by side."
                )
                return overview.opening(self.model, sentence, said, *overview.note_of(self.model))
            case "message":
                return self._both_messages(step.subject, kicker)
            case "belief":
                return self._both_beliefs(step.subject, kicker)
        panel = super().step(taken)
        return panel | {"focus": [{}, *panel["focus"]]}

    def conclude(self, kicker: str) -> Panel:
        return comparison.explain_results(self.best, self.arithmetic, kicker)

    def detail(self, kind: str, subject: str) -> Detail | None:
        """Nothing opens on a click, since it would be of only one of the two runs."""
        return None

    def _both_messages(self, number: int, kicker: str) -> Panel:
        both = [message_sum(run.trace, run.arithmetic, number) for run in self.both]
        (sender, recipient), differs = ends_of(self.sums.trace, number), number in self._differing
        verdict = "differs" if differs else "is the same"
        shapes = (scaled(work.result.values, "normalised") for work in both)
        if differs and self.sums.arithmetic.agree(*shapes):
            verdict = "differs in scale only"
        sentence = ["The message from ", sender, " to ", recipient, " ", mark("strong", verdict)]
        sentence.append(f": {_why(both[0], differs)}.")
        focus = (message_focus(work, number) for work in both)
        return markup.panel(kicker, sentence, _tables(both), *focus)

    def _both_beliefs(self, cluster: int, kicker: str) -> Panel:
        both = [belief_sum(run.trace, run.arithmetic, cluster) for run in self.both]
        how = "one belief adds up the assignments that have each state. The other keeps the best."
        sentence = ["At ", name(both[0].node.name), f", {how}"]
        return markup.panel(kicker, sentence, _tables(both), *(work.focus() for work in both))


def _each_message(run: Propagation) -> Iterator[tuple[int, Table]]:
    for numbers, messages in run.stacked_messages():
        yield from zip(numbers, messages, strict=True)


def _why(summing: ClusterSum, differs: bool) -> str:
    """The reason that a message of sum-product is, or is not, that of max-product."""
    largest = replace(summing, arithmetic=Arithmetic(0, summing.arithmetic.notation)).totals
    if not summing.arithmetic.agree(summing.totals, largest):
        return "one adds its terms, and the other keeps the largest"
    same = "each sum is just its largest term" if summing.summed else "nothing is summed out here"
    return f"{same}, but the incoming messages differ" if differs else same


def _tables(both: list[ClusterSum]) -> list[Block]:
    sides = zip(_SIDES, both, strict=True)
    return [block for side, work in sides for block in (markup.heading(side), work.tables())]


def _arranged(model: FactorGraph) -> tuple[FactorGraph, bool]:
    """Two wide graphs are stacked. Others stand side by side, turned upright to fill their half."""
    width, height = np.ptp(list(model.positions.values()), axis=0) + _MARGINS
    if not height < width <= _WIDE * height:
        return model, bool(width > height)
    return model.placed_at({n: (y, x) for n, (x, y) in model.positions.items()}), False
