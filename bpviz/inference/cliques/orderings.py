"""Eliminating variables on the graph alone: which tables an order will need, before any is made."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from bpviz import limits, progress
from bpviz.errors import InputError, listing
from bpviz.model.graph import FactorGraph

HEURISTICS = ("min-fill", "min-degree")
WEIGHTED = "weighted min-fill"
"""The default: each fill-in edge weighs its ends' states, times the size of the table made."""

WAY_OUT = "Loopy BP (the method loopy) gives approximate answers."

# Past this many neighbours a variable's table is far over any limit, so its fill is not counted.
_CROWDED = 48

_Score = tuple[float, int, int, str]
"""A cost, the size of the table made, and the variable's place and name. The least goes first."""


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
    fill: tuple[tuple[str, str], ...]


def fixed_states(model: FactorGraph) -> dict[str, int]:
    """The variables that have only one state left. They slice tables instead of widening them."""
    if model.gaussian:
        return dict.fromkeys(model.evidence, 0)
    single = {name: 0 for name, states in model.variables.items() if len(states) == 1}
    seen = {name: state for name, state in model.evidence.items() if isinstance(state, str)}
    return single | {name: model.state_number(name, state) for name, state in seen.items()}


def neighbours_of(model: FactorGraph) -> dict[str, set[str]]:
    """Two free variables are neighbours if they share a factor."""
    return {name: near - {name} for name, near in _neighbourhoods(model).items()}


def _neighbourhoods(model: FactorGraph) -> dict[str, set[str]]:
    """Each free variable along with its neighbours."""
    near = {name: {name} for name in model.variables}
    for factor in model.factors:
        for name in factor.scope:
            near[name].update(factor.scope)
    for name in fixed_states(model):
        for other in near.pop(name) - {name}:
            near[other].remove(name)
    return near


def eliminate(
    model: FactorGraph, first: Sequence[str], heuristic: str, too_many_entries: float
) -> list[Bucket]:
    """Eliminate `first` in that order, and then the rest greedily. Ties go to the smaller table."""
    near, gaussian = _neighbourhoods(model), model.gaussian
    place = {name: number for number, name in enumerate(model.variables)}
    sizes = {name: len(states) for name, states in model.variables.items()}
    by_degree, by_size = heuristic == "min-degree", heuristic == WEIGHTED
    size_of, near_to = sizes.__getitem__, near.__getitem__
    # Fill-in is slow to count, so a score starts as a lower bound, and is raised if it looks best.
    heap: list[_Score] = []
    scores: dict[str, _Score] = {}

    def rescore(variables: Iterable[str]) -> None:
        for name in variables:
            degree = len(near[name]) - 1
            if degree > _CROWDED:
                cost, made = math.inf, degree
            else:
                cost = degree if by_degree else 0
                made = (
                    (degree + 1) ** 2
                    if gaussian
                    else math.prod(map(size_of, near[name])) // sizes[name]
                )
            scores[name] = score = cost, made, place[name], name
            heapq.heappush(heap, score)

    def best() -> str:
        while True:
            cost, made, number, name = score = heapq.heappop(heap)
            if scores.get(name) is not score:
                continue
            own = near[name]
            if by_degree or cost > 1 or all(map(own.issubset, map(near_to, own))):
                return name
            if not cost:
                cost = 1
            elif by_size and not gaussian:
                cost = made * sum([sizes[a] * sum(map(size_of, own - near[a])) for a in own])
            else:
                cost = sum([len(own - near[one]) for one in own]) * (made if by_size else 1)
            scores[name] = score = cost, made, number, name
            heapq.heappush(heap, score)

    rescore(near)
    chosen = [name for name in reversed(_checked(model, first)) if name in near]
    buckets = []
    for _ in progress.each("Choosing an elimination order", range(len(near))):
        variable = chosen.pop() if chosen else best()
        touched, _ = near.pop(variable), scores.pop(variable)
        names = sorted(touched, key=place.__getitem__)
        clique = tuple(names)
        entries = (len(names) + 1) ** 2 if gaussian else math.prod(map(size_of, names))
        if entries >= too_many_entries or (gaussian and len(names) > limits.GAUSSIAN_CLIQUE):
            raise _too_large(model, variable, len(names), entries, too_many_entries)
        names.remove(variable)
        touched.remove(variable)
        for name in names:
            near[name].remove(variable)
        fill = (
            sorted([(a, b) for a, b in combinations(names, 2) if b not in near[a]])
            if len(names) > 1
            else []
        )
        for one, other in fill:
            near[one].add(other)
            near[other].add(one)
            touched |= near[one] & near[other]
        buckets.append(Bucket(variable, clique, tuple(names), entries, tuple(fill)))
        rescore(touched)
    return buckets


def _checked(model: FactorGraph, order: Sequence[str]) -> Sequence[str]:
    for name in order:
        model.states(name)
    if len(set(order)) < len(order):
        raise InputError(f"The order names a variable twice: {listing(order)}.")
    return order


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
