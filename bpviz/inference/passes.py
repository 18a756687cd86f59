"""Exact belief propagation on a tree: from the leaves to the root and back, a message at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import mul

import numpy as np

from bpviz import progress
from bpviz.algebra.floats import FLOATS, SAFE_LOG
from bpviz.algebra.logs import log_of
from bpviz.algebra.semirings import LOG_SUM, Semiring, Shape, Table, Term, all_axes
from bpviz.inference import rule
from bpviz.inference.batched.runs import Batched
from bpviz.inference.clusters import ClusterGraph, reverse
from bpviz.inference.forest import Forest
from bpviz.inference.propagation import Propagation, StackedTables
from bpviz.inference.schedules import Schedule

# Batches are quicker past this many edges for each shape of table, or neighbours on average.
MOST_EDGES = 64
MOST_NEIGHBOURS = 16


def send(
    graph: ClusterGraph,
    semiring: Semiring,
    potentials: Sequence[Table | None],
    received: list[dict[int, Term]],
    edges: Iterable[int],
) -> None:
    """Along each edge in turn, send what the sender has received from its other neighbours.

    `received` has, for each cluster, the message from each neighbour; a missing one is all ones.
    """
    for edge in edges:
        sender, recipient = graph.sender[edge], graph.recipient[edge]
        others = received[sender].copy()
        others.pop(recipient, None)
        shape, potential = graph.shapes[sender], potentials[sender]
        # A variable with no evidence and nothing to pass on leaves its message as all ones.
        if others or potential is not None or len(shape) > 1:
            incoming, kept = [*others.values()], graph.sender_axes[edge]
            message = rule.message(semiring, shape, potential, incoming, kept)
            received[recipient][sender] = message, graph.recipient_axes[edge]


class TwoPasses(Propagation):
    """A run of that loop, from the leaves to the roots and back."""

    def __init__(self, forest: Forest, semiring: Semiring, schedule: Schedule | None) -> None:
        super().__init__(forest, semiring, schedule)
        self._received: list[dict[int, Term]] = [{} for _ in self.graph.tables]
        self._run()

    def _run(self) -> None:
        tables = enumerate(self.graph.tables)
        self._potentials = [None if table is None else self.potential(c) for c, table in tables]
        edges = progress.each("Passing messages", self.forest.two_passes)
        send(self.graph, self.semiring, self._potentials, self._received, edges)

    def final_message(self, edge: int) -> Table:
        term = self._received[self.graph.recipient[edge]].get(self.graph.sender[edge])
        return term[0] if term else self.semiring.ones(self.graph.message_shape(edge))

    def stacked_beliefs(self, clusters: Sequence[int]) -> StackedTables:
        return self._beliefs(clusters, self.semiring, self._potentials)

    def _beliefs(
        self, clusters: Sequence[int], semiring: Semiring, potentials: Sequence[Table | None]
    ) -> StackedTables:
        alike: defaultdict[Shape, list[int]] = defaultdict(list)
        for cluster in clusters:
            alike[self.graph.shapes[cluster]].append(cluster)
        for shape, own in alike.items():
            incoming = self._received
            found = [
                rule.belief(semiring, shape, potentials[c], [*incoming[c].values()]) for c in own
            ]
            yield own, np.array(found) if shape else np.stack(found)


class InFloats(TwoPasses):
    """Sum-product on a graph whose numbers all fit in plain floats. It is still read in logs.

    No other message depends on one that goes into a leaf, so that is sent when it is first read.
    """

    def _run(self) -> None:
        graph = self.graph
        edges = [e for e in self.forest.two_passes if graph.degrees[graph.recipient[e]] > 1]
        send(graph, FLOATS, graph.tables, self._received, progress.each("Passing messages", edges))

    def final_message(self, edge: int) -> Table:
        self._send_to_leaves([recipient := self.graph.recipient[edge]])
        message = super().final_message(edge)
        return log_of(message) if self.graph.sender[edge] in self._received[recipient] else message

    def stacked_beliefs(self, clusters: Sequence[int]) -> StackedTables:
        return ((alike, log_of(beliefs)) for alike, beliefs in self._in_floats(clusters))

    def stacked_marginals(self, clusters: Sequence[int], temperature: float) -> StackedTables:
        for alike, beliefs in self._in_floats(clusters):
            yield alike, beliefs / np.add.reduce(beliefs, all_axes(beliefs.ndim)[1:], keepdims=True)

    def is_possible(self, cluster: int) -> bool:
        return any(np.count_nonzero(beliefs) for _, beliefs in self._in_floats([cluster]))

    def _in_floats(self, clusters: Sequence[int]) -> StackedTables:
        self._send_to_leaves(clusters)
        return self._beliefs(clusters, FLOATS, self.graph.tables)

    def _send_to_leaves(self, clusters: Sequence[int]) -> None:
        graph, received = self.graph, self._received
        waiting = [c for c in clusters if graph.degrees[c] == 1 and not received[c]]
        edges = [reverse(graph.outgoing[leaf][0]) for leaf in waiting]
        send(graph, FLOATS, graph.tables, received, edges)


def two_passes(forest: Forest, semiring: Semiring, schedule: Schedule | None = None) -> Propagation:
    """Send one message along every edge: by the plain loop, or in batches where that is quicker.

    A `schedule` only changes the steps at which the messages are shown.
    """
    graph, edges = forest.graph, len(forest.graph.sender)
    if sum(map(mul, graph.degrees, graph.degrees)) <= MOST_NEIGHBOURS * edges:
        if semiring is LOG_SUM and graph.widest_log < SAFE_LOG:
            return InFloats(forest, semiring, schedule)
        if edges <= MOST_EDGES * len(set(graph.shapes)):
            return TwoPasses(forest, semiring, schedule)
    return Batched.two_passes(forest, semiring, schedule)
