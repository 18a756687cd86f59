"""Exact belief propagation on a tree: from the leaves to the root and back, a message at a time.

A cluster is a variable, a factor or a clique. Clusters and directed edges go by number.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from operator import mul

import numpy as np

from bpviz import progress
from bpviz.algebra.floats import FLOATS, SAFE_LOG
from bpviz.algebra.logs import log_of
from bpviz.algebra.semirings import LOG_SUM, Semiring, Shape, Table, Term
from bpviz.inference import rule
from bpviz.inference.batched.runs import Batched
from bpviz.inference.clusters import reverse
from bpviz.inference.forest import Forest
from bpviz.inference.propagation import Propagation, StackedTables
from bpviz.inference.schedules import Schedule

# Batches are quicker past this many edges for each shape of table, or neighbours on average.
MOST_EDGES = 64
MOST_NEIGHBOURS = 16
# On a long chain with no shortcut, rounds are too narrow to be worth stacking.
_FEWEST_IN_A_ROUND = 4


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
        if not semiring.chained_states and edges <= _FEWEST_IN_A_ROUND * forest.reach.max():
            return TwoPasses(forest, semiring, schedule)
    return Batched.two_passes(forest, semiring, schedule)


class TwoPasses(Propagation):
    """The plain loop."""

    def __init__(self, forest: Forest, semiring: Semiring, schedule: Schedule | None) -> None:
        super().__init__(forest, semiring, schedule)
        self._received: list[dict[int, Term]] = [{} for _ in self.graph.tables]
        """For each cluster, the message from each neighbour. A missing one is all ones."""
        self._arithmetic, self._potentials, edges = self._start()
        self._send(progress.each("Passing messages", edges))

    def _start(self) -> tuple[Semiring, Sequence[Table | None], list[int]]:
        """The semiring to compute in, the potentials in it, and the edges to send along."""
        tables = enumerate(self.graph.tables)
        potentials = [None if table is None else self.potential(c) for c, table in tables]
        return self.semiring, potentials, self.forest.two_passes

    def _send(self, edges: Iterable[int]) -> None:
        """Along each edge in turn, send what the sender has received from its other neighbours."""
        graph, received = self.graph, self._received
        for edge in edges:
            sender, recipient = graph.sender[edge], graph.recipient[edge]
            shape, kept = graph.shapes[sender], graph.sender_axes[edge]
            # A leaf with nothing to sum out sends its potential as it is.
            message = potential = self._potentials[sender]
            if graph.degrees[sender] > 1 or len(kept) < len(shape):
                others = received[sender].copy()
                others.pop(recipient, None)
                message = rule.message(self._arithmetic, shape, potential, [*others.values()], kept)
            if message is not None:
                received[recipient][sender] = message, graph.recipient_axes[edge]

    def _beliefs(self, clusters: Sequence[int]) -> list[Table]:
        """Each cluster's potential times all that it has received."""
        shapes, potentials, received = self.graph.shapes, self._potentials, self._received
        return [
            rule.belief(self._arithmetic, shapes[c], potentials[c], [*received[c].values()])
            for c in clusters
        ]

    def _message(self, edge: int) -> Table:
        term = self._received[self.graph.recipient[edge]].get(self.graph.sender[edge])
        return term[0] if term else self._arithmetic.ones(self.graph.message_shape(edge))

    def final_message(self, edge: int) -> Table:
        return self._message(edge)

    def stacked_messages(self) -> StackedTables:
        alike: defaultdict[Shape, dict[int, Table]] = defaultdict(dict)
        for number, message in enumerate(map(self._message, self.schedule.edge.tolist())):
            alike[message.shape][number] = message
        for shape, own in alike.items():
            yield [*own], np.array([*own.values()]) if shape else np.stack([*own.values()])

    def stacked_beliefs(self, clusters: Sequence[int]) -> StackedTables:
        alike: defaultdict[Shape, list[int]] = defaultdict(list)
        for cluster in clusters:
            alike[self.graph.shapes[cluster]].append(cluster)
        for shape, own in alike.items():
            yield own, np.array(self._beliefs(own)) if shape else np.stack(self._beliefs(own))


class InFloats(TwoPasses):
    """Sum-product on a graph whose numbers all fit in plain floats. It is still read in logs.

    No other message depends on one that goes into a leaf, so that is sent when it is first read.
    """

    def _start(self) -> tuple[Semiring, Sequence[Table | None], list[int]]:
        self._logs: dict[int, Table] = {}
        """The messages that have been read, by edge."""
        degrees, recipient = self.graph.degrees, self.graph.recipient
        edges = [edge for edge in self.forest.two_passes if degrees[recipient[edge]] > 1]
        return FLOATS, self.graph.tables, edges

    def _send_to_leaves(self, clusters: Sequence[int]) -> None:
        graph, received = self.graph, self._received
        waiting = [c for c in clusters if graph.degrees[c] == 1 and not received[c]]
        self._send([reverse(graph.by_sender[graph.starts[leaf]]) for leaf in waiting])

    def _beliefs(self, clusters: Sequence[int]) -> list[Table]:
        self._send_to_leaves(clusters)
        return super()._beliefs(clusters)

    def weights(self, clusters: Sequence[int]) -> list[Table]:
        """The final beliefs of some clusters, as plain floats and not as logs."""
        return self._beliefs(clusters)

    def marginals(self, clusters: Sequence[int], temperature: float) -> list[Table]:
        # Python adds up a short vector sooner than NumPy does.
        return [b / (fsum(b.tolist()) if b.ndim == 1 else b.sum()) for b in self._beliefs(clusters)]

    def is_possible(self) -> bool:
        return all(map(np.count_nonzero, self._beliefs(self.forest.roots)))

    def final_message(self, edge: int) -> Table:
        if edge not in self._logs:
            self._send_to_leaves([self.graph.recipient[edge]])
            self._logs[edge] = log_of(self._message(edge))
        return self._logs[edge]

    def stacked_messages(self) -> StackedTables:
        self._send_to_leaves(range(len(self._received)))
        for numbers, messages in super().stacked_messages():
            yield numbers, (logs := log_of(messages))
            self._logs.update(zip(self.schedule.edge[numbers].tolist(), logs, strict=True))

    def stacked_beliefs(self, clusters: Sequence[int]) -> StackedTables:
        return ((alike, log_of(beliefs)) for alike, beliefs in super().stacked_beliefs(clusters))
