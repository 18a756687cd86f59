"""What a file has declared so far. A few bytes can ask for gigabytes, so sizes are checked here."""

import math
from collections.abc import Sequence

from bpviz import limits
from bpviz.errors import InputError, counted
from bpviz.model.graph import shape_of


class Declarations:
    """Keeps the variables as a file is read, and refuses too many nodes, states or entries."""

    def __init__(self, most_entries: int) -> None:
        self.variables: dict[str, Sequence[str]] = {}
        self._most_entries = most_entries
        self._nodes = self._states = self._entries = 0

    def declare_variable(self, name: str, states: Sequence[str]) -> None:
        """Add a variable, if there is room for it."""
        if not states:
            raise InputError(f"Variable {name} has no states; give it at least one.")
        self._count_node()
        self._states += len(states)
        subject = "The variables have at least"
        limits.refuse_above(limits.IMPORTED_STATES, self._states, subject, "states in all")
        self.variables[name] = states

    def declare_factor(self, name: str, scope: Sequence[str]) -> tuple[int, ...]:
        """The shape of the factor's table, if there is room for it."""
        self._count_node()
        limits.refuse_above(limits.ARITY, len(scope), f"Factor {name} has", "variables")
        shape = shape_of(self.variables, name, scope)
        self._entries += math.prod(shape)
        subject = "The tables need at least"
        limits.refuse_above(self._most_entries, self._entries, subject, "entries in all")
        return shape

    def _count_node(self) -> None:
        self._nodes += 1
        limits.refuse_above(limits.NODES, self._nodes, "The model has at least", "nodes")


def check_count(subject: str, found: int, needed: int) -> None:
    """Refuse a table or a row with the wrong number of values."""
    if found != needed:
        verb = "is" if needed == 1 else "are"
        raise InputError(f"{subject} has {counted(found, 'value')} where {needed:,} {verb} needed.")
