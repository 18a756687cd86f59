"""What UAI and libDAI share: variables and states have numbers in place of names."""

from collections.abc import Iterable, Sequence

import numpy as np

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.models.budget import Budget
from bpviz.model.graph import Factor, FactorGraph


class NumberedVariables(dict[str, Sequence[str]]):
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._numerals: list[str] = []

    def declare(self, name: str, size: int) -> None:
        if name in self:
            if size != len(self[name]):
                above = len(self[name])
                raise InputError(f"Variable {name} has {size:,} states here, but {above:,} above.")
            return
        if size == 0:
            raise InputError(f"Variable {name} has no states; give it at least one.")
        limits.refuse_above(limits.NUMBERED_STATES, size, f"Variable {name} has", "states")
        self._budget.admit_variable(size)
        self._numerals += map(str, range(len(self._numerals), size))
        self[name] = tuple(self._numerals[:size])


def evidence_factors(model: FactorGraph, names: Iterable[str]) -> list[Factor]:
    return [Factor(name, [name], model.likelihood(name)) for name in names]


def factors_for_lone_variables(model: FactorGraph, factors: Iterable[Factor]) -> list[Factor]:
    """Tables of ones, for formats that know a variable only by its factors. It counts in Z."""
    joined = {name for factor in factors for name in factor.scope}
    lone = (name for name in model.variables if name not in joined)
    return [Factor(name, [name], np.ones(len(model.variables[name]))) for name in lone]


def check_readable(model: FactorGraph, factors: Iterable[Factor]) -> None:
    """Refuse to write a file that would be too large to read back."""
    budget = Budget()
    variables = NumberedVariables(budget)
    for name, states in model.variables.items():
        variables.declare(name, len(states))
    for factor in factors:
        budget.admit_table(variables, factor.name, factor.scope)


def spaced(numbers: Iterable[float]) -> str:
    """Each number as the shortest text that reads back as exactly itself."""
    return " ".join(repr(number).removesuffix(".0") for number in numbers)
