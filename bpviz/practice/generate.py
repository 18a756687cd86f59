"""Models to practise on, made from a seed: small whole numbers, in tables that show up a slip."""

import math
from dataclasses import replace
from itertools import combinations, pairwise
from random import Random
from string import ascii_uppercase
from typing import Literal, NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.model.graph import Factor, FactorGraph

Level = Literal["easy", "medium", "hard"]

_LARGEST_IN_A_CHAIN = 3


class _Plan(NamedTuple):
    arities: tuple[int, ...]
    """Of a tree's factors that join variables."""
    unary: int
    largest: int
    """Of a tree's entries."""
    columns: int
    states: str
    """Of a chain's variables."""


_PLANS = {
    "easy": _Plan((2, 2), 2, 3, 3, "ab"),
    "medium": _Plan((2, 2, 2), 3, 4, 4, "ab"),
    "hard": _Plan((3, 2, 2), 3, 4, 4, "abc"),
}


def generated(seed: int | str, level: Level, chain: bool = False) -> FactorGraph:
    """A tree or a chain to practise on. The same arguments always give the same model."""
    rng = _StableRandom(f"{level} {seed}".casefold())
    about = {"title": f"{level.capitalize()} {'chain' if chain else 'tree'} {seed}"}
    return replace((_chain if chain else _tree)(rng, level), about=about)


class _StableRandom:
    """Of Python's generator, only `random` is promised to stay the same from version to version."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def below(self, count: int) -> int:
        return int(self._random() * count)

    def shuffled(self, names: list[str]) -> list[str]:
        return sorted(names, key=lambda _: self._random())

    def table(self, shape: list[int], largest: int, with_zero: bool = False) -> Floats:
        while True:
            table = np.array([1.0 + self.below(largest) for _ in range(math.prod(shape))])
            if with_zero:
                table[self.below(table.size)] = 0
            if _exposes_slips(table := table.reshape(shape)):
                return table


def _exposes_slips(table: Floats) -> bool:
    """Flat totals, a symmetry or a table that is a product would let a slip pass for right."""
    if table.ndim == 1:
        return bool(np.ptp(table))
    rows = [np.moveaxis(table, axis, 0).reshape(size, -1) for axis, size in enumerate(table.shape)]
    turned = (table.swapaxes(*axes) for axes in combinations(range(table.ndim), 2))
    uneven = all(
        np.ptp(r.sum(1)) and np.ptp(r.max(1)) and np.linalg.matrix_rank(r) > 1 for r in rows
    )
    return uneven and not any(np.array_equal(table, other) for other in turned)


def _tree(rng: _StableRandom, level: Level) -> FactorGraph:
    plan, names, scopes = _PLANS[level], ["x1"], []
    for arity in plan.arities:
        fresh = [f"x{len(names) + n}" for n in range(1, arity)]
        scopes.append([names[rng.below(len(names))], *fresh])
        names += fresh
    variables, evidence = dict.fromkeys(names, "01"), {}
    if level == "hard":
        # The last variable is a leaf, and the one before it is outside the three-way factor.
        evidence[names[-1]] = "01"[rng.below(2)]
        variables[names[-2]] = "012"
    free = [name for name in names if name not in evidence]
    scopes = [*([name] for name in sorted(rng.shuffled(free)[: plan.unary])), *scopes]
    factors = [
        Factor(letter, scope, rng.table([len(variables[v]) for v in scope], plan.largest))
        for letter, scope in zip(ascii_uppercase, scopes, strict=False)
    ]
    return FactorGraph(variables, factors, evidence)


def _chain(rng: _StableRandom, level: Level) -> FactorGraph:
    plan = _PLANS[level]
    names, size = [f"x{t + 1}" for t in range(plan.columns)], len(plan.states)
    moves = rng.table([size, size], _LARGEST_IN_A_CHAIN, with_zero=level == "hard")
    factors = [
        Factor(f"w{t + 1}", [v], rng.table([size], _LARGEST_IN_A_CHAIN))
        for t, v in enumerate(names)
    ]
    factors += [Factor(f"t{t + 1}{t + 2}", pair, moves) for t, pair in enumerate(pairwise(names))]
    factors.append(Factor("start", names[:1], rng.table([size], _LARGEST_IN_A_CHAIN)))
    return FactorGraph(dict.fromkeys(names, plan.states), factors)
