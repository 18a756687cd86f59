"""Eliminating variables on the graph alone: which tables an order will need, before any is made."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from bpviz import limits, progress
from bpviz.caching import cached_property
from bpviz.errors import InputError, listing
from bpviz.model.graph import FactorGraph

HEURISTICS = ("min-fill", "min-degree")
WEIGHTED = "weighted min-fill"
"""The default: each fill-in edge weighs its ends' states, times the size of the table made."""

WAY_OUT = "Loopy BP (the method loopy) gives approximate answers."

# Past this many neighbours a variable's table is far over any limit, so its fill is not counted.
_CROWDED = 48


class TooLargeError(InputError):
    pass


@dataclass(frozen=True)
class Bucket:
    """Eliminating `variable` makes a table over `clique`, and joins the pairs in `fill`."""

    variable: str
    clique: tuple[str, ...]
    """In the model's order."""
    entries: int
    fill: tuple[tuple[str, str], ...]

    @cached_property
    def rest(self) -> tuple[str, ...]:
        return tuple(name for name in self.clique if name != self.variable)


def fixed_states(model: FactorGraph) -> dict[str, int]:
    """The variables that have only one state left. They slice tables instead of widening them."""
    if model.gaussian:
        return dict.fromkeys(model.evidence, 0)
    single = {name: 0 for name, states in model.variables.items() if len(states) == 1}
    seen = {name: state for name, state in model.evidence.items() if isinstance(state, str)}
    return single | {name: model.state_number(name, state) for name, state in seen.items()}


def neighbours_of(model: FactorGraph) -> dict[str, set[str]]:
    """Two free variables are neighbours if they share a factor."""
    fixed = fixed_states(model)
    near: dict[str, set[str]] = {name: set() for name in model.variables if name not in fixed}
    for factor in model.factors:
        for one, other in combinations([name for name in factor.scope if name in near], 2):
            near[one].add(other)
            near[other].add(one)
    return near


def eliminate(
    model: FactorGraph, first: Sequence[str], heuristic: str, too_many_entries: float
) -> list[Bucket]:
    """Eliminate `first` in that order, and then the rest greedily. Ties go to the smaller table."""
    near = neighbours_of(model)
    place = {name: number for number, name in enumerate(model.variables)}
    sizes = {name: len(states) for name, states in model.variables.items()}

    weighed = heuristic == WEIGHTED and len(set(sizes.values())) > 1

    def size(scope: Collection[str]) -> int:
        return (len(scope) + 1) ** 2 if model.gaussian else math.prod(map(sizes.__getitem__, scope))

    def missing(variable: str) -> Iterable[tuple[str, str]]:
        return ((a, b) for a, b in combinations(near[variable], 2) if b not in near[a])

    def score(variable: str) -> tuple[float, float, int, str]:
        degree = len(near[variable])
        if degree > _CROWDED:
            return math.inf, degree, place[variable], variable
        made = size(near[variable])
        if heuristic == "min-degree":
            return degree, made, place[variable], variable
        # Each neighbour's strangers include itself, and each missing edge is met from both ends.
        own, cost = near[variable], 0
        for one in own:
            strangers = own - near[one]
            if weighed:
                cost += sizes[one] * (sum(map(sizes.__getitem__, strangers)) - sizes[one])
            else:
                cost += len(strangers) - 1
        cost *= made if heuristic == WEIGHTED else 1
        return cost, made, place[variable], variable

    scores = {name: score(name) for name in progress.each("Scoring the variables", near)}
    heap = sorted(scores.values())
    chosen = [name for name in reversed(_checked(model, first)) if name in near]
    buckets: list[Bucket] = []
    while near:
        progress.report("Choosing an elimination order", len(buckets) / len(place))
        while not chosen and scores.get(heap[0][3]) != heap[0]:
            heapq.heappop(heap)
        variable = chosen.pop() if chosen else heap[0][3]
        clique = tuple(sorted({variable, *near[variable]}, key=place.__getitem__))
        entries = size(clique)
        if model.gaussian and len(clique) > limits.GAUSSIAN_CLIQUE:
            raise TooLargeError(
                f"Exact inference is out of reach in this order: eliminating {variable} joins "
                f"{len(clique):,} variables, and the limit is {limits.GAUSSIAN_CLIQUE}. {WAY_OUT}"
            )
        if entries >= too_many_entries:
            raise TooLargeError(_too_large(variable, clique, entries, too_many_entries))
        fill = tuple(
            sorted((a, b) if place[a] < place[b] else (b, a) for a, b in missing(variable))
        )
        buckets.append(Bucket(variable, clique, entries, fill))
        del scores[variable]
        for name in _remove(near, variable, fill):
            scores[name] = score(name)
            heapq.heappush(heap, scores[name])
    return buckets


def _remove(near: dict[str, set[str]], variable: str, fill: Iterable[tuple[str, str]]) -> set[str]:
    """Take a variable out of the graph, and return those whose scores may have changed."""
    touched = near.pop(variable)
    for name in touched:
        near[name].discard(variable)
    for one, other in fill:
        near[one].add(other)
        near[other].add(one)
        touched |= near[one] & near[other]
    return touched


def _checked(model: FactorGraph, order: Sequence[str]) -> Sequence[str]:
    for name in order:
        model.states(name)
    if len(set(order)) < len(order):
        raise InputError(f"The order names a variable twice: {listing(order)}.")
    return order


def _too_large(variable: str, clique: Sequence[str], entries: int, limit: float) -> str:
    size = f"{entries:,}" if entries < 10**15 else f"about 10^{math.log10(entries):.0f}"
    return (
        f"Exact inference is out of reach in this order: eliminating {variable} needs a table over "
        f"{len(clique)} variables, with {size} entries, and a table must have fewer than "
        f"{limit:,.0f}. {WAY_OUT}"
    )
