"""The graph that messages travel on. Its nodes are clusters: sets of variables with a table.

Each link is two directed edges, numbered 2k and 2k + 1, so `edge ^ 1` is the way back.
A cluster's *port* is a set of its axes that it shares with some neighbours: a variable has one
port with many edges, and a factor has many ports with one edge each.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes
from bpviz.caching import cached_property
from bpviz.model.graph import FactorGraph

Ints = NDArray[np.intp]

NO_EDGE = -1
"""Pads an inbox. The message on it is always all ones."""

# Clusters are batched together if their degrees are within this factor, which bounds the padding.
_DEGREE_SPREAD = 12


@dataclass(frozen=True, eq=False)
class Family:
    """Clusters alike enough to be worked on in one NumPy call. Row r is `clusters[r]`."""

    clusters: Ints
    shape: tuple[int, ...]
    weights: Floats
    ports: tuple[Axes, ...]
    inboxes: list[Ints]
    """For each port, the edges that arrive there: one row per cluster, padded with NO_EDGE."""

    @cached_property
    def port_shapes(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(self.shape[axis] for axis in axes) for axes in self.ports)


class ClusterGraph:
    """Edge e leaves cluster `sender[e]` by its port number `port[e]`."""

    def __init__(
        self,
        scopes: Sequence[tuple[str, ...]],
        weights: Sequence[Floats],
        ports: Sequence[tuple[Axes, ...]],
        sender: Ints,
        port: Ints,
        weighted: NDArray[np.bool_],
    ) -> None:
        self.weighted = weighted
        """Whether a cluster's table holds weights, or only says which states are allowed."""
        self.scopes = scopes
        self.weights = weights
        self.ports = ports
        self.sender = sender
        self.recipient = sender[np.arange(len(sender)) ^ 1]
        self.port = port
        self.column = ranks_within(sender * (port.max(initial=0) + 1) + port)
        """Where the edge's way back stands in the sender's inbox."""
        self.family = np.empty(len(scopes), np.intp)
        self.row = np.empty(len(scopes), np.intp)
        members = self._members()
        for number, clusters in enumerate(members):
            self.family[clusters] = number
            self.row[clusters] = np.arange(len(clusters))
        self.families = self._with_inboxes(members)

    def __len__(self) -> int:
        return len(self.scopes)

    @cached_property
    def adjacency(self) -> tuple[list[int], list[int]]:
        """The edges in order of their senders, and where each cluster's start."""
        edges = self.sender.argsort(kind="stable")
        return edges.tolist(), self.sender[edges].searchsorted(np.arange(len(self) + 1)).tolist()

    def outgoing(self, cluster: int) -> list[int]:
        edges, starts = self.adjacency
        return edges[starts[cluster] : starts[cluster + 1]]

    def axes(self, edge: int) -> Axes:
        """Which of the sender's axes the message on an edge is about."""
        return self.ports[self.sender[edge]][self.port[edge]]  # type: ignore[no-any-return]

    def separator(self, edge: int) -> tuple[str, ...]:
        scope = self.scopes[int(self.sender[edge])]
        return tuple(scope[axis] for axis in self.axes(edge))

    def _members(self) -> list[Ints]:
        """The clusters of each family."""
        width = np.ones(len(self), np.intp)
        np.maximum.at(width, self.sender, self.column + 1)
        bands = band_of(width).tolist()
        shapes = [table.shape for table in self.weights]
        members: defaultdict[object, list[int]] = defaultdict(list)
        for cluster, likeness in enumerate(zip(shapes, self.ports, bands, strict=True)):
            members[likeness].append(cluster)
        return [np.array(clusters) for clusters in members.values()]

    def _stacked(self, clusters: Ints) -> Floats:
        return np.array([self.weights[cluster] for cluster in clusters.tolist()])

    def _shape_of(self, weights: Floats) -> tuple[int, ...]:
        return weights.shape[1:]

    def _with_inboxes(self, members: list[Ints]) -> list[Family]:
        """Lay every family's inboxes end to end, and note where each edge arrives."""
        ports = [self.ports[clusters[0]] for clusters in members]
        first_inbox = np.array([0, *accumulate(map(len, ports))], np.intp)
        inbox = first_inbox[self.family[self.sender]] + self.port
        widths = np.ones(first_inbox[-1], np.intp)
        np.maximum.at(widths, inbox, self.column + 1)
        heights = np.array([*map(len, members)], np.intp).repeat(np.diff(first_inbox))
        starts = np.append(0, (heights * widths).cumsum())
        back = np.arange(len(inbox)) ^ 1
        self.inbox = inbox[back]
        """For each edge, the number of the inbox that it arrives in, counted over all families."""
        self.pigeonhole = (starts[inbox] + self.row[self.sender] * widths[inbox] + self.column)[
            back
        ]
        self._spans = list(zip(starts.tolist(), starts[1:].tolist(), widths.tolist(), strict=False))
        self._first_inbox = first_inbox.tolist()
        edges = self.by_pigeonhole(np.arange(len(inbox)), NO_EDGE)
        families = []
        for clusters, own_ports, inboxes in zip(
            members, ports, self.as_inboxes(edges), strict=True
        ):
            weights = self._stacked(clusters)
            families.append(Family(clusters, self._shape_of(weights), weights, own_ports, inboxes))
        return families

    def by_pigeonhole(self, per_edge: Ints | int, padding: int) -> Ints:
        laid_out = np.full(self._spans[-1][1] if self._spans else 0, padding, np.intp)
        laid_out[self.pigeonhole] = per_edge
        return laid_out

    def as_inboxes(self, laid_out: Ints) -> list[list[Ints]]:
        """Views of an array with an entry per pigeonhole: one for each port of each family."""
        views = [laid_out[start:stop].reshape(-1, width) for start, stop, width in self._spans]
        return [views[first:last] for first, last in pairwise(self._first_inbox)]


