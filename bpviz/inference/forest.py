"""Rooting a graph without cycles: each of its pieces is a tree, and gets a root."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain, pairwise

import numpy as np

from bpviz.algebra.logs import Floats, Ints
from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.inference.clusters import ClusterGraph, reverse

_LONGEST_CYCLE_SHOWN = 12


class CycleError(InputError):
    """`cycle` lists the numbers of the nodes around one cycle."""

    def __init__(self, cycle: Sequence[int], names: Sequence[str]) -> None:
        self.cycle = tuple(cycle)
        around = [names[node] for node in cycle]
        if len(around) > _LONGEST_CYCLE_SHOWN:
            around[_LONGEST_CYCLE_SHOWN - 2 :] = ["…"]
        self.path = " – ".join([*around, around[0]])
        super().__init__(
            f"The graph has a cycle ({self.path}), and two passes are exact only on a tree. "
            "The methods elimination, junction and loopy take any graph."
        )


class Forest:
    """A breadth-first search from a root in each piece of a graph.

    The root is the first of the `preferred` clusters in the piece, or else its first cluster.
    An edge that would close a cycle is left out, and the first such is the `closing_edge`.
    """

    def __init__(self, graph: ClusterGraph, preferred: Iterable[int] = ()) -> None:
        self.graph, self.closing_edge, count = graph, -1, len(graph)
        self.roots: list[int] = []
        self.up: list[int | None] = [None] * count
        """The edge from each cluster to its parent. A root has none."""
        self.outward: list[int] = []
        """The edges that lead away from the roots, each after the one that leads to its sender."""
        self.inward: list[int] = []
        """The reverse of each of those."""
        found, up, recipient, degrees = [False] * count, self.up, graph.recipient, graph.degrees
        edges, starts = graph.by_sender, graph.starts
        for root in chain(preferred, range(count)):
            if found[root]:
                continue
            self.roots.append(root)
            found[root], queue = True, [root]
            for cluster in queue:
                for edge in edges[starts[cluster] : starts[cluster + 1]]:
                    if not found[child := recipient[edge]]:
                        up[child] = back = reverse(edge)
                        found[child] = True
                        self.outward.append(edge)
                        self.inward.append(back)
                        if degrees[child] > 1:
                            queue.append(child)
                    elif edge != up[cluster] and self.closing_edge < 0:
                        self.closing_edge = edge

    def with_tables(self, tables: Sequence[Floats | None]) -> "Forest":
        """The same forest, on a graph whose clusters have these tables."""
        other = copy(self)
        other.graph = copy(self.graph)
        other.graph.tables, other.graph.widest_log = tables, math.inf
        return other

    def cycle(self) -> list[int]:
        """The clusters around one cycle of the graph, or nothing if it has none."""
        if self.closing_edge < 0:
            return []
        graph = self.graph
        left, right = [graph.recipient[self.closing_edge]], [graph.sender[self.closing_edge]]
        for path in (left, right):
            while (edge := self.up[path[-1]]) is not None:
                path.append(graph.recipient[edge])
        while len(left) > 1 and len(right) > 1 and left[-2] == right[-2]:
            left.pop()
            right.pop()
        return [*reversed(left), *right[:-1]]

    @cached_property
    def reach(self) -> Ints:
        """For each edge, the number of clusters on the longest path that ends by leaving along it.

        That is the first round in which its message can be sent, whichever cluster is the root.
        """
        senders, recipients = self.graph.sender, self.graph.recipient
        # For each cluster, the two greatest reaches among the edges into it that are known so far.
        reach, longest, second = [0] * len(senders), [0] * len(self.graph), [0] * len(self.graph)
        for edge in self.two_passes:
            sender, recipient = senders[edge], recipients[edge]
            others = second if reach[edge ^ 1] == longest[sender] else longest
            reach[edge] = length = others[sender] + 1
            if length > longest[recipient]:
                longest[recipient], second[recipient] = length, longest[recipient]
            elif length > second[recipient]:
                second[recipient] = length
        return np.array(reach, np.intp)

    @property
    def two_passes(self) -> list[int]:
        """Every edge: from the leaves to the roots, and then from the roots to the leaves."""
        return self.inward[::-1] + self.outward

    @cached_property
    def order(self) -> list[int]:
        """The clusters depth first, each before its descendants, and short branches first."""
        graph, edges = self.graph, np.array(self.outward, np.intp)
        # Start from the roots, and insert each cluster just after its parent, the tallest first.
        following = [-1] * (len(graph) + 1)
        for root, next_root in pairwise([-1, *self.roots]):
            following[root] = next_root
        for edge in edges[(-self.reach[reverse(edges)]).argsort(kind="stable")].tolist():
            parent, child = graph.sender[edge], graph.recipient[edge]
            following[child], following[parent] = following[parent], child
        cluster = -1
        return [cluster := following[cluster] for _ in range(len(graph))]

    @cached_property
    def piece(self) -> list[int]:
        """For each cluster, the place of its root in `roots`."""
        piece = {root: place for place, root in enumerate(self.roots)}
        for edge in self.outward:
            piece[self.graph.recipient[edge]] = piece[self.graph.sender[edge]]
        return [piece[cluster] for cluster in range(len(self.graph))]
