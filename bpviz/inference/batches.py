"""A schedule cut into the pieces that one NumPy call each can send."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpviz.inference.clusters import ClusterGraph, Ints
from bpviz.inference.schedules import Schedule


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


def rounds_of(
    graph: ClusterGraph, schedule: Schedule, slot: Ints
) -> Iterator[tuple[list[Batch], Ints, Ints]]:
    """Each round's batches, and the edges and slots that they fill. `slot` has each message's."""
    sender = graph.sender[schedule.edge]
    keys = np.array([sender, graph.port[schedule.edge], graph.family[sender], schedule.round])
    order = np.lexsort(keys)
    keys, edges, slots = keys[:, order], schedule.edge[order], slot[order]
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
