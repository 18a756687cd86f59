"""Panels that state a model and give no answer away, for a lesson to ask its question beside."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import log_of
from bpviz.errors import InputError
from bpviz.explain import markup
from bpviz.explain.markup import Block, Panel, symbol
from bpviz.explain.numbers import texts, write_weight
from bpviz.model.graph import FactorGraph

# Not the model's title, which tends to state its moral.
_KICKER = "The model"


def discrete(model: FactorGraph) -> FactorGraph:
    """The model itself, unless it is Gaussian, which is refused."""
    if model.gaussian:
        raise InputError("This needs a discrete model, and the view's is Gaussian.")
    return model


def factor_tables(model: FactorGraph, names: Sequence[str]) -> Panel:
    """The tables of these factors, or of all."""
    factors = [*map(discrete(model).factor, names)] or model.factors
    limits.refuse_above(
        limits.LESSON_ROWS, len(factors), "This would show", "tables", "Name a few."
    )
    tables = (
        markup.table(model.variables, symbol("ψ", f.name), f.scope, texts(log_of(f.table)), "own")
        for f in factors
    )
    one = len(factors) == 1
    said = ["The table of " if one else "The tables of ", *markup.names([f.name for f in factors])]
    blocks: list[Block] = [markup.tables(*tables), {"type": "legend"}]
    return markup.panel(_KICKER, [*said, "."] if names else ["Its tables."], blocks)


def assignments(model: FactorGraph) -> Panel:
    """Every assignment, with the product that is its weight."""
    count = math.prod(map(len, discrete(model).variables.values()))
    limits.refuse_above(limits.LESSON_ROWS, count, "This would list", "assignments")
    rows, soft = [], [v for v in model.evidence if not model.is_observed(v)]
    for states in product(*model.variables.values()):
        at = dict(zip(model.variables, states, strict=True))
        cells = (
            f.table[tuple(model.state_number(v, at[v]) for v in f.scope)] for f in model.factors
        )
        evidence = (model.likelihood(v)[model.state_number(v, at[v])] for v in soft)
        terms = " · ".join(texts(log_of(np.array([*cells, *evidence]))))
        row = [*states, terms, write_weight(model.log_weight(at)).text]
        ruled_out = any(model.is_observed(v) and model.evidence[v] != at[v] for v in at)
        struck = [*([markup.mark("struck", cell)] for cell in row[:-1]), "0"]
        rows.append(struck if ruled_out else row)
    tables = [*(symbol("ψ", f.name) for f in model.factors), *(symbol("e", v) for v in soft)]
    header = [*model.variables, markup.chained(tables, " · "), "weight"]
    said = ["Every assignment, and its weight."]
    return markup.panel(_KICKER, said, [markup.sheet(header, rows), {"type": "legend"}])


def withheld() -> Panel:
    """What stands in for an explanation that would give the answer away."""
    return markup.panel("Your prediction", ["The explanation comes with the answer."], [])
