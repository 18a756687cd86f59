"""A schedule cut into the pieces that one NumPy call each can send."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpviz.inference.clusters import ClusterGraph, Family, Ints

_MOST_ENTRIES = 2**21
_CACHED_ENTRIES = 2**14


class Batch(NamedTuple):
    """Messages of one round that leave one family by one port."""

    family: int
    port: int
    senders: Ints
    """Rows of the family."""
    wanted: tuple[Ints, Ints]
    """Which sender, and which of its edges, each message is."""
    slots: Ints
    """Where each message is to be stored."""


class Planned(NamedTuple):
    """A batch with its look-ups done, for a schedule that is run many times."""

    family: int
    port: int
    senders: Ints
    reads: list[Ints]
    """For each port, the slots of the messages that the senders have heard there."""
    wanted: tuple[Ints, Ints] | tuple[slice, int]
    slots: Ints | slice


def planned(batch: Batch, family: Family, inboxes: list[Ints]) -> Iterator[Planned]:
    """The batch in pieces of bounded size. `inboxes` has the slots that the family reads."""
    which, columns = batch.wanted
    for rows in pieces_of(len(batch.senders), family.shape):
        senders, own = batch.senders[rows], slice(*which.searchsorted([rows.start, rows.stop]))
        reads, slots = [inbox[senders] for inbox in inboxes], as_slice(batch.slots[own])
        if inboxes[batch.port].shape[1] > 1:
            wanted = which[own] - rows.start, columns[own]
            yield Planned(batch.family, batch.port, senders, reads, wanted, slots)
        else:
            # The rule leaves out the recipient's own message, so none need be fetched.
            reads[batch.port] = reads[batch.port][:0]
            yield Planned(batch.family, batch.port, senders, reads, (slice(None), 0), slots)


def pieces_of(count: int, shape: tuple[int, ...]) -> list[slice]:
    """Stretches of a stack of tables, whose products fit in memory and messages in the cache."""
    most = max(1, min(_MOST_ENTRIES // math.prod(shape), _CACHED_ENTRIES // max(shape, default=1)))
    return [slice(start, start + most) for start in range(0, count, most)]


def as_slice(places: Ints) -> Ints | slice:
    """Places that follow each other are read and written faster as a slice."""
    if len(places) and (places[1:] - places[:-1] == 1).all():
        return slice(int(places[0]), int(places[-1]) + 1)
    return places


def rounds_of(
    graph: ClusterGraph, edge: Ints, round_of: Ints, slot: Ints
) -> Iterator[tuple[list[Batch], Ints, Ints]]:
    """Each round's batches, and the edges and slots that they fill. The arrays are by message."""
    sender = graph.sender[edge]
    keys = np.array([sender, graph.port[edge], graph.family[sender], round_of])
    order = np.lexsort(keys)
    keys, edges, slots = keys[:, order], edge[order], slot[order]
    changed = np.diff(keys, prepend=-1) != 0
    opens_batch, opens_sender = changed[1:].any(axis=0), changed.any(axis=0)
    starts = np.flatnonzero(opens_batch)
    sender_number = opens_sender.cumsum() - 1
    rows, columns = graph.row[keys[0, opens_sender]], graph.column[edges]
    which = sender_number - sender_number[starts][opens_batch.cumsum() - 1]
    spans = pairwise([*starts.tolist(), len(edges)])
    row_spans = pairwise([*sender_number[starts].tolist(), len(rows)])
    closes_round = np.append(changed[3, starts[1:]], True).tolist()
    batches: list[Batch] = []
    opened = 0
    for (start, stop), (first, last), port, family, closes in zip(
        spans, row_spans, *keys[1:3, starts].tolist(), closes_round, strict=False
    ):
        wanted = which[start:stop], columns[start:stop]
        batches.append(Batch(family, port, rows[first:last], wanted, slots[start:stop]))
        if closes:
            yield batches, edges[opened:stop], slots[opened:stop]
            batches, opened = [], stop
