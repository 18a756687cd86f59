"""A random field as learning sees it: one vector of log-potentials in, log Z and counts out.

A factor's table is a stretch of that vector, so factors that start at the same place share a table.
The gradient of log Z with respect to the vector is the expected count of each entry.
"""

import math
from collections.abc import Sequence

import numpy as np

from bpviz import limits, progress
from bpviz.algebra.logs import Floats
from bpviz.caching import cached_property
from bpviz.inference.bare import BareGraph, peel
from bpviz.inference.clusters import Ints
from bpviz.learning.groups import Group
from bpviz.learning.on_cliques import OnCliques
from bpviz.learning.on_forest import OnForest

__all__ = ["Field", "Group", "strides_of"]


class Field:
    """Variable v has `sizes[v]` states. A data set of several examples is one field in pieces."""

    def __init__(
        self, sizes: Ints, groups: Sequence[Group], budget: limits.Budget = limits.FULL
    ) -> None:
        self.sizes, self.groups = sizes, [group for group in groups if len(group.offsets)]
        self._budget = budget
        self.shapes = [tuple(sizes[group.scopes[0]].tolist()) for group in self.groups]
        ends = (
            g.offsets.max() + math.prod(s) for g, s in zip(self.groups, self.shapes, strict=True)
        )
        self.length = int(max(ends, default=0))

    def expected(self, logs: Floats) -> tuple[float, Floats]:
        """log Z, and how often each entry is used on average."""
        with progress.subtask():
            return self._inference.expected(logs)

    def marginals(self, logs: Floats) -> list[Floats]:
        return self._inference.marginals(logs)

    def best(self, logs: Floats) -> Ints:
        """The state of each variable in a best assignment."""
        with progress.subtask():
            return self._inference.best(logs)

    def used(self, rows: Ints) -> list[Ints]:
        """For each group, the entry that each of its factors takes in each assignment of `rows`."""
        return [
            group.offsets + rows[:, group.scopes] @ strides_of(shape)
            for group, shape in zip(self.groups, self.shapes, strict=True)
        ]

    def observed(self, rows: Ints, weights: Floats) -> Floats:
        """How often each entry is used by these assignments, each counted `weights` times."""
        counts = np.zeros(self.length)
        for entries in self.used(rows):
            counts += np.bincount(entries.ravel(), weights.repeat(entries.shape[1]), self.length)
        return counts

    @cached_property
    def _inference(self) -> OnForest | OnCliques:
        # A factor on no variables has no place in a bare factor graph.
        if len(self.sizes) and all(self.shapes):
            graph = BareGraph(self.sizes, [g.scopes for g in self.groups if g.scopes.shape[1] > 1])
            if peeling := peel(graph):
                return OnForest(graph, peeling, self.groups, self.length)
        return OnCliques(self.sizes, self.groups, self.length, self._budget)


def strides_of(shape: tuple[int, ...]) -> Ints:
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.intp)
