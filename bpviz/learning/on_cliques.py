"""Inference for a field with cycles, on its junction tree."""

import math
from collections.abc import Sequence

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats, probabilities
from bpviz.algebra.semirings import LOG_MAX, LOG_SUM, Semiring
from bpviz.inference.clusters import Ints
from bpviz.inference.decoding import backtrack
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import two_pass
from bpviz.inference.structure import structure_of
from bpviz.learning.groups import Group, places_of
from bpviz.model.graph import Factor, FactorGraph


class OnCliques:
    def __init__(
        self, sizes: Ints, groups: Sequence[Group], length: int, budget: limits.Budget
    ) -> None:
        self._variables, self._length = len(sizes), length
        structure = structure_of(_of_places(sizes, groups), budget=budget)
        self._forest = structure.forest
        self._blank = Propagation(structure.graph, two_pass(self._forest), LOG_SUM, send=False)
        self._entries = [family.weights.astype(np.intp) - 1 for family in structure.graph.families]
        """For each family, 1 + each entry's place in the vector; 0 where the log is always 0."""

    def expected(self, logs: Floats) -> tuple[float, Floats]:
        run = self._run(logs, LOG_SUM)
        counts = np.zeros(self._length + 1)
        for number, entries in enumerate(self._entries):
            if entries.any():
                shares = probabilities(run.final_beliefs(number))
                counts += np.bincount(entries.ravel(), shares.ravel(), len(counts))
        return math.fsum(float(run.total(root)) for root in self._forest.roots), counts[1:]

    def marginals(self, logs: Floats) -> list[Floats]:
        run = self._run(logs, LOG_SUM)
        return [probabilities(run.belief(v)[None])[0] for v in range(self._variables)]

    def best(self, logs: Floats) -> Ints:
        states = np.zeros(self._variables, np.intp)
        for pick in backtrack(self._run(logs, LOG_MAX), self._forest):
            states[[int(name) for name in pick.chosen]] = list(pick.chosen.values())
        return states

    def _run(self, logs: Floats, semiring: Semiring) -> Propagation:
        padded = np.append(0.0, logs)
        return self._blank.again(semiring, [padded[entries] for entries in self._entries])


def _of_places(sizes: Ints, groups: Sequence[Group]) -> FactorGraph:
    """Its tables hold 2 + each entry's place, so that wherever the engine moves or turns a table,
    its entries can still be found. Variables and cliques hold ones."""
    variables = {str(v): [*map(str, range(size))] for v, size in enumerate(sizes.tolist())}
    factors = []
    for number, (scopes, offsets) in enumerate(groups):
        tables = places_of(2 + offsets, tuple(sizes[scopes[0]].tolist()))
        for row, (scope, table) in enumerate(zip(scopes.tolist(), tables, strict=True)):
            factors.append(Factor(f"{number}.{row}", map(str, scope), table))
    return FactorGraph(variables, factors)
