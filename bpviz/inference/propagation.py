"""Run a schedule: apply the rule to each round's like messages at once, and keep every one."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from bpviz import progress
from bpviz.algebra.semirings import Semiring, Table
from bpviz.caching import cached_property
from bpviz.inference import rule
from bpviz.inference.batches import Batch, Planned, planned, rounds_of
from bpviz.inference.clusters import ClusterGraph, Family, Ints, groups_of, ranks_within
from bpviz.inference.schedules import Schedule
from bpviz.inference.spine import sent_along, spine_of

_HIGH_DEGREE = 12

UNSENT = -1
"""In place of a message's number: nothing was sent, so the message is still all ones."""


class Propagation:
    """The messages of one run, each stored once, and the beliefs that follow from them.

    Messages of one shape share an array, in which slot 0 holds the ones that every edge starts
    with. Any past state is a look-up, so going back costs what going forward costs.
    """

    def __init__(
        self,
        graph: ClusterGraph,
        schedule: Schedule,
        semiring: Semiring,
        send: bool = True,
        potentials: list[Table] | None = None,
    ) -> None:
        """Without `send`, every message stays all ones, for the caller to fill in.

        `potentials` has a stack of tables for each family, to use in place of the graph's own.
        """
        self.graph, self.schedule, self.semiring = graph, schedule, semiring
        self.potentials = potentials or [self._lifted(family) for family in graph.families]
        self._allocate()
        # Each pigeonhole holds the slot of the newest message on its edge.
        self._delivered = graph.by_pigeonhole(0, 0)
        self._inboxes = graph.as_inboxes(self._delivered)
        if not send:
            np.maximum.at(self._delivered, graph.pigeonhole[schedule.edge], self._slot[:-1])
            return
        spine = None
        if schedule.name == "two-pass" and semiring.chained_states:
            spine = spine_of(graph, self._per_edge(schedule.round), semiring.chained_states)
        if spine:
            rounds = spine.rounds[schedule.edge]
            self._send(rounds, rounds < 0)
            edges, shape, messages = sent_along(graph, semiring, spine.onward, self._beliefs_now)
            slots = self._per_edge(self._slot[:-1])[edges]
            self.stores[shape][slots], self._delivered[graph.pigeonhole[edges]] = messages, slots
            self._send(rounds, rounds > 0)
        else:
            self._send(schedule.round, slice(None))

    def again(self, semiring: Semiring, potentials: list[Table]) -> "Propagation":
        """Another run of a schedule that sends once on each edge, with its batches planned once.

        Clusters with several ports may share a table, given as a stack of one.
        """
        plan, run = self._plan, copy(self)
        run.semiring, run.potentials = semiring, potentials
        run._make_stores()
        for batch in progress.each("Passing messages", plan):
            family, stores = self.graph.families[batch.family], run._stores[batch.family]
            heard = [store.take(at, 0) for store, at in zip(stores, batch.reads, strict=True)]
            tables = potentials[batch.family]
            potential = tables if len(tables) == 1 else tables.take(batch.senders, 0)
            rank = len(family.shape)
            sent = rule.messages(semiring, potential, rank, family.ports, heard, batch.port)
            stores[batch.port][batch.slots] = sent[batch.wanted]
        return run

    def rounds(self) -> Iterator[tuple[list[Batch], Ints, Ints]]:
        return rounds_of(self.graph, self.schedule.edge, self.schedule.round, self._slot)

    def compute(self, batch: Batch) -> Table:
        """A batch's messages, from those delivered so far."""
        family, stores = self.graph.families[batch.family], self._stores[batch.family]
        heard = [
            store.take(inbox.take(batch.senders, 0), 0)
            for store, inbox in zip(stores, self._inboxes[batch.family], strict=True)
        ]
        potential = self.potentials[batch.family].take(batch.senders, 0)
        rank = len(family.shape)
        sent = rule.messages(self.semiring, potential, rank, family.ports, heard, batch.port)
        wanted: Table = sent[batch.wanted]
        return wanted

    def store_of(self, batch: Batch) -> Table:
        return self._stores[batch.family][batch.port]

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
        found, degree = (
            dict[int, Table](),
            np.bincount(self.graph.sender, minlength=len(self.graph)),
        )
        few = np.flatnonzero(degree[clusters] <= _HIGH_DEGREE)
        stacks = self.history(clusters[few], steps[few, None])
        found.update(
            (place, stack[0, ...]) for place, stack in zip(few.tolist(), stacks, strict=True)
        )
        for cluster in np.unique(clusters[degree[clusters] > _HIGH_DEGREE]).tolist():
            places = np.flatnonzero(clusters == cluster)
            beliefs = self._prefix_products(cluster, steps[places].tolist())
            found.update(zip(places.tolist(), beliefs, strict=True))
        return [found[place] for place in range(len(clusters))]

    def _prefix_products(self, cluster: int, steps: list[int]) -> list[Table]:
        """A cluster's beliefs at some steps. A message that is final is multiplied in only once."""
        graph, semiring, edges = self.graph, self.semiring, self.schedule.edge
        numbers = np.flatnonzero(graph.recipient[edges] == cluster)
        numbers = numbers[self.schedule.step[numbers].argsort(kind="stable")]
        final = set(self.newest(edges[numbers], self.steps).tolist())
        waiting, rank = numbers.tolist()[::-1], len(graph.scopes[cluster])
        product, provisional, found = self.potential(cluster)[None], dict[int, Table](), {}
        for step in sorted(set(steps)):
            while waiting and self.schedule.step[waiting[-1]] <= step:
                edge = int(edges[number := waiting.pop()])
                message = self.message(edge, number)[None]
                provisional[edge] = semiring.spread(message, graph.axes(edge ^ 1), rank)
                if number in final:
                    product = semiring.combine(product, provisional.pop(edge))
            found[step] = semiring.product([product, *provisional.values()])[0, ...]
        return [found[step] for step in steps]

    def history(self, clusters: Ints, steps: Ints) -> list[Table]:
        """For each cluster, a stack of its beliefs at its row of `steps`, or at one shared row."""
        steps = np.broadcast_to(steps, (len(clusters), steps.shape[-1]))
        stacks: dict[int, Table] = {}
        families = groups_of(self.graph.family[clusters], len(self.graph.families))
        for number, places in enumerate(families):
            if len(places):
                rows = self.graph.row[clusters[places]].repeat(steps.shape[1])
                when, inboxes = steps[places].reshape(-1, 1), self.graph.families[number].inboxes
                slots = [self._slot[self.newest(inbox[rows], when)] for inbox in inboxes]
                beliefs = self._beliefs(number, self.potentials[number][rows], slots)
                by_cluster = beliefs.reshape(len(places), -1, *beliefs.shape[1:])
                stacks.update(zip(places.tolist(), by_cluster, strict=True))
        return [stacks[place] for place in range(len(clusters))]

    def belief(self, cluster: int, step: int | None = None) -> Table:
        if step is not None:
            return self.beliefs_at(np.array([cluster]), np.array([step]))[0]
        return self.final_beliefs(int(self.graph.family[cluster]))[self.graph.row[cluster], ...]

    def final_beliefs(self, family: int) -> Table:
        if family not in self._final:
            slots = self._inboxes[family]
            self._final[family] = self._beliefs(family, self.potentials[family], slots)
        return self._final[family]

    def heard(self, family: int, rows: Ints | slice) -> list[Table]:
        """The last messages to some rows of a family, port by port."""
        ports = zip(self._stores[family], self._inboxes[family], strict=True)
        return [store.take(inbox[rows], 0) for store, inbox in ports]

    def total(self, cluster: int) -> Table:
        """A cluster's final belief summed over all its states: on a tree, Z."""
        rank = len(self.graph.scopes[cluster])
        return self.semiring.project(self.belief(cluster)[None], (), rank)[0, ...]

    @cached_property
    def steps(self) -> int:
        return int(self.schedule.step.max(initial=0))

    def _send(self, rounds: Ints, which: slice | np.ndarray) -> None:
        messages = self.schedule.edge[which], rounds[which], self._slot[:-1][which]
        sent = 0
        for batches, edges, slots in rounds_of(self.graph, *messages):
            for batch in batches:
                progress.report("Passing messages", sent / len(messages[0]))
                self.store_of(batch)[batch.slots] = self.compute(batch)
                sent += len(batch.slots)
            self._delivered[self.graph.pigeonhole[edges]] = slots

    def _beliefs_now(self, family: int, rows: Ints) -> Table:
        slots = [inbox[rows] for inbox in self._inboxes[family]]
        return self._beliefs(family, self.potentials[family][rows], slots)

    def _per_edge(self, per_message: Ints) -> Ints:
        by_edge = np.empty_like(per_message)
        by_edge[self.schedule.edge] = per_message
        return by_edge

    def _beliefs(self, number: int, potential: Table, slots: list[Ints]) -> Table:
        family: Family = self.graph.families[number]
        heard = [store[at] for store, at in zip(self._stores[number], slots, strict=True)]
        return rule.belief(self.semiring, potential, len(family.shape), family.ports, heard)

    def _lifted(self, family: Family) -> Table:
        table = self.semiring.lift(family.weights)
        if self.semiring.lifts_identities:
            return table
        plain = ~self.graph.weighted[family.clusters].reshape(-1, *[1] * len(family.shape))
        identities = self.semiring.ones((2,))
        identities[:1].fill(self.semiring.zero)
        return np.where(plain, identities[(family.weights > 0).astype(int)], table)

    def _allocate(self) -> None:
        families = self.graph.families
        distinct = dict.fromkeys(shape for family in families for shape in family.port_shapes)
        shapes = {shape: number for number, shape in enumerate(distinct)}
        shape_of_inbox = [shapes[shape] for family in families for shape in family.port_shapes]
        kinds = np.array(shape_of_inbox, np.intp)[self.graph.inbox[self.schedule.edge]]
        counts = np.bincount(kinds, minlength=len(shapes)).tolist()
        self._counts = dict(zip(shapes, counts, strict=True))
        self._slot = np.append(ranks_within(kinds) + 1, 0)
        self._make_stores()

    def _make_stores(self) -> None:
        self.stores = {s: self.semiring.ones((n + 1, *s)) for s, n in self._counts.items()}
        self._stores = [[self.stores[s] for s in f.port_shapes] for f in self.graph.families]
        self._final: dict[int, Table] = {}

    @cached_property
    def _plan(self) -> list[Planned]:
        families = self.graph.families
        return [
            piece
            for batches, _, _ in self.rounds()
            for batch in batches
            for piece in planned(batch, families[batch.family], self._inboxes[batch.family])
        ]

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
