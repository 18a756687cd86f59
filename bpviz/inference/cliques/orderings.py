"""Eliminating variables on the graph alone: which tables an order will need, before any is made."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import combinations
from math import prod
from typing import NamedTuple

from bpviz import limits, progress
from bpviz.errors import InputError, listing
from bpviz.model.graph import FactorGraph, Node

HEURISTICS = ("min-fill", "min-degree")
WEIGHTED = "weighted min-fill"
"""The default: each fill-in edge weighs its ends' states, times the size of the table made."""

WAY_OUT = "Loopy BP (the method loopy) gives approximate answers."

# In a clique of more variables than this, a table is far over any limit, so fill-in is not counted.
_CROWDED = 49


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


def neighbours_of(model: FactorGraph) -> dict[str, set[str]]:
    """Two free variables are neighbours if they share a factor."""
    names, near = list(model.variables), _neighbourhoods(model)
    return {names[v]: {names[other] for other in own - {v}} for v, own in enumerate(near) if own}


def _neighbourhoods(model: FactorGraph) -> list[set[int]]:
    """By number, each free variable along with its neighbours. A fixed one has nothing."""
    place = {name: number for number, name in enumerate(model.variables)}
    near = [{number} for number in range(len(place))]
    for factor in model.factors:
        scope = [*map(place.__getitem__, factor.scope)]
        for variable in scope:
            near[variable].update(scope)
    for name in fixed_states(model):
        own, near[place[name]] = near[place[name]], set()
        for other in own:
            near[other].discard(place[name])
    return near


def eliminate(
    model: FactorGraph, first: Sequence[str], heuristic: str, too_many_entries: float
) -> list[Bucket]:
    """Eliminate `first` in that order, and then the rest greedily. Ties go to the smaller table."""
    near, names, gaussian = _neighbourhoods(model), list(model.variables), model.gaussian
    sizes = [len(states) or 1 for states in model.variables.values()]
    weights = sizes if heuristic == WEIGHTED else [1] * len(sizes)
    size_of, name_of, by_degree = sizes.__getitem__, names.__getitem__, heuristic == "min-degree"
    chosen = [variable for variable in reversed(_numbers(model, first)) if near[variable]]
    # A score is a cost, the size of the table made, and the variable. The least goes first.
    scores: list[tuple[float, int, int] | None] = [None] * len(names)
    # The size of each variable's table, if it were to go now; 0 where that has to be worked out.
    tables = [0] * len(names)
    heap, buckets = list[tuple[float, int, int]](), []
    changed = {variable for variable, own in enumerate(near) if own}
    for _ in progress.each("Choosing an elimination order", range(len(changed))):
        for variable in changed:
            own = near[variable]
            if len(own) > _CROWDED:
                score = math.inf, len(own), variable
            else:
                tables[variable] = size = tables[variable] or prod(map(size_of, own))
                made = len(own) ** 2 if gaussian else size // sizes[variable]
                score = len(own) if by_degree else 0, made, variable
            scores[variable] = score
            heappush(heap, score)
        while not chosen:
            cost, made, variable = score = heappop(heap)
            if scores[variable] is score:
                if (
                    cost > 1
                    or len(near[variable]) < 3
                    or not (cost := _fill_cost(near, variable, cost, weights))
                ):
                    break
                cost *= made if cost > 1 and heuristic == WEIGHTED else 1
                scores[variable] = score = cost, made, variable
                heappush(heap, score)
        else:
            cost, variable = 1, chosen.pop()
        changed, scores[variable] = near[variable], None
        members = sorted(changed)
        entries = tables[variable] or prod(map(size_of, members))
        entries = (len(members) + 1) ** 2 if gaussian else entries
        if entries >= too_many_entries or (gaussian and len(members) > limits.GAUSSIAN_CLIQUE):
            raise _too_large(model, names[variable], len(members), entries, too_many_entries)
        clique, at = tuple(map(name_of, members)), members.index(variable)
        changed.remove(members.pop(at))
        for other in members:
            near[other].remove(variable)
            tables[other] //= sizes[variable]
        fill = []
        for one, other in combinations(members, 2) if cost else ():
            if other not in near[one]:
                fill.append((names[one], names[other]))
                changed |= near[one] & near[other]
                near[one].add(other)
                near[other].add(one)
                tables[one] = tables[other] = 0
        fill.sort()
        buckets.append(Bucket(clique[at], clique, clique[:at] + clique[at + 1 :], entries, fill))
    return buckets


def _fill_cost(near: list[set[int]], variable: int, known: float, weights: list[int]) -> int:
    """The weight of the edges that eliminating a variable would add, each counted from both ends.

    That is slow to find, so a cost is taken to be 0 until it looks the least, and is then raised in
    two steps: first to 1, if any edge is missing at all, and only then to its true value.
    """
    own, cost = near[variable], 0
    for one in own:
        if not own <= near[one]:
            if not known:
                return 1
            cost += weights[one] * sum(map(weights.__getitem__, own - near[one]))
    return cost


def _numbers(model: FactorGraph, order: Sequence[str]) -> list[int]:
    for name in order:
        model.states(name)
    if len(set(order)) < len(order):
        raise InputError(f"The order names a variable twice: {listing(order)}.")
    return [model.number[Node("variable", name)] for name in order]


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
