"""Run a schedule: apply the rule to each round's like messages at once, and keep every one."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from bpviz.algebra.semirings import Semiring, Table
from bpviz.inference import rule
from bpviz.inference.clusters import NO_EDGE, ClusterGraph, Family, Ints, groups_of, ranks_within
from bpviz.inference.schedules import Schedule

UNSENT = -1
"""In place of a message's number: nothing was sent, so the message is still all ones."""


class _Batch(NamedTuple):
    """Messages of one round that leave one family by one port."""

    family: int
    port: int
    senders: Ints
    """Rows of the family."""
    wanted: tuple[Ints, Ints]
    """Which sender, and which of its edges, each message is."""
    slots: Ints


class Propagation:
    """The messages of one run, each stored once, and the beliefs that follow from them.

    Messages of one shape share an array, in which slot 0 holds the ones that every edge starts
    with. Any past state is a look-up, so going back costs what going forward costs.
    """

    def __init__(self, graph: ClusterGraph, schedule: Schedule, semiring: Semiring) -> None:
        self.graph, self.schedule, self.semiring = graph, schedule, semiring
        self.potentials = [semiring.lift(family.weights) for family in graph.families]
        self._allocate()
        self._open_inboxes()
        for batches, pigeonholes, slots in self._rounds():
            for batch in batches:
                self._send(batch)
            self._delivered[pigeonholes] = slots

    def _send(self, batch: _Batch) -> None:
        family, stores = self.graph.families[batch.family], self._stores[batch.family]
        heard = [
            store.take(inbox.take(batch.senders, 0), 0)
            for store, inbox in zip(stores, self._inboxes[batch.family], strict=True)
        ]
        potential = self.potentials[batch.family].take(batch.senders, 0)
        rank = len(family.shape)
        sent = rule.messages(self.semiring, potential, rank, family.ports, heard, batch.port)
        stores[batch.port][batch.slots] = sent[batch.wanted]

    def message(self, edge: int, number: int | Ints) -> Table:
        """Message `number`, which may be UNSENT, or a stack of messages shaped as on `edge`."""
        stores = self._stores[self.graph.family[self.graph.sender[edge]]]
        values: Table = stores[self.graph.port[edge]][self._slot[number]]
        return values.copy()

    def newest(self, edges: Ints, step: int | Ints) -> Ints:
        """The number of the last message on each edge once `step` steps are taken, or UNSENT."""
        keys, numbers = self._by_edge
        found = numbers[keys.searchsorted(self._key(edges, np.minimum(step, self.steps)), "right")]
        return np.where(self._edge[found] == edges, found, UNSENT)

    def potential(self, cluster: int) -> Table:
        table: Table = self.potentials[self.graph.family[cluster]][self.graph.row[cluster], ...]
        return table

    def beliefs_at(self, clusters: Ints, steps: Ints) -> list[Table]:
        """The belief of each cluster once its number of steps are taken."""
        beliefs: dict[int, Table] = {}
        families = groups_of(self.graph.family[clusters], len(self.graph.families))
        for number, places in enumerate(families):
            if len(places):
                rows, when = self.graph.row[clusters[places]], steps[places, None]
                inboxes = self.graph.families[number].inboxes
                slots = [self._slot[self.newest(inbox[rows], when)] for inbox in inboxes]
                stack = self._beliefs(number, self.potentials[number][rows], slots)
                beliefs.update(zip(places.tolist(), stack, strict=True))
        return [np.asarray(beliefs[place]) for place in range(len(clusters))]

    def belief(self, cluster: int, step: int | None = None) -> Table:
        if step is not None:
            return self.beliefs_at(np.array([cluster]), np.array([step]))[0]
        return self.final_beliefs(int(self.graph.family[cluster]))[self.graph.row[cluster], ...]

    def final_beliefs(self, family: int) -> Table:
        if family not in self._final:
            slots = self._inboxes[family]
            self._final[family] = self._beliefs(family, self.potentials[family], slots)
        return self._final[family]

    def total(self, cluster: int) -> Table:
        """A cluster's final belief summed over all its states: on a tree, Z."""
        rank = len(self.graph.scopes[cluster])
        return self.semiring.project(self.belief(cluster)[None], (), rank)[0, ...]

    @cached_property
    def steps(self) -> int:
        return int(self.schedule.step.max(initial=0))

    def _beliefs(self, number: int, potential: Table, slots: list[Ints]) -> Table:
        family: Family = self.graph.families[number]
        heard = [store[at] for store, at in zip(self._stores[number], slots, strict=True)]
        return rule.belief(self.semiring, potential, len(family.shape), family.ports, heard)

    def _allocate(self) -> None:
        families = self.graph.families
        shapes = list(dict.fromkeys(shape for f in families for shape in f.port_shapes))
        shape_of_edge = np.empty(len(self.graph.sender) + 1, np.intp)
        for family in families:
            for shape, inbox in zip(family.port_shapes, family.inboxes, strict=True):
                shape_of_edge[inbox] = shapes.index(shape)
        kinds = shape_of_edge[self.schedule.edge]
        counts = np.bincount(kinds, minlength=len(shapes)).tolist()
        store = {s: self.semiring.ones((n + 1, *s)) for s, n in zip(shapes, counts, strict=True)}
        self._stores = [[store[shape] for shape in family.port_shapes] for family in families]
        self._slot = np.append(ranks_within(kinds) + 1, 0)
        self._final: dict[int, Table] = {}

    def _open_inboxes(self) -> None:
        """Lay every inbox end to end in `_delivered`, which holds each edge's newest slot."""
        inboxes = [inbox for family in self.graph.families for inbox in family.inboxes]
        edges = np.concatenate([[NO_EDGE], *(inbox.ravel() for inbox in inboxes)])
        self._pigeonhole = np.empty(len(self.graph.sender) + 1, np.intp)
        self._pigeonhole[edges] = np.arange(len(edges))
        self._delivered = np.zeros(len(edges), np.intp)
        spans = pairwise(accumulate((inbox.size for inbox in inboxes), initial=1))
        self._inboxes = [
            [self._delivered[slice(*next(spans))].reshape(inbox.shape) for inbox in family.inboxes]
            for family in self.graph.families
        ]

    def _rounds(self) -> Iterator[tuple[list[_Batch], Ints, Ints]]:
        """Each round's batches, and the pigeonholes and slots that they fill."""
        graph, schedule = self.graph, self.schedule
        sender = graph.sender[schedule.edge]
        keys = np.array([sender, graph.port[schedule.edge], graph.family[sender], schedule.round])
        order = np.lexsort(keys)
        keys, edges, slots = keys[:, order], schedule.edge[order], self._slot[order]
        changed = np.diff(keys, prepend=-1) != 0
        opens_batch, opens_sender = changed[1:].any(axis=0), changed.any(axis=0)
        starts = np.flatnonzero(opens_batch)
        sender_number = opens_sender.cumsum() - 1
        rows = graph.row[keys[0, opens_sender]]
        which = sender_number - sender_number[starts][opens_batch.cumsum() - 1]
        columns, pigeonholes = graph.column[edges], self._pigeonhole[edges]
        spans = pairwise([*starts.tolist(), len(edges)])
        row_spans = pairwise([*sender_number[starts].tolist(), len(rows)])
        closes_round = np.append(changed[3, starts[1:]], True).tolist()
        batches: list[_Batch] = []
        opened = 0
        for (start, stop), (first, last), port, family, closes in zip(
            spans, row_spans, *keys[1:3, starts].tolist(), closes_round, strict=False
        ):
            wanted = which[start:stop], columns[start:stop]
            batches.append(_Batch(family, port, rows[first:last], wanted, slots[start:stop]))
            if closes:
                yield batches, pigeonholes[opened:stop], slots[opened:stop]
                batches, opened = [], stop

    def _key(self, edges: Ints, step: int | Ints) -> Ints:
        return edges * (self.steps + 1) + step

    @cached_property
    def _by_edge(self) -> tuple[Ints, Ints]:
        keys = self._key(self.schedule.edge, self.schedule.step)
        order = keys.argsort()
        return keys[order], np.append(UNSENT, order)

    @cached_property
    def _edge(self) -> Ints:
        """Each message's edge, then UNSENT's, which is no edge at all."""
        return np.append(self.schedule.edge, len(self.graph.sender))
