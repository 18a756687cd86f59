"""The graph that messages travel on.

Its nodes are clusters: sets of variables with a table. In a factor graph each variable and each
factor is a cluster; in a junction tree each clique is one too. Clusters and edges go by number.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np

from bpviz.algebra.logs import Floats, Ints
from bpviz.algebra.semirings import Axes, Semiring, Shape, Table
from bpviz.caching import cached_property
from bpviz.model.graph import FactorGraph

Scope = tuple[str, ...]
_Edges = TypeVar("_Edges", int, Ints)
_Item = TypeVar("_Item")


def reverse(edge: _Edges) -> _Edges:
    """The edge that runs the other way. Link k of a graph is the two edges 2k and 2k + 1."""
    return edge ^ 1


class ClusterGraph:
    """Cluster c is over the variables `scopes[c]`. Edge e runs from `sender[e]` to `recipient[e]`.

    Its message is about the variables that the two share, which are the `sender_axes[e]` of the one
    and the `recipient_axes[e]` of the other, in the same order.
    """

    def __init__(
        self,
        sizes: Mapping[str, int],
        scopes: Sequence[Scope],
        shapes: Sequence[Shape],
        tables: Sequence[Floats | None],
        links: Iterable[tuple[int, int]],
        sender_axes: list[Axes] | None = None,
        observed: Collection[int] = (),
        widest_log: float = math.inf,
    ) -> None:
        """`sizes` has each variable's number of states. A table of None is all ones.

        The table of an `observed` cluster holds no weights: it only says which state is allowed.
        `widest_log` bounds |log| of any sum of products of the entries, unless that sum is 0.
        """
        self.sizes, self.scopes, self.tables, self.observed = sizes, scopes, tables, observed
        self.shapes, self.widest_log = shapes, widest_log
        self.sender = list(chain.from_iterable(links))
        self.recipient = _of_reverse(self.sender)
        self.sender_axes = sender_axes or [
            tuple([axis for axis, name in enumerate(scopes[one]) if name in scopes[other]])
            for one, other in zip(self.sender, self.recipient, strict=True)
        ]
        self.recipient_axes = _of_reverse(self.sender_axes)
        self.degrees = degrees = [0] * len(scopes)
        for cluster in self.sender:
            degrees[cluster] += 1
        self.by_sender = tuple(sorted(range(len(self.sender)), key=self.sender.__getitem__))
        """The edges again. Those that leave cluster c begin at `starts[c]`."""
        self.starts = [*accumulate(degrees, initial=0)]

    def __len__(self) -> int:
        return len(self.scopes)

    @cached_property
    def outgoing(self) -> list[tuple[int, ...]]:
        """For each cluster, the edges that leave it."""
        return [self.by_sender[start:stop] for start, stop in pairwise(self.starts)]

    def incoming(self, cluster: int) -> list[int]:
        """The edges that arrive at a cluster."""
        return [reverse(edge) for edge in self.outgoing[cluster]]

    def separator(self, edge: int) -> Scope:
        """The variables that the message on an edge is about."""
        return tuple(self.scopes[self.sender[edge]][axis] for axis in self.sender_axes[edge])

    def message_shape(self, edge: int) -> Shape:
        """The number of states of each of those variables."""
        return tuple(self.shapes[self.sender[edge]][axis] for axis in self.sender_axes[edge])

    def weights(self, cluster: int) -> Floats:
        """A cluster's table, with the ones written out if it has none."""
        table = self.tables[cluster]
        return np.ones(self.shapes[cluster]) if table is None else table

    def potential(self, cluster: int, semiring: Semiring) -> Table:
        """A cluster's table, as elements of a semiring."""
        table = self.tables[cluster]
        if table is not None and cluster not in self.observed:
            return semiring.lift(table[None])[0, ...]
        ones = semiring.ones(self.shapes[cluster])
        for state in () if table is None else np.flatnonzero(table == 0):
            ones[state : state + 1].fill(semiring.zero)
        return ones


def clusters_of(model: FactorGraph) -> ClusterGraph:
    """The factor graph itself: a cluster for each variable, and then one for each factor.

    Edge 2k runs from the factor to the variable of `model.links[k]`.
    """
    scopes = [factor.scope for factor in model.factors]
    axes: list[Axes] = [(0,)] * (2 * len(model.links))
    axes[::2] = [(axis,) for scope in scopes for axis in range(len(scope))]
    return with_variables(model, scopes, [f.table for f in model.factors], model.links, axes)


def with_variables(
    model: FactorGraph,
    scopes: Sequence[Scope],
    tables: Sequence[Floats | None],
    links: Sequence[tuple[int, int]],
    sender_axes: list[Axes],
) -> ClusterGraph:
    """A cluster for each of the model's variables, whose table is its evidence, and then others."""
    sizes = {name: len(states) for name, states in model.variables.items()}
    shapes = [
        tuple(map(sizes.__getitem__, scope)) if table is None else table.shape
        for scope, table in zip(scopes, tables, strict=True)
    ]
    evidence: list[Floats | None] = [None] * len(sizes)
    likelihoods: dict[object, Floats] = {}
    observed, widest_log = set(), model.widest_log
    for number, name in enumerate(sizes if model.evidence else ()):
        if name not in model.evidence:
            continue
        if (kind := (model.variables[name], seen := model.evidence[name])) not in likelihoods:
            likelihoods[kind] = model.likelihood(name)
        evidence[number] = likelihoods[kind]
        if isinstance(seen, tuple):
            widest_log += max([abs(math.log(weight or 1)) for weight in seen])
        else:
            observed.add(number)
    scopes, shapes = [*zip(sizes), *scopes], [*zip(sizes.values()), *shapes]
    tables = [*evidence, *tables]
    return ClusterGraph(sizes, scopes, shapes, tables, links, sender_axes, observed, widest_log)


def _of_reverse(by_edge: list[_Item]) -> list[_Item]:
    swapped = by_edge.copy()
    swapped[::2], swapped[1::2] = by_edge[1::2], by_edge[::2]
    return swapped
