"""Running totals of what a file asks for: a few bytes can declare gigabytes of tables."""

import math
from collections.abc import Mapping, Sequence

from bpviz import limits
from bpviz.model.graph import shape_of


class SizeCounter:
    """Counts nodes, states and table entries as a file is read, and refuses too many."""

    def __init__(self, most_entries: int = limits.IMPORTED_ENTRIES) -> None:
        self._most_entries = most_entries
        self._nodes = self._states = self._entries = 0

    def count_variable(self, states: int) -> None:
        """Count a variable with this many states."""
        self._count_node()
        self._states += states
        subject = "The variables have at least"
        limits.refuse_above(limits.IMPORTED_STATES, self._states, subject, "states in all")

    def count_table(
        self, variables: Mapping[str, Sequence[str]], factor: str, scope: Sequence[str]
    ) -> tuple[int, ...]:
        """The table's shape, if there is room for it."""
        self._count_node()
        check_arity(factor, len(scope))
        shape = shape_of(variables, factor, scope)
        self._entries += math.prod(shape)
        subject = "The tables need at least"
        limits.refuse_above(self._most_entries, self._entries, subject, "entries in all")
        return shape

    def _count_node(self) -> None:
        self._nodes += 1
        limits.refuse_above(limits.NODES, self._nodes, "The model has at least", "nodes")


def check_arity(factor: str, arity: int) -> None:
    """Refuse a factor with too many variables, before they are read."""
    limits.refuse_above(limits.ARITY, arity, f"Factor {factor} has", "variables")
