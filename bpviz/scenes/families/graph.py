"""The current model as a member of the family. Each step differentiates log Z at one node."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats, log_of
from bpviz.draw.axes import Axes, Series
from bpviz.draw.medium import on_screen
from bpviz.draw.names import on_one_line
from bpviz.draw.scales import Axis
from bpviz.draw.shapes import Box, Shape
from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Focus, Panel, mark, name, phrase
from bpviz.explain.numbers import write_log
from bpviz.explain.overview import title_of
from bpviz.inference.engine import infer
from bpviz.learning.families.log_partition import EPSILON, log_z_slope
from bpviz.model.graph import FactorGraph, Node
from bpviz.scenes.details import Detail
from bpviz.scenes.families.notation import typeset, unbroken
from bpviz.scenes.families.topic import FamiliesScene
from bpviz.scenes.scene import Need, Outline, Scene, UnsuitedError
from bpviz.scenes.settings import Settings
from bpviz.stages.charts import drawing_stage
from bpviz.stages.graph import final_bars, graph_stage
from bpviz.stages.types import GraphStage

_AGREEMENT = 1e-6
_REACH = 2.0
_LEADERS_END = 2.35
_LINE_HEIGHT = 16
_WIDE = 1.7
_MANY_NODES = 100


class _Entries(NamedTuple):
    """The likeliest entries of a table, by their places in it, and their marginals."""

    shown: list[int]
    shares: Floats
    labels: list[str]
    bold: int
    """Which of them has its tangent drawn."""


class GraphScene(FamiliesScene):
    """A step for each table: the slope of log Z in each log entry is that entry’s marginal."""

    def __init__(self, model: FactorGraph, settings: Settings) -> None:
        subject = "Every slope takes two runs of BP, and the model has"
        limits.refuse_above(limits.SLOPE_NODES, len(model.nodes), subject, "nodes")
        self.model, self.result = model, infer(model, budget=limits.SLOPES)
        free = [Node("variable", v) for v in model.variables if not model.is_observed(v)]
        self.nodes = [*model.nodes[len(model.variables) :], *free]
        stretches = (("factors", len(model.factors)), ("variables", len(free)))
        self.phases = [stretch for stretch in stretches if stretch[1]]
        log_z, self.graph = self.result.log_z, graph_stage(model, "family-graph")
        self.stacked = self.graph["box"].width > _WIDE * self.graph["box"].height
        self.size = (820, 270) if self.stacked else (340, 460)
        self.frame = Axes(
            Box(60, 31, 640, 224) if self.stacked else Box(52, 56, 246, 414),
            Axis((-_REACH, _LEADERS_END), "change in w", pitch=1),
            Axis((log_z - 1.2, log_z + _REACH)),
            "A(w) = log Z, as one w moves",
            [Series("A", "line", 0), Series("tangent", "dashed", 1)],
            "beside title" if self.stacked else "under title",
        )

    @classmethod
    def open(cls, model: FactorGraph, settings: Settings) -> Scene:
        if model.gaussian:
            need = Need("discrete", "open a model with tables from the menu of models")
            raise UnsuitedError(need, "This topic changes the entries of tables, and it has none.")
        return super().open(model, settings)

    def outline(self) -> Outline:
        bars = final_bars(self.result, Arithmetic(1, "normalised"), 0)
        graph: GraphStage = {**self.graph, **bars, "settled": True, "roots": [], "grow": 1.3}
        return {
            "stages": [graph, drawing_stage("log-z", [self.frame], [], self.size)],
            "stacked": self.stacked,
            "headline": [f"A = log Z = {write_log(self.result.log_z).text}"],
        }

    def panels(self, keys: Sequence[str]) -> dict[str, Detail | None]:
        """A step runs BP twice for each entry, so on a large model each has a reply to itself."""
        return super().panels(keys[:1] if len(self.model.nodes) > _MANY_NODES else keys)

    def step(self, taken: int) -> Panel:
        if not taken:
            return self._introduction()
        node, model = self.nodes[taken - 1], self.model
        is_factor, scope = node.kind == "factor", model.scope(node)
        table = model.factor(node.name).table if is_factor else model.likelihood(node.name)
        shown, shares, labels, bold = entries = self._entries(node)
        slopes = [log_z_slope(model, node.id, entry, limits.SLOPES) for entry in shown]
        logs = log_of(table).ravel()[shown]
        rows = zip(
            labels,
            [write_log(w).text for w in logs.tolist()],
            [[mark("out", f"{abs(slope):.6f}")] for slope in slopes],
            [[mark("in0", f"{share:.6f}")] for share in shares],
            strict=True,
        )
        worst = float(abs(shares - slopes).max())
        agree = worst < _AGREEMENT
        left_out = table.size - len(shown)
        header = ", ".join(map(on_one_line, scope[:3])) + ", …" * (len(scope) > 3)
        blocks = [
            markup.formula("∂A/∂w ≈ (A(w + ε) − A(w − ε)) / 2ε"),
            markup.sheet([header, "w", "slope of A", "BP’s marginal"], rows),
            markup.text("The bold curve and its tangent are for ", name(labels[bold]), "."),
            markup.text(
                f"They {'agree to' if agree else 'differ by'} about {max(worst, 1e-16):.0e}. "
                f"Each slope took two more runs, with {unbroken(f'ε = {EPSILON:g}')}."
                + f" Left out: {counted(left_out, 'less likely entry', 'less likely entries')}."
                * bool(left_out),
                tone="good" if agree else "warning",
            ),
        ]
        said = (
            "Add a little to the log-weight of one state of {}. The slope of log Z is that "
            "state’s marginal probability."
        )
        if is_factor:
            said = (
                "Change the log of one entry of {} a little. The slope of log Z is that entry’s "
                "marginal probability."
            )
        focus = self._focus(node, entries, slopes[bold])
        return markup.panel(self.kicker(taken), phrase(said, [name(node.name)]), blocks, *focus)

    def _introduction(self) -> Panel:
        count = sum(factor.table.size for factor in self.model.factors)
        parts = (
            ("base measure", "h(x) = the evidence" if self.model.evidence else "h(x) = 1"),
            ("sufficient statistics", "φ(x) = 1 where x picks an entry, else 0"),
            ("natural parameters", "w = log ψ, entry by entry"),
            ("log-partition", f"A(w) = log Z = {write_log(self.result.log_z).text}"),
        )
        h = "h(x) " * bool(self.model.evidence)
        how = "BP" if self.result.method == "tree" else "BP on the junction tree"
        blocks = [
            markup.formula(f"p(x) = (1/Z) {h}∏ ψ(x) = {h}exp(wᵀφ(x) − A(w))"),
            markup.sheet([], ([meaning, typeset(formula)] for meaning, formula in parts)),
            markup.aside(
                "∇A = E[φ]",
                markup.text(
                    f"The mean of an indicator is a probability, so the marginals that {how} "
                    "computes are the gradient of log Z. "
                    + on_screen(
                        "Press Play to check that, node by node.",
                        "The steps check that, node by node.",
                    )
                ),
            ),
        ]
        sentence = [
            "This graph is a member of an exponential family with ",
            mark("strong", counted(count, "natural parameter")),
            ", one for each entry of its tables.",
        ]
        focus = list[Focus]()
        # The chart already shows the first node, so that it is not empty.
        for node in self.nodes[:1]:
            entries = self._entries(node)
            slope = log_z_slope(self.model, node.id, entries.shown[entries.bold], limits.SLOPES)
            focus = self._focus(node, entries, slope)
        return markup.panel(title_of(self.model), sentence, blocks, *focus)

    def _entries(self, node: Node) -> _Entries:
        result, scope = self.result, self.model.scope(node)
        beliefs = (result.factor_marginals if node.kind == "factor" else result.marginals)[
            node.name
        ]
        shown = sorted(np.argsort(-beliefs.ravel(), kind="stable")[: limits.SHOWN_TERMS].tolist())
        labels = [self._label(scope, np.unravel_index(entry, beliefs.shape)) for entry in shown]
        shares = beliefs.ravel()[shown]
        return _Entries(shown, shares, labels, int(np.argmax(shares > 0)))

    def _focus(self, node: Node, entries: _Entries, slope: float) -> list[Focus]:
        return [Focus(node=self.model.number[node]), Focus(shapes=self._curves(entries, slope))]

    def _label(self, scope: Sequence[str], index: Iterable[np.intp]) -> str:
        states = (self.model.variables[v][int(i)] for v, i in zip(scope, index, strict=True))
        return markup.shortened(", ".join(states), 28) or "its only entry"

    def _curves(self, entries: _Entries, slope: float) -> list[Shape]:
        _, shares, labels, bold = entries
        frame, log_z, t = self.frame, self.result.log_z, np.linspace(-_REACH, _REACH, 41)
        # Z is linear in any one entry, so one marginal gives the whole curve.
        curves = log_z + np.log1p(np.outer(shares, np.expm1(t)))
        order = np.argsort(-shares, kind="stable").tolist()
        shapes: list[Shape] = [
            frame.path(t, curves[n], "line" if n == bold else "thin", 0) for n in order
        ]
        shapes.append(frame.path(t, log_z + slope * t, "dashed", 1))
        # Labels keep a line apart, from the top down, and a leader joins each to its curve.
        low, high = frame.y.ends
        line = _LINE_HEIGHT * (high - low) / frame.box.height
        height, room = np.inf, 24 if self.stacked else 13
        for rank, n in enumerate(order):
            lowest = low + line * (len(order) - 1 - rank)
            height = max(lowest, min(curves[n, -1], height - line))
            shapes += [
                frame.path([_REACH, _LEADERS_END], [curves[n, -1], height], "dotted", "grey"),
                frame.label(_LEADERS_END, height, markup.shortened(labels[n], room), shift=(4, 0)),
            ]
        return [*shapes, frame.dots(0, log_z, "dots", 0)]
