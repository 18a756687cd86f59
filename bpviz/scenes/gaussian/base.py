"""What every Gaussian scene has: the graph, with beliefs as curves, and nodes that open."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, get_args

import numpy as np

from bpviz import limits
from bpviz.algebra.canonical import Normal
from bpviz.algebra.logs import Floats
from bpviz.draw.names import on_one_line
from bpviz.draw.scales import about
from bpviz.errors import InputError, listing
from bpviz.explain import markup, overview
from bpviz.explain.gaussian.notation import cleaned, grid, moments_of, short, whole
from bpviz.explain.markup import Block, Panel, Rich, mark
from bpviz.inference.engine import infer
from bpviz.inference.forest import CycleError
from bpviz.inference.gaussian.result import GaussianResult, ImproperError
from bpviz.model.gaussian.edits import made_from, parts_of
from bpviz.model.gaussian.factor import Form, GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.model.graph import Node
from bpviz.numerals import signed
from bpviz.scenes.details import (
    Detail,
    FactorForm,
    GaussianFactorPanel,
    GaussianVariablePanel,
    NodeName,
)
from bpviz.scenes.scene import Outline, Scene
from bpviz.stages.graph import graph_stage
from bpviz.stages.matrices import matrix_stage
from bpviz.stages.placement import BADGE_ROW, GAUSSIAN_BADGE_ROWS
from bpviz.stages.types import Badge, GraphStage, Stage

_LETTERS = {"precision": "Λ", "information": "η", "covariance": "Σ", "mean": "μ", "weights": "w"}
_LETTERS |= {"offset": "b", "variance": "σ²"}
_KEY = "The curve by a variable is its belief, with its mean ± one standard deviation."
_BADGE_LETTERS = 13
_TALLEST_BELL, _NARROWEST_BELL = (GAUSSIAN_BADGE_ROWS - 1) * BADGE_ROW - 1, 0.001
_HEADROOM = 1.1


class GaussianScene(Scene):
    """A scene of a Gaussian model, with its `exact` answers if they can be had."""

    model: GaussianGraph
    exact: GaussianResult | None = None

    @classmethod
    def open(cls, model: GaussianGraph, settings: Any) -> Scene:
        try:
            return cls(model, settings) if model.free else ObstacleScene(model, None)
        except InputError as error:
            return ObstacleScene(model, error)

    @property
    def playable(self) -> bool:
        return self.steps > 0

    def solve(self, model: GaussianGraph) -> GaussianResult:
        """Take this as the scene's model, and find its exact answers."""
        self.model, self.exact = model, infer(model, budget=limits.APP)
        return self.exact

    def graph(
        self, history: Mapping[str, Sequence[tuple[int, Normal | None]]] | None = None
    ) -> GraphStage:
        """`history` has each belief from some steps on. By default, just the marginals."""
        stage = graph_stage(self.model, "studio") | {"grow": 1.25}
        marginals = self.exact.marginals if self.exact else {}
        versions = history or {name: [(0, density)] for name, density in marginals.items()}

        drawn = {name: versions[name] if versions else () for name in self.model.free}
        finals = {v: marginals.get(v) or own[-1][1] for v, own in drawn.items() if own}
        bells = _bells([(*version, finals[v]) for v, own in drawn.items() for version in own])
        beliefs = [[*islice(bells, len(drawn.get(v, ())))] for v in self.model.variables]
        return stage | {"beliefs": beliefs}

    def headline(self) -> Rich:
        """The model's log Z, if it is known."""
        return [f"log Z = {signed(self.exact.log_z, 'z.4f')}"] if self.exact else []

    def outline_of(self, *stages: Stage) -> Outline:
        """These stages, one above the other."""
        return {"stages": stages, "stacked": True, "headline": self.headline()}

    def opening(self, sentence: str, *blocks: Block) -> Panel:
        """The first panel: these words, and then what every Gaussian scene has to say."""
        rest = [markup.quiet(_KEY), *self.given(), *overview.note_of(self.model)]
        return overview.opening(self.model, [sentence], *blocks, *rest)

    def given(self) -> list[Block]:
        """A reminder of the evidence, if there is any."""
        seen = listing([on_one_line(variable) for variable in self.model.evidence])
        return [markup.quiet(f"All of this is given the evidence on {seen}.")] if seen else []

    def marginals(self) -> Block:
        """A table of each unobserved variable's mean and variance."""
        found = self.exact.marginals if self.exact else {}
        rows = ([name, *moments_of(found[name])] for name in self.model.free)
        return markup.sheet(["variable", "mean", "variance"], rows)

    def places(self, names: Sequence[str]) -> list[int]:
        """The numbers of these variables among the nodes of the graph."""
        return [self.model.number[Node("variable", name)] for name in names]

    def detail(self, kind: str, subject: str) -> Detail | None:
        node = self.model.find(subject) if kind == "node" else None
        if not node:
            return None
        named: NodeName = {"id": node.id, "kind": node.kind, "name": node.name}
        if node.kind == "factor":
            factor = self.model.factor(node.name)
            forms = get_args(Form) if factor.scope else ()
            priors = [
                f.name for f in self.model.factors if f.scope == factor.scope[-1:] != factor.scope
            ]
            shown = {form: _form(factor, form) for form in forms}
            return GaussianFactorPanel(
                **named, type="gaussian-factor", scope=factor.scope, forms=shown, priors=priors
            )
        seen = self.model.evidence.get(node.name)
        known = self.exact and seen is None and self.exact.marginals[node.name]
        return GaussianVariablePanel(
            **named,
            type="gaussian-variable",
            observed=None if seen is None else whole(seen).replace("−", "-"),
            marginal="mean {}, variance {}".format(*moments_of(known)) if known else "",
        )


