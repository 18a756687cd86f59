"""Inference for a field without cycles, such as a corpus of chains, a whole family at a time.

Unary factors are folded into their variables' own tables, so they send and hear no messages.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bpviz.algebra.logs import Floats, probabilities
from bpviz.algebra.rescaled import RESCALED, totals_of
from bpviz.algebra.semirings import LOG_MAX, LOG_SUM
from bpviz.inference import rule
from bpviz.inference.bare import BareGraph, Peeling
from bpviz.inference.batches import as_slice, pieces_of
from bpviz.inference.clusters import Ints
from bpviz.inference.propagation import Propagation
from bpviz.learning.groups import Group, places_of

# Products whose logs stay within this of 0 are ordinary floats, with all their digits.
_SAFE_LOG = 600.0


class OnForest:
    def __init__(
        self, graph: BareGraph, peeling: Peeling, groups: Sequence[Group], length: int
    ) -> None:
        self._graph, self._peeling, self._length = graph, peeling, length
        self._blank = Propagation(
            graph, peeling.two_pass(graph), LOG_SUM, False, [f.weights for f in graph.families]
        )
        self._variables = graph.families[: graph.variable_families]
        self._unary = _Unary(graph, [group for group in groups if group.scopes.shape[1] == 1])
        joint = [group for group in groups if group.scopes.shape[1] > 1]
        self._scopes, self._entries = dict[int, Ints](), dict[int, Ints]()
        for number, (scopes, offsets) in enumerate(joint, start=graph.variable_families):
            distinct = offsets if np.ptp(offsets) else offsets[:1]
            self._scopes[number] = scopes
            self._entries[number] = places_of(distinct, graph.families[number].shape)

    def expected(self, logs: Floats) -> tuple[float, Floats]:
        tables = self._tables(logs)
        in_floats = self._widest_log(tables) < _SAFE_LOG
        log_z, shares = self._in_floats(tables) if in_floats else self._in_logs(tables)
        counts = self._unary.counts(shares[: len(self._variables)], self._length)
        for number, entries in self._entries.items():
            np.add.at(counts, entries.ravel(), shares[number].ravel())
        return log_z, counts

    def marginals(self, logs: Floats) -> list[Floats]:
        run = self._blank.again(LOG_SUM, self._tables(logs))
        shares = [probabilities(run.final_beliefs(n)) for n in range(len(self._variables))]
        return [shares[self._graph.family[v]][self._graph.row[v]] for v in range(len(self._sizes))]

    def best(self, logs: Floats) -> Ints:
        """From the roots out, each factor takes its best states given those already chosen."""
        graph, roots = self._graph, self._peeling.roots
        run, states = self._blank.again(LOG_MAX, self._tables(logs)), np.full(len(self._sizes), -1)
        for number in range(len(self._variables)):
            own = roots[graph.family[roots] == number]
            states[own] = self._beliefs(run, number, graph.row[own]).argmax(axis=1)
        for clusters in (roots, *(graph.sender[edges] for edges in self._peeling.layers[::-1])):
            for number, scopes in self._scopes.items():
                rows = graph.row[clusters[graph.family[clusters] == number]]
                for piece in pieces_of(len(rows), graph.families[number].shape):
                    scope = scopes[rows[piece]]
                    states[scope] = _best_given(
                        self._beliefs(run, number, rows[piece]), states[scope]
                    )
        return states

    @property
    def _sizes(self) -> Ints:
        return self._graph.sizes

    def _tables(self, logs: Floats) -> list[Floats]:
        """A stack for each family; a stack of one where its factors share a table."""
        return [*self._unary.tables(logs), *(logs[entries] for entries in self._entries.values())]

    def _widest_log(self, tables: list[Floats]) -> float:
        """A bound on |log| of any product that a run in `RESCALED` forms."""
        peaks = [float(np.maximum(table.max(), -table.min())) for table in tables]
        if not math.isfinite(sum(peaks)):
            return math.inf
        unary, joint = max(peaks[: len(self._variables)]), max([0, *peaks[len(self._variables) :]])
        # A factor's message sums to 1, and its entries differ by no more than its table's do.
        message = 2 * joint + math.log(self._sizes.max())
        arity = max((scopes.shape[1] for scopes in self._scopes.values()), default=1)
        return joint + arity * (unary + int(self._graph.degree.max()) * message)

    def _in_floats(self, tables: list[Floats]) -> tuple[float, list[Floats]]:
        """log Z, and the marginals of each family, summed where it shares a table.

        On a forest, Z = ∏_factors Z_f / ∏_variables Z_v^(degree − 1), where each Z_c is the sum of
        a belief, however the factors' messages are scaled.
        """
        run, log_z = self._blank.again(RESCALED, [*map(np.exp, tables)]), 0.0
        # Each table is read once more and then gives way to its marginal, which saves memory.
        shares = [np.zeros_like(stack) if len(stack) == 1 else stack for stack in run.potentials]
        for number, family in enumerate(self._graph.families):
            totals = np.empty(len(family.clusters))
            for rows in pieces_of(len(totals), family.shape):
                if len(tables[number]) == 1 and len(family.shape) == 2:
                    # The sum of these beliefs is a matrix product, so none of them is formed.
                    left, right = map(RESCALED.combine_all, run.heard(number, rows))
                    table = run.potentials[number][0]
                    totals[rows] = totals_of(left @ table * right)
                    shares[number] += table * ((left.T * (1 / totals[rows])) @ right)
                else:
                    beliefs = self._beliefs(run, number, rows)
                    totals[rows] = totals_of(beliefs)
                    _add(shares[number], rows, (beliefs.T * (1 / totals[rows])).T)
            powers = 1 if number in self._entries else 1 - self._graph.degree[family.clusters]
            log_z += float(np.sum(powers * np.log(totals)))
        return log_z, shares

    def _in_logs(self, tables: list[Floats]) -> tuple[float, list[Floats]]:
        """The same for any weights at all, zeros included."""
        graph, roots = self._graph, self._peeling.roots
        run, log_z, shares = self._blank.again(LOG_SUM, tables), 0.0, []
        for number, family in enumerate(graph.families):
            shares.append(np.zeros(tables[number].shape))
            is_root = np.isin(family.clusters, roots)
            for rows in pieces_of(len(family.clusters), family.shape):
                beliefs = self._beliefs(run, number, rows)
                _add(shares[number], rows, probabilities(beliefs))
                log_z += math.fsum(LOG_SUM.project(beliefs[is_root[rows]], (), len(family.shape)))
        return log_z, shares

    def _beliefs(self, run: Propagation, number: int, rows: Ints | slice) -> Floats:
        family, tables = self._graph.families[number], run.potentials[number]
        potential, heard = tables if len(tables) == 1 else tables[rows], run.heard(number, rows)
        return rule.belief(run.semiring, potential, len(family.shape), family.ports, heard)


class _Unary:
    """Between the vector's unary tables and the variables' own, laid end to end by family."""

    def __init__(self, graph: BareGraph, groups: Sequence[Group]) -> None:
        families = graph.families[: graph.variable_families]
        self._shapes = [family.weights.shape for family in families]
        self._bounds = np.cumsum([0, *map(math.prod, self._shapes)])
        variables = slice(len(graph.sizes))
        starts = self._bounds[graph.family[variables]] + graph.row[variables] * graph.sizes
        entries, states = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for scopes, offsets in groups:
            shape = (int(graph.sizes[scopes[0, 0]]),)
            entries.append(places_of(offsets, shape).ravel())
            states.append(places_of(starts[scopes[:, 0]], shape).ravel())
        self._entries = as_slice(np.concatenate(entries))
        self._states = as_slice(np.concatenate(states))

    def tables(self, logs: Floats) -> list[Floats]:
        flat = _summed(self._states, logs[self._entries], self._bounds[-1])
        spans = zip(pairwise(self._bounds), self._shapes, strict=True)
        return [flat[start:stop].reshape(shape) for (start, stop), shape in spans]

    def counts(self, shares: list[Floats], length: int) -> Floats:
        flat = shares[0].ravel() if len(shares) == 1 else np.concatenate(shares, axis=None)
        return _summed(self._entries, flat[self._states], length)


def _summed(places: Ints | slice, values: Floats, length: int) -> Floats:
    if isinstance(places, slice) and len(values) == length:
        return values
    sums = np.zeros(length)
    if isinstance(places, slice):
        sums[places] = values
    else:
        np.add.at(sums, places, values)
    return sums


def _add(stack: Floats, rows: slice, shares: Floats) -> None:
    if len(stack) == 1:
        stack += shares.sum(axis=0)
    else:
        stack[rows] = shares


def _best_given(beliefs: Floats, given: Ints) -> Ints:
    """The best states in each table, among those that agree with its row of `given`; −1 is free."""
    shape = beliefs.shape[1:]
    for axis, (size, states) in enumerate(zip(shape, given.T[:, :, None], strict=True)):
        barred = np.where((states < 0) | (states == np.arange(size)), 0.0, -np.inf)
        beliefs += LOG_MAX.spread(barred, (axis,), len(shape))
    return np.column_stack(np.unravel_index(beliefs.reshape(len(given), -1).argmax(axis=1), shape))
