"""A random field as learning sees it: one vector of log-potentials in, log Z and counts out.

A factor's table is a stretch of that vector, so factors that start at the same place share a table.
The gradient of log Z with respect to the vector is the expected count of each entry.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats, probabilities
from bpviz.algebra.semirings import LOG_MAX, LOG_SUM, Semiring
from bpviz.inference.clusters import Ints
from bpviz.inference.decoding import backtrack
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import Schedule, two_pass
from bpviz.inference.structure import Structure, structure_of
from bpviz.model.graph import Factor, FactorGraph


class Group(NamedTuple):
    """Factors of one shape. Row r of `scopes` has a factor's variables, by number."""

    scopes: Ints
    offsets: Ints
    """Where each factor's table starts in the vector of log-potentials."""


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
        run = self._run(logs, LOG_SUM)
        counts = np.zeros(self.length + 1)
        for number, entries in enumerate(self._entries):
            if entries.any():
                shares = probabilities(run.final_beliefs(number))
                counts += np.bincount(entries.ravel(), shares.ravel(), len(counts))
        return math.fsum(float(run.total(root)) for root in self._structure.forest.roots), counts[
            1:
        ]

    def marginals(self, logs: Floats) -> list[Floats]:
        run = self._run(logs, LOG_SUM)
        return [probabilities(run.belief(v)[None])[0] for v in range(len(self.sizes))]

    def best(self, logs: Floats) -> Ints:
        """The state of each variable in a best assignment."""
        states = np.zeros(len(self.sizes), np.intp)
        for pick in backtrack(self._run(logs, LOG_MAX), self._structure.forest):
            states[[int(name) for name in pick.chosen]] = list(pick.chosen.values())
        return states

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

    def _run(self, logs: Floats, semiring: Semiring) -> Propagation:
        padded = np.append(0.0, logs)
        potentials = [padded[entries] for entries in self._entries]
        return Propagation(self._structure.graph, self._schedule, semiring, potentials=potentials)

    @cached_property
    def _structure(self) -> Structure:
        """Built on tables that hold 2 + each entry's place, so that wherever the engine moves or
        turns a table, its entries can still be found. Variables and cliques hold ones."""
        variables = {str(v): [*map(str, range(size))] for v, size in enumerate(self.sizes.tolist())}
        factors = [
            Factor(f"{number}.{row}", map(str, scope), offset + places)
            for number, (group, shape) in enumerate(zip(self.groups, self.shapes, strict=True))
            for places in [2 + np.arange(math.prod(shape)).reshape(shape)]
            for row, (scope, offset) in enumerate(
                zip(group.scopes.tolist(), group.offsets, strict=True)
            )
        ]
        return structure_of(FactorGraph(variables, factors), budget=self._budget)

    @cached_property
    def _schedule(self) -> Schedule:
        return two_pass(self._structure.forest)

    @cached_property
    def _entries(self) -> list[Ints]:
        """For each family, 1 + the place of each entry in the vector; 0 where the log is always 0."""
        return [family.weights.astype(np.intp) - 1 for family in self._structure.graph.families]


def strides_of(shape: tuple[int, ...]) -> Ints:
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.intp)
