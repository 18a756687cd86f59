"""The answers of a run in any semiring."""

from dataclasses import dataclass
from typing import Any

from bpviz.algebra.semirings import Table
from bpviz.inference.trace import Trace


@dataclass(frozen=True, eq=False)
class Totals:
    total: Any
    """The semiring's sum, over all assignments, of their products."""
    beliefs: dict[str, Table]
    """For each state of each variable, that sum over the assignments that have it."""
    trace: Trace

    @staticmethod
    def of(trace: Trace) -> "Totals":
        names = enumerate(trace.model.variables)
        beliefs = {name: trace.whole_belief(place).copy() for place, name in names}
        return Totals(trace.total.tolist()[0], beliefs, trace)
