"""Exact belief propagation on a tree: from the leaves to the root and back, a message at a time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from operator import mul

import numpy as np

from bpviz import progress
from bpviz.algebra.floats import FLOATS, SAFE_LOG
from bpviz.algebra.logs import log_of
from bpviz.algebra.semirings import LOG_SUM, Semiring, Shape, Table, Term
from bpviz.inference import rule
from bpviz.inference.batched.runs import Batched
from bpviz.inference.clusters import ClusterGraph, reverse
from bpviz.inference.forest import Forest
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import Schedule

# Batches are quicker past this many edges for each shape of table, or neighbours on average.
MOST_EDGES = 150
MOST_NEIGHBOURS = 16


class TwoPasses(Propagation):
    """The plain loop. A run that is `in_floats` still gives its messages and beliefs as logs."""

    def __init__(
        self, forest: Forest, semiring: Semiring, schedule: Schedule | None, in_floats: bool
    ) -> None:
        super().__init__(forest, semiring, schedule)
        graph, edges = self.graph, forest.two_passes
        self._received: list[dict[int, Term]] = [{} for _ in graph.tables]
        """For each cluster, the message from each neighbour. One that is missing is all ones."""
        self._working: Semiring
        self._read: Callable[[Table], Table]
        if in_floats:
            self._working, self._read, self._potentials = FLOATS, log_of, graph.tables
            # No other message reads one that goes into a leaf, so that waits until it is asked for.
            edges = [edge for edge in edges if graph.degrees[graph.recipient[edge]] > 1]
        else:
            self._working, self._read = semiring, np.asarray
            self._potentials = [
                t if t is None else self.potential(c) for c, t in enumerate(graph.tables)
            ]
        self._send(progress.each("Passing messages", edges))

    def _send(self, edges: Iterable[int]) -> None:
        """Along each edge in turn, send what the sender has heard from its other neighbours."""
        graph, semiring, potentials, received = (
            self.graph,
            self._working,
            self._potentials,
            self._received,
        )
        for edge in edges:
            sender, recipient = graph.sender[edge], graph.recipient[edge]
            shape, potential, others = (
                graph.shapes[sender],
                potentials[sender],
                received[sender].copy(),
            )
            others.pop(recipient, None)
            if others or potential is not None or len(shape) > 1:
                incoming, kept = [*others.values()], graph.sender_axes[edge]
                message = rule.message(semiring, shape, potential, incoming, kept)
                received[recipient][sender] = message, graph.recipient_axes[edge]

    def message(self, edge: int, *, step: int | None = None) -> Table:
        self._reach_leaves([recipient := self.graph.recipient[edge]])
        term = self._received[recipient].get(self.graph.sender[edge])
        if term is None or (step is not None and step < self.schedule.first_step[edge]):
            return self.semiring.ones(self.graph.message_shape(edge))
        return self._read(term[0])

    def belief(self, cluster: int, step: int | None = None) -> Table:
        if step is not None:
            return super().belief(cluster, step)
        self._reach_leaves([cluster])
        return self._read(self._belief(cluster))

    def stacked_beliefs(self, clusters: Sequence[int]) -> Iterator[tuple[Sequence[int], Table]]:
        self._reach_leaves(clusters)
        alike: defaultdict[Shape, list[int]] = defaultdict(list)
        for cluster in clusters:
            alike[self.graph.shapes[cluster]].append(cluster)
        for own in alike.values():
            yield own, self._read(np.array([self._belief(cluster) for cluster in own]))

    def _belief(self, cluster: int) -> Table:
        shape, incoming = self.graph.shapes[cluster], [*self._received[cluster].values()]
        return rule.belief(self._working, shape, self._potentials[cluster], incoming)

    def _reach_leaves(self, clusters: Sequence[int]) -> None:
        """Send to any of these clusters that is a leaf, and still waiting."""
        out, received = self.graph.outgoing, self._received
        self._send([reverse(out[c][0]) for c in clusters if len(out[c]) == 1 and not received[c]])


def two_passes(forest: Forest, semiring: Semiring, schedule: Schedule | None = None) -> Propagation:
    """Send one message along every edge: by the plain loop, or in batches where that is quicker.

    A `schedule` only changes the steps at which the messages are shown.
    """
    graph = forest.graph
    edges = len(graph.sender)
    if sum(map(mul, graph.degrees, graph.degrees)) <= MOST_NEIGHBOURS * edges:
        in_floats = semiring is LOG_SUM and _fits_in_floats(graph)
        if in_floats or edges <= MOST_EDGES * len(set(graph.shapes)):
            return TwoPasses(forest, semiring, schedule, in_floats)
    return Batched.two_passes(forest, semiring, schedule)


def _fits_in_floats(graph: ClusterGraph) -> bool:
    """Whether every sum of products, over any of the tables, must be 0 or an ordinary float."""
    room = SAFE_LOG - sum(map(math.log, graph.sizes.values()))
    if room < 0 or not (tables := [table for table in graph.tables if table is not None]):
        return False
    entries, starts = np.concatenate(tables, None), [0, *accumulate([t.size for t in tables[:-1]])]
    entries[entries == 0] = 1
    least, most = np.minimum.reduceat(entries, starts), np.maximum.reduceat(entries, starts)
    return bool(np.maximum(np.log(most), -np.log(least)).sum() < room)
