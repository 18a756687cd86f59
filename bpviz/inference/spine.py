"""A shortcut along a long chain, whose messages would otherwise take a NumPy call each.

Summing out every other variable leaves a chain half as long, with the same messages at the
variables that remain. So a chain of n takes log n batches, for k times the arithmetic on k states.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpviz.algebra.semirings import Semiring, Table
from bpviz.inference import rule
from bpviz.inference.batches import pieces_of
from bpviz.inference.clusters import ClusterGraph, Ints

_LEAST_ROUNDS_SAVED = 24
_PAIR = ((0,), (1,))


class Spine(NamedTuple):
    onward: Ints
    """The edges from the first variable to the last: into a factor, out of it, and so on."""
    rounds: Ints
    """For each edge of the graph, when to send on it: the spine's factors send at 0."""


def spine_of(graph: ClusterGraph, reach: Ints, most_states: int) -> Spine | None:
    """The longest stretch of like variables on a longest path, if halving it would save time."""
    if reach.max(initial=0) < _LEAST_ROUNDS_SAVED:
        return None
    path = _longest_path(graph, reach.tolist(), int(reach.argmax()))
    first, last = _even_stretch(graph, path, most_states)
    inward = reach < reach[np.arange(len(reach)) ^ 1]
    inward[path], inward[path ^ 1] = False, False
    inward[path[:first]] = inward[path[last:] ^ 1] = True
    deepest, onward = int(reach[inward].max(initial=0)), path[first:last]
    if len(path) - 2 * deepest < _LEAST_ROUNDS_SAVED or not len(onward):
        return None
    # In from the tips of the side branches, and afterwards out again in the opposite order.
    rounds = np.where(inward, reach - deepest - 1, deepest + 2 - reach[np.arange(len(reach)) ^ 1])
    rounds[onward[::2]] = rounds[onward[1::2] ^ 1] = 1
    rounds[onward[1::2]] = rounds[onward[::2] ^ 1] = 0
    return Spine(onward, rounds)


def _longest_path(graph: ClusterGraph, reach: list[int], last: int) -> Ints:
    (edges, starts), sender, path = graph.adjacency, graph.sender.tolist(), [last]
    for length in range(reach[last] - 1, 0, -1):
        for edge in edges[starts[sender[last]] : starts[sender[last] + 1]]:
            if edge != last and reach[edge ^ 1] == length:
                break
        path.append(last := edge ^ 1)
    return np.array(path[::-1], np.intp)


def _even_stretch(graph: ClusterGraph, path: Ints, most_states: int) -> tuple[int, int]:
    """Where the path runs from variable to variable, all with one small number of states."""
    ranks = np.array([len(family.shape) for family in graph.families])
    shapes = (shape for family in graph.families for shape in family.port_shapes)
    states = np.array([shape[0] if len(shape) == 1 else 0 for shape in shapes])[graph.inbox[path]]
    lone_sender, lone_recipient = (
        ranks[graph.family[graph.sender[e]]] == 1 for e in (path, path ^ 1)
    )
    hops = (
        lone_sender[:-1] & lone_recipient[1:] & (graph.port[path[:-1] ^ 1] != graph.port[path[1:]])
    )
    hops &= (states[:-1] == states[1:]) & (states[1:] > 0) & (states[1:] <= most_states)
    starts = np.flatnonzero(hops)
    runs = np.split(starts, np.flatnonzero(np.diff(starts) != 2) + 1)
    longest = max(runs, key=len)
    return (int(longest[0]), int(longest[-1]) + 2) if len(longest) else (0, 0)


def sent_along(
    graph: ClusterGraph, semiring: Semiring, onward: Ints, beliefs_of: Callable[[int, Ints], Table]
) -> tuple[Ints, tuple[int, ...], Table]:
    """The edges out of a spine's factors, the shape of their messages, and the messages.

    `beliefs_of` takes a family and some rows, which have heard from everywhere but the spine.
    """

    def gathered(shape: tuple[int, ...], clusters: Ints, ports: Ints) -> Table:
        """Their beliefs, summed down to the variables at `ports`, in that order."""
        tables, kinds = semiring.ones((len(clusters), *shape)), graph.family[clusters]
        for port in ports:
            kinds = kinds * (ports.max() + 1) + port
        for kind in np.unique(kinds).tolist():
            places = np.flatnonzero(kinds == kind)
            number = int(graph.family[clusters[places[0]]])
            family, beliefs = (
                graph.families[number],
                beliefs_of(number, graph.row[clusters[places]]),
            )
            axes = [family.ports[port][0] for port in ports[:, places[0]]]
            summed = semiring.project(beliefs, tuple(sorted(axes)), len(family.shape))
            tables[places] = summed if axes == sorted(axes) else semiring.swapped(summed)
        return tables

    forward, backward = onward[1::2], onward[::2] ^ 1
    variables = graph.sender[np.append(onward[::2], onward[-1] ^ 1)]
    shape = graph.families[graph.family[variables[0]]].shape
    own = gathered(shape, variables, np.zeros((1, len(variables)), np.intp))
    pairs = gathered(shape * 2, graph.sender[forward], graph.port[[backward, forward]])
    before, after = _along(semiring, own, pairs, shape[0])
    return np.append(forward, backward), shape, np.concatenate([before[1:], after[:-1]])


def _along(semiring: Semiring, own: Table, pairs: Table, states: int) -> tuple[Table, Table]:
    """The messages into each variable of a chain, from before it and from after it.

    `own` has a table for each variable, and `pairs` has one for each gap between them.
    """
    before, after = (semiring.ones((len(own), states)) for _ in range(2))
    gone = slice(1, len(pairs), 2)
    if len(pairs) > 1:
        left, right = pairs[:-1:2], pairs[1::2]
        weighted = semiring.combine(left, semiring.spread(own[gone], (1,), 2))
        joined = [
            semiring.chained(weighted[rows], right[rows])
            for rows in pieces_of(len(right), (states,) * 3)
        ]
        kept = np.append(np.arange(0, len(pairs), 2), len(pairs))
        halved = np.concatenate([*joined, pairs[2 * len(right) :]])
        before[kept], after[kept] = _along(semiring, own[kept], halved, states)
        earlier, later = slice(0, len(pairs) - 1, 2), slice(2, None, 2)
        before[gone] = _through(semiring, left, semiring.combine(own[earlier], before[earlier]), 1)
        after[gone] = _through(semiring, right, semiring.combine(own[later], after[later]), 0)
    else:
        before[1:], after[:1] = (
            _through(semiring, pairs, own[:1], 1),
            _through(semiring, pairs, own[1:], 0),
        )
    return before, after


def _through(semiring: Semiring, pairs: Table, heard: Table, port: int) -> Table:
    return rule.messages(semiring, pairs, 2, _PAIR, [heard[:, None]] * 2, port)[:, 0]
