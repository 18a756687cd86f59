"""The whole model as one matrix: in both of its forms, and built up factor by factor."""

import math
from itertools import combinations

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.number_types import FLOATS
from bpviz.explain import markup
from bpviz.explain.gaussian.notation import (
    MOST_VARIABLES_SHOWN,
    about,
    cleaned,
    factor_table,
    number,
    put_in,
    relation,
    sub,
    too_wide,
)
from bpviz.explain.markup import Block, mark, name, symbol
from bpviz.inference.gaussian.result import GaussianResult, ImproperError
from bpviz.model.gaussian.graph import GaussianGraph, product
from bpviz.scenes.gaussian.base import GaussianScene, improper
from bpviz.scenes.scene import View
from bpviz.stages.matrices import heat_map, matrix_stage


def _check_size(model: GaussianGraph) -> None:
    advice = "Pair, Elimination, Two passes and Loopy take larger models."
    limits.refuse_above(limits.APP_MATRIX, len(model.free), "Λ would have", "rows", advice)


class FormsScene(GaussianScene):
    """A step for each pair of variables. A matrix that is not positive definite can be mended."""

    def __init__(self, model: GaussianGraph, view: View) -> None:
        _check_size(model)
        self.model, self.precision = model, cleaned(model.joint.precision)
        self.maps = [heat_map("Precision Λ", "canonical", self.precision, model.joint.information)]
        try:
            self.solve(model)
        except ImproperError as error:
            self.error = error
            return
        mean, covariance = model.moments
        self.covariance = cleaned(covariance)
        self.maps.append(heat_map("Covariance Σ", "standard", covariance, mean))
        self.pairs = list(combinations(range(len(mean)), 2))
        self.phases = (("pairs", len(self.pairs)),) if self.pairs else ()

    def outline(self) -> Block:
        matrices = matrix_stage("forms", self.model.free, self.maps, editable=True)
        return {"stages": [self.graph(), matrices], "stacked": True, "headline": self.headline()}

    def step(self, taken: int) -> Block:
        if not self.exact:
            return improper(self, self.error)
        if not taken:
            return self._start(self.exact)
        i, j = self.pairs[taken - 1]
        pair = self.model.free[i], self.model.free[j]
        link, shared = self.precision[i, j], self.covariance[i, j]
        correlation = shared / math.sqrt(self.covariance[i, i]) / math.sqrt(self.covariance[j, j])
        partial = -link / math.sqrt(self.precision[i, i]) / math.sqrt(self.precision[j, j])
        verdict = {
            (True, True): " are neighbours, and they are correlated",
            (False, True): " have no edge, and yet they are correlated",
            (True, False): " are independent, and yet they have an edge",
            (False, False): " have no edge, and they are independent",
        }[bool(link), bool(shared)]
        direct = (
            f"An edge: given all the other variables, their correlation is {about(partial)}."
            if link
            else "No edge: given all the other variables, they are independent."
        )
        if not link and any({*pair} <= {*factor.scope} for factor in self.model.factors):
            direct += " They share a factor, but the terms that join them come to 0."
        seen = markup.prose([*map(markup.shortened, self.model.evidence)])
        known = ["Given only the evidence on ", *seen] if seen else ["With no other variable known"]
        overall = (
            f", their correlation is {about(correlation)}."
            if shared
            else ", they are independent. A zero in Σ says no more than that."
        )
        below = ",".join(map(markup.shortened, pair))
        blocks = [
            markup.formula(*sub("Λ", below), relation(link), mark("out", number(link))),
            markup.text(direct),
            markup.formula(*sub("Σ", below), relation(shared), mark("out", number(shared))),
            markup.text(*known, overall),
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
        lead = ["Given the evidence, "] * bool(seen)
        sentence = [*lead, name(pair[0]), " and ", name(pair[1]), f"{verdict}."]
        focus = {"ringed": self.places(pair)}, {"pair": (i, j)}
        return markup.panel(self.kicker(taken), sentence, blocks, *focus)

    def _start(self, result: GaussianResult) -> Block:
        inverse = mark("sup", "−1")
        blocks = [
            markup.formula("p(x) ∝ exp(ηᵀx − ½ xᵀΛx)"),
            markup.formula("Σ = Λ", inverse, "  and  μ = Λ", inverse, "η"),
        ]
        if self.pairs:
            said = (
                "Click a cell off the diagonal to see what it says. Type 0 there in Λ, and an "
                "edge goes. A block pasted from a spreadsheet fills many cells."
            )
            blocks.append(markup.text(said))
        if result.number_type != FLOATS:
            said = "The cells have room for only a few digits. Here are the means in full."
            blocks += [markup.text(said), self.marginals()]
        sentence = "One distribution, in two forms. Type in either, and the other follows."
        return self.opening(sentence, *blocks)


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
            constant = "A factor with no unobserved variable is only a constant, and takes no step."
            return self.opening(
                "Press Play. To multiply Gaussian factors, add their Λ and their η.",
                markup.formula(
                    "exp(ηᵀx − ½ xᵀΛx) · exp(η′ᵀx − ½ xᵀΛ′x) = exp((η + η′)ᵀx − ½ xᵀ(Λ + Λ′)x)"
                ),
                markup.text("The product starts as 1, which is Λ = 0 and η = 0."),
                *[markup.text(constant)] * (len(self.factors) < len(self.model.factors)),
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
        given = ", given the evidence" * bool(self.model.evidence)
        done = f"Every factor is now in: this is the model’s Λ and η{given}."
        narrow = len(scope) <= MOST_VARIABLES_SHOWN
        blocks = [
            *(
                [*put_in(self.model.evidence, factor.scope), tables]
                if narrow
                else [too_wide(len(scope))]
            ),
            *[markup.text(rest)] * (len(scope) < len(self.model.free)),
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
        return heat_map("The product so far", "canonical", table[:-1, :-1], table[:-1, -1], looks)