def clusters_of(graph: FactorGraph) -> ClusterGraph:
    """One cluster per node, numbered as the graph numbers them. A variable's table is its evidence.

    Edge 2k runs from the factor to the variable of `graph.links[k]`.
    """
    alike: dict[object, Floats] = {}
    evidence = []
    for name, states in graph.variables.items():
        kind = states, graph.evidence.get(name)
        if kind not in alike:
            alike[kind] = graph.likelihood(name)
        evidence.append(alike[kind])
    scopes = [*zip(graph.variables), *[f.scope for f in graph.factors]]
    sender = np.fromiter(chain.from_iterable(graph.links), np.intp)
    port = np.zeros_like(sender)
    port[::2] = ranks_within(sender[::2])
    return ClusterGraph(
        scopes=scopes,
        weights=[*evidence, *[factor.table for factor in graph.factors]],
        ports=[_single_axes(len(scope)) for scope in scopes],
        sender=sender,
        port=port,
        weighted=weighted_nodes(graph, len(scopes)),
    )


def linking(
    scopes: Sequence[tuple[str, ...]], links: Sequence[tuple[int, int]]
) -> tuple[list[tuple[Axes, ...]], Ints, Ints]:
    """The ports, senders and port numbers of clusters that talk about all that they share."""
    senders = [end for link in links for end in link]
    recipients = [end for one, other in links for end in (other, one)]
    shared = [
        _shared(scopes[one], scopes[other]) for one, other in zip(senders, recipients, strict=True)
    ]
    found: list[set[Axes]] = [set() for _ in scopes]
    for sender, axes in zip(senders, shared, strict=True):
        found[sender].add(axes)
    ports = [tuple(sorted(axes)) for axes in found]
    port = [ports[sender].index(axes) for sender, axes in zip(senders, shared, strict=True)]
    return ports, np.array(senders, np.intp), np.array(port, np.intp)


def _shared(scope: tuple[str, ...], other: tuple[str, ...]) -> Axes:
    if len(other) == 1 and other[0] in scope:
        return (scope.index(other[0]),)
    if len(scope) == 1 and scope[0] in other:
        return (0,)
    return tuple([axis for axis, name in enumerate(scope) if name in other])


def weighted_nodes(graph: FactorGraph, clusters: int) -> NDArray[np.bool_]:
    """The factors, and the variables with soft evidence."""
    count, weighted = len(graph.variables), np.zeros(clusters, bool)
    weighted[count : count + len(graph.factors)] = True
    if graph.evidence:
        weighted[:count] = [isinstance(graph.evidence.get(name), tuple) for name in graph.variables]
    return weighted


@cache
def _single_axes(rank: int) -> tuple[Axes, ...]:
    return tuple((axis,) for axis in range(rank))


def band_of(widths: Ints) -> Ints:
    """Clusters whose inboxes are this wide can share a family if they are in the same band."""
    bands: Ints = (np.log(widths) // np.log(_DEGREE_SPREAD)).astype(np.intp)
    return bands


def ranks_within(keys: Ints) -> Ints:
    """For each item, how many earlier items have the same key."""
    order = keys.argsort(kind="stable")
    in_order = keys[order]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(keys)) - in_order.searchsorted(in_order)
    return ranks


def groups_of(keys: Ints, count: int) -> list[Ints]:
    """For each key from 0 to `count` − 1, the places where it stands."""
    order = keys.argsort(kind="stable")
    bounds = keys[order].searchsorted(np.arange(count + 1)).tolist()
    return [order[start:stop] for start, stop in pairwise(bounds)]
