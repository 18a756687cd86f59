"""Which messages are sent, and when. A schedule knows the graph's shape but none of its numbers."""

import math
from typing import Literal

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Ints
from bpviz.caching import cached_property
from bpviz.inference.clusters import reverse
from bpviz.inference.forest import Forest

ExactSchedule = Literal["two-pass", "parallel"]


class Schedule:
    """Message number i travels along `edge[i]` at `step[i]`. Steps count from 1, and never fall."""

    def __init__(self, name: ExactSchedule | Literal["loopy"], edge: Ints, step: Ints) -> None:
        self.name, self.edge, self.step = name, edge, step

    @cached_property
    def steps(self) -> int:
        """The step of the last message."""
        return int(self.step.max(initial=0))

    def sent_by(self, step: int) -> int:
        """How many messages have been sent once a step is taken."""
        return int(self.step.searchsorted(step, "right"))

    def last_on(self, edge: int, before: int | None = None) -> int | None:
        """The number of the last message on an edge, or the last `before` a number, if any."""
        numbers, starts = self._by_edge
        own = numbers[starts[edge] : starts[edge + 1]]
        count = len(own) if before is None else own.searchsorted(before)
        return own.item(count - 1) if count else None

    @cached_property
    def first_step(self) -> list[int]:
        """For each edge, the step at which its first message is sent."""
        numbers, starts = self._by_edge
        steps: list[int] = self.step[numbers[starts[:-1]]].tolist()
        return steps

    @cached_property
    def _by_edge(self) -> tuple[Ints, list[int]]:
        """The messages' numbers, sorted by edge, and where those of each edge start."""
        return self.edge.argsort(kind="stable"), [0, *np.bincount(self.edge).cumsum().tolist()]


def two_pass(forest: Forest) -> Schedule:
    """Leaves to root, then root to leaves, one message per step and one branch after another."""
    inward = np.array([e for c in forest.order if (e := forest.up[c]) is not None], np.intp)
    edge = np.concatenate([inward[::-1], reverse(inward)])
    return Schedule("two-pass", edge, np.arange(1, len(edge) + 1))


def parallel(forest: Forest, most_entries: int) -> Schedule:
    """Every message at once, in rounds. One that can no longer change is not sent again."""
    graph, reach = forest.graph, forest.reach
    sizes = [math.prod(graph.message_shape(edge)) for edge in range(len(reach))]
    subject, advice = "Sending everything at once would record", "Use two passes instead."
    limits.refuse_above(most_entries, int(reach @ np.array(sizes)), subject, "numbers", advice)
    rounds = [np.flatnonzero(reach > done) for done in range(reach.max(initial=1))]
    step = np.arange(1, len(rounds) + 1).repeat([len(edges) for edges in rounds])
    return Schedule("parallel", np.concatenate(rounds), step)
