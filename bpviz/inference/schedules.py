"""Which messages are sent, and when. A schedule knows the graph's shape but none of its numbers."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz import limits
from bpviz.inference.clusters import NO_EDGE, ClusterGraph, Ints
from bpviz.inference.forest import Forest

ExactSchedule = Literal["two-pass", "parallel"]


@dataclass(frozen=True, eq=False)
class Schedule:
    """Message i travels along `edge[i]`."""

    name: ExactSchedule | Literal["loopy"]
    edge: Ints
    step: Ints
    """When a viewer sees it sent, from 1. It reads the messages of earlier steps."""
    round: Ints
    """When it is computed, from 1. Messages of one round do not depend on each other."""


def two_pass(forest: Forest) -> Schedule:
    """Leaves to root, then root to leaves, one message per step."""
    inward = np.array(forest.up, np.intp)[forest.order]
    inward = inward[inward != NO_EDGE]
    edge = np.concatenate([inward[::-1], inward ^ 1])
    # A message is computed as soon as its inputs exist, which is the same for any root.
    return Schedule("two-pass", edge, np.arange(1, len(edge) + 1), forest.reach[edge])


def parallel(forest: Forest, graph: ClusterGraph, most_entries: int) -> Schedule:
    """Every message at once, in rounds. One that can no longer change is not sent again."""
    edges = np.arange(len(forest.reach))
    sizes = [math.prod(shape) for family in graph.families for shape in family.port_shapes]
    entries = int(forest.reach @ np.array(sizes, np.intp)[graph.inbox])
    subject, advice = "Sending everything at once would record", "Use two passes instead."
    limits.refuse_above(most_entries, entries, subject, "numbers", advice)
    edge = edges.repeat(forest.reach)
    first = (forest.reach.cumsum() - forest.reach).repeat(forest.reach)
    rounds = np.arange(len(edge)) - first + 1
    order = rounds.argsort(kind="stable")
    return Schedule("parallel", edge[order], rounds[order], rounds[order])
