"""A factor graph made from arrays, with no names and no Python object for any one node.

It is for graphs as large as a corpus, whose tables come later, to `Propagation.again`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes
from bpviz.inference.clusters import ClusterGraph, Ints, band_of, groups_of, ranks_within
from bpviz.inference.schedules import Schedule


class BareGraph(ClusterGraph):
    """Variable v is cluster v. After the variables' families comes one for each of `groups`,
    which has a row of variables for each of its factors."""

    def __init__(self, sizes: Ints, groups: Sequence[Ints]) -> None:
        firsts = np.cumsum([len(sizes), *map(len, groups)])
        factors = [np.arange(first, last) for first, last in pairwise(firsts)]
        ends = [
            np.array([own, column, np.full_like(own, axis)])
            for own, scopes in zip(factors, groups, strict=True)
            for axis, column in enumerate(scopes.T)
        ]
        factor, variable, axis = np.hstack([np.empty((3, 0), np.intp), *ends])
        self.sizes, self.degree = sizes, np.bincount(variable, minlength=len(sizes))
        # A variable with no more than two edges has a port for each, which makes less work.
        narrow = self.degree <= 2
        bands = np.where(narrow, 0, 1 + band_of(np.maximum(self.degree, 1)))
        kinds, kind = np.unique(bands * (sizes.max() + 1) + sizes, return_inverse=True)
        variables = groups_of(kind, len(kinds))
        self.variable_families, self._families = len(variables), [*variables, *factors]
        shapes = [*(sizes[own[:1]] for own in variables), *(sizes[g[0]] for g in groups)]
        ports: list[tuple[Axes, ...]] = [((0,),) * (1 + int(narrow[own[0]])) for own in variables]
        ports += [tuple((axis,) for axis in range(scopes.shape[1])) for scopes in groups]
        family = np.append(kind, np.arange(len(kinds), len(ports)).repeat(np.diff(firsts))).tolist()
        tables = [np.broadcast_to(1.0, shape) for shape in shapes]
        nameless = [("",) * len(shape) for shape in shapes]
        super().__init__(
            scopes=[nameless[number] for number in family],
            weights=[tables[number] for number in family],
            ports=[ports[number] for number in family],
            sender=np.column_stack([factor, variable]).ravel(),
            port=np.column_stack([axis, ranks_within(variable) * narrow[variable]]).ravel(),
            weighted=np.ones(len(family), bool),
        )

    def _members(self) -> list[Ints]:
        return self._families

    def _stacked(self, clusters: Ints) -> Floats:
        table = self.weights[clusters[0]]
        return np.broadcast_to(table, (len(clusters), *table.shape))


class Peeling(NamedTuple):
    """A forest hung from the middle of each of its pieces."""

    roots: Ints
    layers: list[Ints]
    """The edges towards the roots: from the leaves, then from those left as leaves, and so on."""

    def two_pass(self, graph: ClusterGraph) -> Schedule:
        rounds = [*self.layers, *(layer ^ 1 for layer in reversed(self.layers))]
        edge = np.concatenate([np.empty(0, np.intp), *rounds])
        round_of = np.arange(1, len(rounds) + 1).repeat([*map(len, rounds)])
        # In this order, the messages of a batch are stored side by side.
        sender = graph.sender[edge]
        edge = edge[np.lexsort([sender, graph.port[edge], graph.family[sender], round_of])]
        return Schedule("two-pass", edge, round_of, round_of)


def peel(graph: ClusterGraph) -> Peeling | None:
    """Strip off all the leaves at once, again and again. None if a cycle is left."""
    degree = np.bincount(graph.sender, minlength=len(graph))
    # The sum of a cluster's remaining edges is, at a leaf, its only edge.
    remaining, is_root = np.zeros(len(graph), np.intp), np.ones(len(graph), bool)
    np.add.at(remaining, graph.sender, np.arange(len(graph.sender)))
    leaves, layers = np.flatnonzero(degree == 1), []
    while len(leaves):
        edges = remaining[leaves]
        # Of two leaves that face each other, one stays as the root.
        edges = edges[(degree[graph.recipient[edges]] > 1) | (edges % 2 == 0)]
        children, parents = graph.sender[edges], graph.recipient[edges]
        degree[children], is_root[children] = 0, False
        np.subtract.at(degree, parents, 1)
        np.subtract.at(remaining, parents, edges ^ 1)
        layers.append(edges)
        leaves = np.unique(parents[degree[parents] == 1])
    return None if degree.any() else Peeling(np.flatnonzero(is_root), layers)
