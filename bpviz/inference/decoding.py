"""From max-product beliefs to the best assignment, and to the next best."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from bpviz import progress
from bpviz.algebra.logs import Floats, ties_with
from bpviz.inference.clusters import ClusterGraph, Ints
from bpviz.inference.forest import Forest
from bpviz.inference.propagation import Propagation


class Pick(NamedTuple):
    """A cluster follows its backpointer: the best states of its free variables, given the rest."""

    cluster: int
    given: dict[str, int]
    chosen: dict[str, int]
    ties: int
    """How many joint states were as good, this one included."""


def outwards(graph: ClusterGraph, forest: Forest) -> Iterator[tuple[int, list[str], list[str]]]:
    """From the roots out, each cluster with a variable not met before: its met and new ones."""
    met: set[str] = set()
    for cluster in forest.order:
        scope = graph.scopes[cluster]
        if new := [name for name in scope if name not in met]:
            yield cluster, [name for name in scope if name in met], new
            met.update(new)


def backtrack(run: Propagation, forest: Forest) -> list[Pick]:
    """One joint argmax per cluster, given what is already fixed.

    Choosing each variable from its own max-marginal could mix two tied assignments into a bad one.
    """
    graph, fixed, picks = run.graph, dict[str, int](), []
    families, rows = graph.family.tolist(), graph.row.tolist()

    @cache
    def pointers(family: int, met: tuple[int, ...]) -> tuple[Ints, Ints]:
        """For each row, and all states of the axes `met`: the best cell, and its ties."""
        beliefs = np.moveaxis(
            run.final_beliefs(family), [a + 1 for a in met], range(1, len(met) + 1)
        )
        options = beliefs.reshape(*beliefs.shape[: len(met) + 1], -1)
        best = ties_with(options, options.max(axis=-1, keepdims=True))
        return best.argmax(axis=-1), np.count_nonzero(best, axis=-1)

    for cluster, met, free in outwards(graph, forest):
        scope, given = graph.scopes[cluster], {name: fixed[name] for name in met}
        cells, ties = pointers(families[cluster], tuple(map(scope.index, met)))
        at, shape = (rows[cluster], *given.values()), graph.families[families[cluster]].shape
        chosen = _states(free, cells.item(at), [shape[scope.index(name)] for name in free])
        fixed.update(chosen)
        picks.append(Pick(cluster, given, chosen, ties.item(at)))
    return picks


def ranked(
    run: Propagation, picks: Sequence[Pick], among: Collection[str] | None = None
) -> Iterator[tuple[float, dict[str, int]]]:
    """Every possible assignment, best first, with how far its log weight is below the best.

    Beliefs tell the exact cost of each detour from the backpointers, so an assignment is a list of
    detours and a heap can hand them out in order (Lawler's method).
    """

    @cache
    def choices(place: int, given: tuple[int, ...]) -> list[tuple[float, dict[str, int]]]:
        pick = picks[place]
        options = _options(run, pick.cluster, dict(zip(pick.given, given, strict=True)))
        best = float(options.max())
        losses = np.where(ties_with(options, best), 0.0, best - options).ravel()
        order = [n for n in losses.argsort(kind="stable").tolist() if losses[n] < np.inf]
        varied = among is None or any(name in among for name in pick.chosen)
        kept = order if varied else order[:1]
        return [(float(losses[n]), _states(list(pick.chosen), n, options.shape)) for n in kept]

    tiebreak = count()
    # Each entry is a loss, then the detours so far, and one more: a place and a rank there.
    heap: list[tuple[float, int, dict[int, int], int, int]] = [(0.0, 0, {}, 0, 0)]
    while heap:
        loss, _, earlier, latest, latest_rank = heapq.heappop(heap)
        detours, states = earlier | {latest: latest_rank}, dict[str, int]()
        for place, pick in enumerate(progress.each("Ranking", picks)):
            options = choices(place, tuple(states[name] for name in pick.given))
            rank = detours.get(place, 0)
            states |= options[rank][1]
            if place >= latest and rank + 1 < len(options):
                worse = loss + options[rank + 1][0] - options[rank][0]
                heapq.heappush(heap, (worse, next(tiebreak), detours, place, rank + 1))
        yield loss, states


def _options(run: Propagation, cluster: int, given: dict[str, int]) -> Floats:
    """The parent's message is constant on this slice of the belief, so it ranks as the inward
    product does, and its argmax is the backpointer."""
    scope = run.graph.scopes[cluster]
    return run.belief(cluster)[tuple(given.get(name, slice(None)) for name in scope)]


def _states(names: Sequence[str], cell: int, shape: Sequence[int]) -> dict[str, int]:
    if len(names) == 1:
        return {names[0]: cell}
    return dict(zip(names, map(int, np.unravel_index(cell, shape)), strict=True))
