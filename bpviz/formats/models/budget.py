"""Running totals of what a file asks for: a few bytes can declare gigabytes of tables."""

import math
from collections.abc import Mapping, Sequence

from bpviz import limits
from bpviz.model.graph import shape_of


class Budget:
    def __init__(self, most_entries: int = limits.IMPORTED_ENTRIES) -> None:
        self._most_entries = most_entries
        self._nodes = self._states = self._entries = 0

    def admit_variable(self, states: int) -> None:
        self._admit_node()
        self._states += states
        subject = "The variables have at least"
        limits.refuse_above(limits.IMPORTED_STATES, self._states, subject, "states in all")

    def admit_table(
        self, variables: Mapping[str, Sequence[str]], factor: str, scope: Sequence[str]
    ) -> tuple[int, ...]:
        """The table's shape, if there is room for it."""
        self._admit_node()
        check_arity(factor, len(scope))
        shape = shape_of(variables, factor, scope)
        self._entries += math.prod(shape)
        subject = "The tables need at least"
        limits.refuse_above(self._most_entries, self._entries, subject, "entries in all")
        return shape

    def _admit_node(self) -> None:
        self._nodes += 1
        limits.refuse_above(limits.NODES, self._nodes, "The model has at least", "nodes")


def check_arity(factor: str, arity: int) -> None:
    limits.refuse_above(limits.ARITY, arity, f"Factor {factor} has", "variables")
