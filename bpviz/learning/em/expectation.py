"""The E-step: the probability of each row of data, and the expected count of each table entry.

Rows go through the engine in batches. Within a batch, the row is one more variable that every
cluster has, so a single run of the two passes gives the posteriors of all its rows.
"""

import math
from collections.abc import Iterator

import numpy as np

from bpviz import limits, progress
from bpviz.algebra.logs import Floats, Ints, log_of
from bpviz.algebra.semirings import LOG_SUM
from bpviz.caching import cached_property
from bpviz.inference.clusters import ClusterGraph
from bpviz.inference.forest import Forest
from bpviz.inference.passes import InFloats, TwoPasses
from bpviz.inference.structure import structure_of
from bpviz.learning.em.data import MISSING, Data
from bpviz.learning.em.tables import Tables
from bpviz.model.graph import Factor, FactorGraph

_ROW = ""
"""The variable that says which row. No user's variable can have this name."""
_ENTRIES_PER_CLUSTER = 4_000
"""A batch with more than this is split, as its arithmetic outweighs the cost of another run."""
_SAFE_PROBABILITY = math.exp(-500)
"""A row that is at least this likely lost nothing that matters to underflow in plain floats."""

_Inferred = tuple[list[Floats], Iterator[Floats]]
"""For all the rows: the log-probability of each piece of the tree, and each factor's posterior."""


class Expectation:
    """The E-step for some distinct rows, planned once and run in every round."""

    def __init__(self, tables: Tables, data: Data, budget: limits.Budget = limits.FULL) -> None:
        self._tables, self._data = tables, data
        self._batches = [*self._split(np.arange(len(data.rows)), budget)]

    def __call__(self, theta: Floats) -> tuple[Floats, Floats]:
        """Under the tables θ: the log-probability of what each row has, and the expected counts."""
        logs, counts = np.empty(len(self._data.rows)), np.zeros(len(theta))
        for rows, batch in progress.each("Finding the expected counts", self._batches):
            with progress.subtask():
                logs[rows] = batch.add_counts(theta, self._data.weights[rows], counts)
        return logs, counts

    def _split(self, rows: Ints, budget: limits.Budget) -> Iterator[tuple[Ints, "_Batch"]]:
        """Batches of rows. A variable that all of a batch's rows have drops out of its cliques."""
        progress.report("Sorting the rows", 0)
        values = self._data.rows[rows]
        batch, seen = _Batch(self._tables, values, budget), values != MISSING
        if len(rows) == 1 or batch.is_small:
            yield rows, batch
            return
        # Part the rows on the variable whose being seen saves the most work.
        saving = batch.saving_if_seen() * seen.sum(axis=0)
        first = seen[:, saving.argmax()] if saving.any() else np.arange(len(rows)) < len(rows) // 2
        yield from self._split(rows[first], budget)
        yield from self._split(rows[~first], budget)


