"""The whole model as one matrix: in both of its forms, and built up factor by factor."""

import math
from itertools import combinations

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.inference.gaussian_result import ImproperError
from bpviz.model.gaussian import GaussianGraph, product
from bpviz.teaching import markup
from bpviz.teaching.gaussian.notation import (
    MOST_VARIABLES_SHOWN,
    cleaned,
    factor_table,
    number,
    relation,
    sub,
)
from bpviz.teaching.markup import Block, mark, name, symbol
from bpviz.views.matrix_stage import heat_map, matrix_stage
from bpviz.views.scene import View
from bpviz.views.scenes.gaussian.base import GaussianScene, improper


def _check_size(model: GaussianGraph) -> None:
    advice = "Elimination, Messages and Loopy take larger models."
    limits.refuse_above(limits.APP_MATRIX, len(model.free), "Λ would have", "rows", advice)


class FormsScene(GaussianScene):
    """A step for each pair of variables. A matrix that is not positive definite can be mended."""

    def __init__(self, model: GaussianGraph, view: View) -> None:
        _check_size(model)
        self.model, self.precision = model, cleaned(model.joint.precision)
        self.maps = [heat_map("Precision Λ", "Λη", self.precision, model.joint.information)]
        try:
            self.solve(model)
        except ImproperError as error:
            self.error = error
            return
        mean, covariance = model.moments
        self.covariance = cleaned(covariance)
        self.maps.append(heat_map("Covariance Σ", "Σμ", covariance, mean))
        self.pairs = list(combinations(range(len(mean)), 2))
        self.phases = (("pairs", len(self.pairs)),) if self.pairs else ()

    def outline(self) -> Block:
        matrices = matrix_stage("forms", self.model.free, self.maps, editable=True)
        return {"stages": [self.graph(), matrices], "stacked": True, "headline": self.headline()}

    def step(self, taken: int) -> Block:
        if not self.exact:
            return improper(self, self.error)
        if not taken:
            return self.opening(
                "One distribution, in two forms. Type in either, and the other follows.",
                markup.formula("p(x) ∝ exp(ηᵀx − ½ xᵀΛx)"),
                markup.formula("Σ = Λ", mark("sup", "−1"), "  and  μ = Λ", mark("sup", "−1"), "η"),
                markup.text(
                    "Click a cell off the diagonal to see what it says. Type 0 in Λ, and an "
                    "edge goes. A block pasted from a spreadsheet fills many cells."
                ),
            )
        i, j = self.pairs[taken - 1]
        pair = self.model.free[i], self.model.free[j]
        link, shared = self.precision[i, j], self.covariance[i, j]
        correlation = shared / math.sqrt(self.covariance[i, i]) / math.sqrt(self.covariance[j, j])
        partial = -link / math.sqrt(self.precision[i, i]) / math.sqrt(self.precision[j, j])
        verdict = {
            (True, True): " are neighbours, and they are correlated.",
            (False, True): " have no edge, and yet they are correlated.",
            (True, False): " are independent, and yet they have an edge.",
            (False, False): " have no edge, and they are independent.",
        }[bool(link), bool(shared)]
        direct = (
            f"An edge. With all the others known, their correlation is {number(partial)}."
            if link
            else "No edge: once all the others are known, they are independent."
        )
        overall = (
            f"With none of the others known, their correlation is {number(correlation)}."
            if shared
            else "With none of the others known, they are independent. A zero in Σ says no more."
        )
        below = ",".join(map(markup.shortened, pair))
        blocks = [
            markup.formula(*sub("Λ", below), relation(link), mark("out", number(link))),
            markup.text(direct),
            markup.formula(*sub("Σ", below), relation(shared), mark("out", number(shared))),
            markup.text(overall),
            {
                "type": "choices",
                "options": [
                    {
                        "label": ["Plot this pair"],
                        "look": {"angle": "pair", "subject": pair[1], "given": pair[0]},
                    }
                ],
            },
        ]
        sentence = [name(pair[0]), " and ", name(pair[1]), verdict]
        focus = {"ringed": self.places(pair)}, {"pair": (i, j)}
        return markup.panel(self.kicker(taken), sentence, blocks, *focus)


class MultiplyScene(GaussianScene):
    def __init__(self, model: GaussianGraph, view: View) -> None:
        _check_size(model)
        self.solve(model)
        self.factors = [n for n, (scope, _) in enumerate(model.sliced) if scope]
        self.phases = (("factors", len(self.factors)),)

    def outline(self) -> Block:
        matrices = matrix_stage("multiply", self.model.free, [self._so_far(0)])
        return {"stages": [self.graph(), matrices], "stacked": True, "headline": self.headline()}

    def step(self, taken: int) -> Block:
        if not taken:
            return self.opening(
                "Press Play. To multiply Gaussian factors, add their Λ and their η.",
                markup.formula(
                    "exp(ηᵀx − ½ xᵀΛx) · exp(η′ᵀx − ½ xᵀΛ′x) = exp((η + η′)ᵀx − ½ xᵀ(Λ + Λ′)x)"
                ),
                markup.text("The product starts as 1, which is Λ = 0 and η = 0."),
            )
        place = self.factors[taken - 1]
        factor, (scope, table) = self.model.factors[place], self.model.sliced[place]
        rows = [self.model.free.index(variable) for variable in scope]
        before, after = (canonical.picked(self._sum(n), rows) for n in (taken - 1, taken))
        tables = markup.tables(
            factor_table(["before"], scope, before, "own"),
            factor_table(["+ ", *symbol("ψ", factor.name)], scope, table, "in0"),
            factor_table(["= after"], scope, after, "out"),
        )
        rest = "Padded with zeros, it leaves every other entry as it was."
        done = "That was the last factor: this is the model’s Λ and η."
        blocks = [
            *[tables] * (len(scope) <= MOST_VARIABLES_SHOWN),
            markup.text(rest),
            *[markup.text(done, tone="good")] * (taken == self.steps),
        ]
        sentence = [name(factor.name), " adds to the block of ", *markup.names(scope), "."]
        focus = {"node": len(self.model.variables) + place, "group": self.places(scope)}
        maps = {"maps": [self._so_far(taken, rows)]}
        return markup.panel(self.kicker(taken), sentence, blocks, focus, maps)

    def _sum(self, count: int) -> np.ndarray:
        return product(self.model.free, (self.model.sliced[n] for n in self.factors[:count]))

    def _so_far(self, count: int, rows: list[int] | None = None) -> Block:
        table, size, lit = self._sum(count), len(self.model.free), set(rows or ())
        looks = [
            "bp-block" * (i in lit and (j in lit or j == size))
            for i in range(size)
            for j in range(size + 1)
        ]
        return heat_map("The product so far", "Λη", table[:-1, :-1], table[:-1, -1], looks)
