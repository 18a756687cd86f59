"""Eliminating variables on the graph alone: which tables an order will need, before any is made."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import combinations
from math import prod
from typing import NamedTuple

from bpviz import limits, progress
from bpviz.errors import InputError, listing
from bpviz.model.graph import FactorGraph

HEURISTICS = ("min-fill", "min-degree")
WEIGHTED = "weighted min-fill"
"""The default: each fill-in edge weighs its ends' states, times the size of the table made."""

WAY_OUT = "Loopy BP (the method loopy) gives approximate answers."

# In a clique of more variables than this, a table is far over any limit, so fill-in is not counted.
_CROWDED = 49

_Score = tuple[float, int, int, str, int]
"""A cost, the size of the table made, the variable's place and name, and the doubts about the cost.

The least goes first. Fill-in is slow to count, so a cost is taken to be 0 until it looks the least,
and is then raised twice: first to a rough count, and only then to its true value.
"""


class TooLargeError(InputError):
    """Exact inference would need tables past the limit."""


class Bucket(NamedTuple):
    """Eliminating `variable` makes a table over `clique`, and joins the pairs in `fill`."""

    variable: str
    clique: tuple[str, ...]
    """In the model's order."""
    rest: tuple[str, ...]
    """The clique without the variable, which is what the result is over."""
    entries: int
    fill: Sequence[tuple[str, str]]


def fixed_states(model: FactorGraph) -> dict[str, int]:
    """The variables that have only one state left. They slice tables instead of widening them."""
    if model.gaussian:
        return dict.fromkeys(model.evidence, 0)
    fixed = {name: 0 for name, states in model.variables.items() if len(states) == 1}
    for name, seen in model.evidence.items():
        if isinstance(seen, str):
            fixed[name] = model.state_number(name, seen)
    return fixed


def neighbourhoods(model: FactorGraph) -> dict[str, set[str]]:
    """Each free variable along with its neighbours, which are those that share a factor with it."""
    near = {name: {name} for name in model.variables}
    for factor in model.factors:
        for variable in (scope := factor.scope):
            near[variable].update(scope)
    for name in fixed_states(model):
        for other in near.pop(name) - {name}:
            near[other].remove(name)
    return near


def neighbours_of(model: FactorGraph) -> dict[str, set[str]]:
    """The same, without the variable itself."""
    return {variable: own - {variable} for variable, own in neighbourhoods(model).items()}


def eliminate(
    model: FactorGraph, first: Sequence[str], heuristic: str, too_many_entries: float
) -> list[Bucket]:
    """Eliminate `first` in that order, and then the rest greedily. Ties go to the smaller table."""
    for name in first:
        model.states(name)
    if len(set(first)) < len(first):
        raise InputError(f"The order names a variable twice: {listing(first)}.")
    near, gaussian, by_degree = neighbourhoods(model), model.gaussian, heuristic == "min-degree"
    place = {name: number for number, name in enumerate(near)}
    sizes = {name: len(states) for name, states in model.variables.items()}
    weights = sizes if heuristic == WEIGHTED else dict.fromkeys(sizes, 1)
    size_of, place_of = sizes.__getitem__, place.__getitem__
    chosen = [variable for variable in reversed(first) if variable in near]
    scores: dict[str, _Score | None] = {}
    # The size of each variable's table, if it were to go now; 0 until that is first needed.
    tables = dict.fromkeys(near, 0)
    heap: list[_Score] = []
    changed, buckets = set(near), []
    for _ in progress.each("Choosing an elimination order", range(len(near))):
        for variable in changed:
            degree = len(own := near[variable])
            if degree > _CROWDED:
                score = math.inf, degree, place[variable], variable, 0
            else:
                tables[variable] = size = tables[variable] or prod(map(size_of, own))
                made = degree**2 if gaussian else size // sizes[variable]
                doubts = 0 if by_degree or degree < 3 else 2
                score = degree if by_degree else 0, made, place[variable], variable, doubts
            scores[variable] = score
            heappush(heap, score)
        while not chosen:
            cost, made, number, variable, doubts = score = heappop(heap)
            if scores[variable] is score:
                if not doubts or not (cost := _fill_cost(near, variable, weights, doubts > 1)):
                    break
                cost *= made if heuristic == WEIGHTED else 1
                scores[variable] = score = cost, made, number, variable, doubts - 1
                heappush(heap, score)
        else:
            cost, variable = 1, chosen.pop()
        changed, scores[variable] = near[variable], None
        clique = tuple(members := sorted(changed, key=place_of))
        entries = tables[variable] or prod(map(size_of, clique))
        entries = (len(clique) + 1) ** 2 if gaussian else entries
        if entries >= too_many_entries or (gaussian and len(clique) > limits.GAUSSIAN_CLIQUE):
            raise _too_large(model, variable, len(clique), entries, too_many_entries)
        changed.remove(variable)
        members.remove(variable)
        for other in members:
            near[other].remove(variable)
            tables[other] //= sizes[variable]
        fill = []
        if cost:
            fill = sorted([(a, b) for a, b in combinations(members, 2) if b not in near[a]])
            for one, other in fill:
                changed |= near[one] & near[other]
                near[one].add(other)
                near[other].add(one)
                tables[one] *= sizes[other]
                tables[other] *= sizes[one]
        buckets.append(Bucket(variable, clique, tuple(members), entries, fill))
    return buckets


def _fill_cost(
    near: dict[str, set[str]], variable: str, weights: dict[str, int], roughly: bool
) -> int:
    """The weight of the edges that eliminating a variable would add; `roughly`, of some of them."""
    own, cost = near[variable], 0
    for one in own:
        if not own <= near[one]:
            for other in own - near[one]:
                cost += weights[one] * weights[other]
            if roughly:
                return cost
    # Each edge has been counted from both its ends.
    return cost // 2


def _too_large(
    model: FactorGraph, variable: str, variables: int, entries: int, limit: float
) -> TooLargeError:
    size = f"{entries:,}" if entries < 10**15 else f"about 10^{math.log10(entries):.0f}"
    needs = (
        f"joins {variables:,} variables, and the limit is {limits.GAUSSIAN_CLIQUE}"
        if model.gaussian and variables > limits.GAUSSIAN_CLIQUE
        else f"needs a table over {variables} variables, with {size} entries, and a table must "
        f"have fewer than {limit:,.0f}"
    )
    return TooLargeError(
        f"Exact inference is out of reach in this order: eliminating {variable} {needs}. {WAY_OUT}"
    )