class ObstacleScene(GaussianScene):
    """Why there is nothing to play. With no error, there is no free variable."""

    def __init__(self, model: GaussianGraph, error: InputError | None) -> None:
        self.model, self.error = model, error

    def outline(self) -> Outline:
        # The matrices' place is kept, so that the canvas stays put under the first variable.
        blank = [matrix_stage("forms", [], [])] * (not self.model.variables)
        return self.outline_of(self.graph(), *blank)

    def step(self, taken: int) -> Panel:
        error = self.error
        if isinstance(error, ImproperError):
            return improper(self, error)
        if isinstance(error, CycleError):
            ways = (("Elimination (exact)", "elimination"), ("Loopy BP (exact means)", "loopy"))
            offer = markup.looks((label, {"angle": angle}) for label, angle in ways)
            return overview.explain_cycle(error, [markup.heading("Ways out"), offer])
        if error:
            return markup.panel("Nothing to show", [str(error)], [])
        if self.model.variables:
            return markup.panel("Nothing to infer", ["Every variable is observed."], [])
        hints = [
            ("Double-click", " the canvas to add a variable, with a standard normal prior."),
            ("Drag", " one variable onto another to put a factor between them."),
            ("Click", " a factor to edit it, or a variable to observe it."),
        ]
        blocks = [markup.text(mark("strong", verb), rest) for verb, rest in hints]
        return markup.panel("Blank canvas", ["Draw a Gaussian model."], blocks)


def improper(scene: GaussianScene, error: ImproperError) -> Panel:
    """The panel for a model that is not a distribution, with the variable at fault marked."""
    said, alarm = markup.text(str(error), tone="warning"), scene.places([error.variable])
    kicker, sentence = "Not a distribution", "Λ is not positive definite."
    if not error.certain:
        kicker, sentence = "Too near singular", "Λ is singular, or within rounding of it."
    return markup.panel(kicker, [sentence], [said], {"alarm": alarm})


def _bells(beliefs: Sequence[tuple[int, Normal | None, Normal | None]]) -> Iterator[Badge]:
    """For each step and density, a curve on its final belief's axes, so that it is seen to move."""
    rows = [
        (*density, *about(final.mean, math.sqrt(final.variance)), math.sqrt(final.variance))
        for density, final in ((own, final or own) for _, own, final in beliefs if own)
    ]
    mean, variance, low, high, settled = np.reshape(rows, (-1, 5)).T
    deviation = np.sqrt(variance)
    height = _TALLEST_BELL * np.minimum(settled / deviation / _HEADROOM, 1)
    spread = np.maximum(deviation / (high - low), _NARROWEST_BELL)
    bells = iter(np.c_[(mean - low) / (high - low), spread, height].round(3).tolist())
    for step, density, _ in beliefs:
        if density:
            text = _plus_or_minus(density.mean, math.sqrt(density.variance))
            yield Badge(step=step, bars=[], cells=[], text=text, bell=next(bells))
        else:
            yield Badge(step=step, bars=[], cells=[], text="no shape yet")


def _plus_or_minus(mean: float, deviation: float) -> str:
    """A mean that has no room for the digits that its deviation calls for is marked as rough."""
    places, spread = 1 - math.floor(math.log10(deviation)), short(float(f"{deviation:.2g}"))
    rough = short(round(mean, places + 1))
    if abs(float(rough.replace("−", "-")) - mean) < deviation / 4:
        return f"{rough} ± {spread}"
    text = f"{whole(round(mean, places))} ± {spread}"
    return text if len(text) <= _BADGE_LETTERS else f"≈{rough} ± {short(float(f'{deviation:.1g}'))}"


def _form(factor: GaussianFactor, form: Form) -> FactorForm:
    parts = parts_of(factor, form)
    if form == "canonical":
        parts["information"] = cleaned(factor.table[:-1])[:, -1]

    def editable(part: str, numbers: Floats) -> markup.Table:
        columns = [""] if part in ("offset", "variance") else factor.scope[: len(numbers)]
        # A position may be far from 0, where its last digits are those that matter.
        digits = 15 if part in ("mean", "offset") and abs(numbers).max() >= 1000 else 6
        shown = cleaned(numbers) if numbers.ndim == 2 else numbers
        cells = [f"{value + 0.0:.{digits}g}" for value in shown.ravel().tolist()]
        table = grid([_LETTERS[part]], factor.scope, columns, cells, "own")
        if numbers.ndim == 1:
            table["axes"] = [table["axes"][1] | {"name": _LETTERS[part]}]
        return table

    try:
        remade = made_from(factor, form, parts)
        same = np.allclose(cleaned(remade.table[:-1]), cleaned(factor.table[:-1]), atol=0)
    except InputError:
        same = False
    child = on_one_line(factor.scope[-1])
    meaning = {
        "canonical": f"ψ {'∝' if factor.log_constant else '='} exp(ηᵀx − ½ xᵀΛx)",
        "standard": "ψ = N(μ, Σ)",
        "conditional": f"{child} = {'wᵀ(the others) + ' * (len(factor.scope) > 1)}b + N(0, σ²)",
    }[form]
    # A density's constant makes it integrate to 1, and the factor's own may differ.
    if same and not math.isclose(remade.log_constant, factor.log_constant, abs_tol=1e-9):
        meaning += ", up to a constant factor"
    return {
        "meaning": meaning,
        "caveat": "" if same else "It is not of this form: typing replaces it.",
        "parts": {part: editable(part, numbers) for part, numbers in parts.items() if numbers.size},
    }
