"""Variable elimination, one variable at a time."""

import contextlib
import math
from collections.abc import Sequence
from functools import partial

from bpviz import limits
from bpviz.draw.charts import Plot, chart_block, line
from bpviz.draw.scales import Axis
from bpviz.errors import InputError
from bpviz.explain import markup, overview, results
from bpviz.explain.markup import Panel, mark
from bpviz.explain.timeline import phases, timeline
from bpviz.inference.cliques.orderings import HEURISTICS, Bucket, eliminate
from bpviz.inference.engine import infer, run_exact
from bpviz.inference.forest import CycleError
from bpviz.inference.result import Result
from bpviz.inference.structure import on_cliques
from bpviz.model.graph import FactorGraph
from bpviz.scenes.exports import HasTrace, Messages, Traced, Worksheet
from bpviz.scenes.pages import STUDIO
from bpviz.scenes.scene import DrawnScene, Outline
from bpviz.scenes.settings import ORDER, TEMPERATURE, ModeSettings, Order, OrderSettings
from bpviz.scenes.studio import cliques
from bpviz.scenes.studio.buckets import Cost, Eliminations
from bpviz.stages.elimination import elimination_marks
from bpviz.stages.graph import final_bars, graph_stage
from bpviz.worksheets.elimination import EliminationSheet


def buckets_for(
    model: FactorGraph, first: Sequence[str], heuristic: str, too_many: float
) -> list[Bucket]:
    """The eliminations, in order. `first` may name variables that have since been deleted."""
    known = [name for name in dict.fromkeys(first) if name in model.variables]
    return eliminate(model, known, heuristic, too_many)


class CliqueSettings(ModeSettings, OrderSettings):
    """The settings of an exact run on any graph."""

    controls = (ORDER, TEMPERATURE)


class EliminationSettings(CliqueSettings):
    """Those, and a whole order that is kept for comparison."""

    controls = (ORDER | {"keepIn": "rival"}, TEMPERATURE)

    rival: Order = ()


class CliqueScene(DrawnScene, HasTrace):
    """A run on the cliques that an elimination order makes."""

    @classmethod
    def run(cls, model: FactorGraph, settings: CliqueSettings) -> Result:
        """Run the scene's algorithm, in the order that the settings ask for."""
        buckets = buckets_for(model, settings.order, settings.heuristic, limits.APP.table)
        structure = on_cliques(model, cls.algorithms[0], buckets, limits.APP)
        temperature = settings.arithmetic.temperature
        mode = "sum" if temperature else "max"
        return run_exact(model, structure, mode, temperature or 1, budget=limits.APP)

    @classmethod
    def traced(cls, model: FactorGraph, settings: CliqueSettings) -> Traced:
        return [Messages(cls.run(model, settings).trace, settings.arithmetic)]


@STUDIO.scene(
    "elimination", "Elimination", "Variable elimination: exact on any graph", EliminationSettings
)
class EliminationScene(CliqueScene):
    """A step for each variable: multiply the tables that have it, and sum it out."""

    algorithms = ("elimination",)

    def __init__(self, model: FactorGraph, settings: EliminationSettings) -> None:
        self.model, self.settings, self.arithmetic = model, settings, settings.arithmetic
        self.result, on_tree = self.run(model, settings), None
        with contextlib.suppress(CycleError):
            on_tree = infer(model, temperature=self.arithmetic.temperature, method="tree").trace
        self.told = Eliminations(self.result.trace, self.arithmetic, on_tree)
        self.phases = phases(timeline(self.result.trace))

    @classmethod
    def worksheet(cls, model: FactorGraph, settings: CliqueSettings) -> Worksheet:
        titles = "Variable elimination", "Max-product elimination"
        solve = partial(cls.run, settings=settings)
        return Worksheet(titles, EliminationSheet, settings.arithmetic, solve)

    def outline(self) -> Outline:
        graph, marks = (
            graph_stage(self.model, "studio"),
            elimination_marks(self.model, self.told.buckets),
        )
        bars = final_bars(self.result, self.arithmetic, self.steps)
        return {
            "stages": [{**graph, **bars, "marks": marks, "roots": []}],
            "headline": results.headline(self.result, self.arithmetic),
            "order": [bucket.variable for bucket in self.told.buckets],
        }

    def step(self, taken: int) -> Panel:
        if taken == 0:
            return self._start()
        if taken < self.steps:
            return self.told.explain(taken - 1, self.kicker(taken))
        panel = results.explain_results(self.result, self.arithmetic, self.kicker(taken))
        said = (
            "Elimination itself gives the total, and the belief of the last variable to go in each "
            "connected piece. Any other belief takes a second pass, back through the same tables."
        )
        panel["blocks"] += [markup.text(said, tone="quiet")] * bool(self.told.buckets)
        panel["blocks"] += self.told.against_bp()
        return panel

    def _start(self) -> Panel:
        orders = self._orders()
        rows = [
            [[mark("out", label)] if not place else label, *(f"{n:,}" for n in Cost.of(buckets))]
            for place, (label, buckets) in enumerate(orders.items())
        ]
        names = markup.shortened(", ".join(bucket.variable for bucket in self.told.buckets), 160)
        blocks = [
            markup.text(f"This order: {names or 'nothing is left to eliminate'}."),
            *cliques.about_fixed_variables(self.model, self.arithmetic),
            markup.sheet(["", "largest table", "entries in all", "fill-in edges"], rows),
            chart_block(_sizes(orders), 230),
        ]
        sentence = [markup.PRESS_PLAY, "Any order gives the same answer, but the cost can differ."]
        return markup.panel(overview.title_of(self.model), sentence, blocks)

    def _orders(self) -> dict[str, Sequence[Bucket]]:
        """The order in use, and those to hold it against."""
        settings = self.settings
        orders: dict[str, Sequence[Bucket]] = {
            "clicked" if settings.order else settings.heuristic: self.told.buckets
        }
        others = [("kept", settings.rival, settings.heuristic)] * bool(settings.rival)
        for label, first, heuristic in (*others, *((name, (), name) for name in HEURISTICS)):
            with contextlib.suppress(InputError):
                if label not in orders:
                    orders[label] = buckets_for(
                        self.model, first, heuristic, limits.COMPARED_ORDER_ENTRIES
                    )
        return orders


def _sizes(orders: dict[str, Sequence[Bucket]]) -> Plot:
    traces = [
        line(
            list(range(1, len(buckets) + 1)),
            [bucket.entries for bucket in buckets],
            n,
            label,
            dashed=n > 0,
        )
        for n, (label, buckets) in enumerate(orders.items())
    ]
    largest = max(Cost.of(buckets).largest for buckets in orders.values())
    is_steep = math.log10(largest or 1) > 2.5
    across = Axis(title="elimination", pitch=1 if len(traces[0].x) < 12 else None)
    up = Axis(log=True, pitch=1) if is_steep else Axis(from_zero=True)
    return Plot("Entries in each product", traces, across, up)
