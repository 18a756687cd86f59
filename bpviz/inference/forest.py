"""A graph without cycles, hung from a root in each of its pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bpviz.errors import InputError
from bpviz.inference.clusters import NO_EDGE, ClusterGraph, Ints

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


@dataclass(frozen=True, eq=False)
class Forest:
    roots: list[int]
    order: list[int]
    """Every cluster, each before its descendants, and short branches before long ones."""
    up: list[int]
    """The edge from each cluster to its parent; NO_EDGE at a root."""
    piece: Ints
    """For each cluster, the place of its root in `roots`."""
    reach: Ints
    """For each edge, the number of nodes on the longest path that ends by leaving along it."""


def hang(graph: ClusterGraph, preferred: Sequence[int], names: Sequence[str] | None) -> Forest:
    """Hang each piece from the first of the `preferred` clusters in it, or else from its first.

    A cycle is an error, told in `names`. With no names, the edge that closes it is passed over.
    """
    roots, breadth_first, up, parent = _search(graph, preferred, names)
    # The two longest branches below each cluster give the reach of every edge out of it.
    longest, second = [0] * len(graph), [0] * len(graph)
    reach = [0] * (len(graph.sender) + 1)
    branches = [cluster for cluster in breadth_first if up[cluster] != NO_EDGE]
    for cluster in reversed(branches):
        above = parent[cluster]
        length = reach[up[cluster]] = longest[cluster] + 1
        if length > longest[above]:
            longest[above], second[above] = length, longest[above]
        elif length > second[above]:
            second[above] = length
    from_above = [0] * len(graph)
    for cluster in branches:
        above = parent[cluster]
        beside = second[above] if longest[cluster] + 1 == longest[above] else longest[above]
        from_above[cluster] = reach[up[cluster] ^ 1] = max(beside, from_above[above]) + 1

    order = _depth_first(roots, branches, parent, longest)
    piece = np.empty(len(graph), np.intp)
    piece[order] = np.cumsum(np.array(up, np.intp)[order] == NO_EDGE) - 1
    return Forest(roots, order, up, piece, np.array(reach[:-1], np.intp))


def _depth_first(
    roots: list[int], branches: list[int], parent: list[int], height: list[int]
) -> list[int]:
    """Start from the roots, and insert each cluster just after its parent, the tallest first."""
    following = [-1] * len(parent)
    for root, next_root in pairwise(roots):
        following[root] = next_root
    for cluster in sorted(branches, key=height.__getitem__, reverse=True):
        above = parent[cluster]
        following[cluster], following[above] = following[above], cluster
    order = roots[:1]
    for _ in range(len(parent) - 1):
        order.append(following[order[-1]])
    return order


def _search(
    graph: ClusterGraph, preferred: Sequence[int], names: Sequence[str] | None
) -> tuple[list[int], list[int], list[int], list[int]]:
    """Breadth first: the roots, the order found, and each cluster's edge up and parent."""
    (edges, starts), recipient = graph.adjacency, graph.recipient.tolist()
    unseen = -2
    up, parent = [unseen] * len(graph), [-1] * len(graph)
    roots: list[int] = []
    found: list[int] = []
    for start in (*preferred, *range(len(graph))):
        if up[start] != unseen:
            continue
        roots.append(start)
        up[start] = NO_EDGE
        queue = [start]
        for cluster in queue:
            for edge in edges[starts[cluster] : starts[cluster + 1]]:
                child = recipient[edge]
                if up[child] == unseen:
                    up[child], parent[child] = edge ^ 1, cluster
                    queue.append(child)
                elif edge != up[cluster] and names is not None:
                    raise CycleError(_cycle_through(child, cluster, parent), names)
        found += queue
    return roots, found, up, parent


def _cycle_through(one: int, other: int, parent: list[int]) -> list[int]:
    left, right = [one], [other]
    for path in (left, right):
        while parent[path[-1]] >= 0:
            path.append(parent[path[-1]])
    while len(left) > 1 and len(right) > 1 and left[-2] == right[-2]:
        left.pop()
        right.pop()
    return [*reversed(left), *right[:-1]]