class _Batch:
    """Some rows, and the engine's tree for the variables that any of them lacks."""

    def __init__(self, tables: Tables, rows: Ints, budget: limits.Budget) -> None:
        self._columns = columns = dict(zip(tables.model.variables, rows.T, strict=True))
        lacking = {v: s for v, s in tables.model.variables.items() if columns[v].min() == MISSING}
        given = {name: column for name, column in columns.items() if name not in lacking}
        self._seen: list[Ints] = []
        """For each factor whose variables were all seen, the entry of θ that each row uses."""
        self._starts: list[Ints] = []
        """For each other factor, the entry that each row uses if those it lacks are at state 0."""
        factors = []
        for factor in tables.model.factors:
            starts = np.broadcast_to(tables.entries(factor, given), len(rows))
            if scope := [name for name in factor.scope if name in lacking]:
                # The engine may turn a table, so it is given one that says where each entry is.
                at = tuple([slice(None) if name in lacking else 0 for name in factor.scope])
                offsets = tables.places[factor.name][at]
                factors.append(Factor(factor.name, scope, offsets - offsets.min()))
                self._starts.append(starts)
            else:
                self._seen.append(starts)
        self._forest = structure_of(FactorGraph(lacking, factors), budget=budget).forest
        self._rows, self._factors = len(rows), range(len(lacking), len(lacking) + len(factors))

    @property
    def is_small(self) -> bool:
        """Whether splitting it would save nothing."""
        shapes = self._forest.graph.shapes
        return self._rows * sum(map(math.prod, shapes)) <= _ENTRIES_PER_CLUSTER * len(shapes)

    def saving_if_seen(self) -> Floats:
        """For each variable, how many fewer entries the tree would have if it were seen."""
        graph, saving = self._forest.graph, dict.fromkeys(self._columns, 0.0)
        for scope, shape in zip(graph.scopes, graph.shapes, strict=True):
            for name, states in zip(scope, shape, strict=True):
                saving[name] += math.prod(shape) * (1 - 1 / states)
        return np.array([*saving.values()])

    def add_counts(self, theta: Floats, weights: Floats, counts: Floats) -> Floats:
        """Add the rows' expected counts to `counts`, and return each row's log-probability."""
        logs, graph = np.zeros(self._rows), self._forest.graph
        for entries in self._seen:
            logs += log_of(theta[entries])
            np.add.at(counts, entries, weights)
        offsets = (graph.weights(cluster).astype(np.intp) for cluster in self._factors)
        places = [*map(np.add.outer, offsets, self._starts)]
        tables = [*self._for_all_rows.graph.tables]
        tables[self._factors.start : self._factors.stop] = [theta[entries] for entries in places]
        forest = self._for_all_rows.with_tables(tables)
        pieces, posteriors = self._in_floats(forest) or self._in_logs(forest)
        logs += sum(pieces)
        if np.isfinite(logs).all():
            for entries, posterior in zip(places, posteriors, strict=True):
                np.add.at(counts, entries.ravel(), (posterior * weights).ravel())
        return logs

    def _in_floats(self, forest: Forest) -> _Inferred | None:
        """None if some row is too unlikely for that."""
        run = InFloats(forest, LOG_SUM, None)
        totals = [
            belief.reshape(-1, self._rows).sum(axis=0) for belief in run.weights(forest.roots)
        ]
        if not all(total.min() > _SAFE_PROBABILITY for total in totals):
            return None
        beliefs = zip(self._factors, run.weights(self._factors), strict=True)
        return [*map(np.log, totals)], (b / totals[self._forest.piece[c]] for c, b in beliefs)

    def _in_logs(self, forest: Forest) -> _Inferred:
        run = TwoPasses(forest, LOG_SUM, None)
        pieces = [LOG_SUM.project(b, (b.ndim - 1,), b.ndim) for b in run.beliefs(forest.roots)]
        beliefs = zip(self._factors, run.beliefs(self._factors), strict=True)
        return pieces, (np.exp(belief - pieces[self._forest.piece[c]]) for c, belief in beliefs)

    @cached_property
    def _for_all_rows(self) -> Forest:
        """The tree with the row as every cluster's last axis, and no tables for its factors yet."""
        graph = self._forest.graph
        evidence = [
            (np.equal.outer(range(size), column) | (column == MISSING)).astype(float)
            for name, size in graph.sizes.items()
            for column in [self._columns[name]]
        ]
        edges = zip(graph.sender, graph.sender_axes, strict=True)
        wider = ClusterGraph(
            {**graph.sizes, _ROW: self._rows},
            [(*scope, _ROW) for scope in graph.scopes],
            [(*shape, self._rows) for shape in graph.shapes],
            [*evidence, *[None] * (len(graph) - len(evidence))],
            zip(graph.sender[::2], graph.recipient[::2], strict=True),
            [(*axes, len(graph.scopes[sender])) for sender, axes in edges],
        )
        return Forest(wider, self._forest.roots)
