"""What UAI and libDAI share: variables and states have numbers in place of names."""

from collections.abc import Iterable, Sequence

import numpy as np

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.models.sizes import SizeCounter
from bpviz.model.graph import Factor, FactorGraph


class NumberedVariables(dict[str, Sequence[str]]):
    """The variables met so far in a file, each with states named 0, 1, 2 and so on."""

    def __init__(self, counter: SizeCounter) -> None:
        self._counter = counter
        self._numerals: list[str] = []

    def declare(self, name: str, size: int) -> None:
        """Add a variable with `size` states, or check that it had as many before."""
        if name in self:
            if size != len(self[name]):
                above = len(self[name])
                raise InputError(f"Variable {name} has {size:,} states here, but {above:,} above.")
            return
        if size == 0:
            raise InputError(f"Variable {name} has no states; give it at least one.")
        limits.refuse_above(limits.NUMBERED_STATES, size, f"Variable {name} has", "states")
        self._counter.count_variable(size)
        self._numerals += map(str, range(len(self._numerals), size))
        self[name] = tuple(self._numerals[:size])


def evidence_factors(model: FactorGraph, names: Iterable[str]) -> list[Factor]:
    """The evidence on these variables, each as a factor on its one variable."""
    return [Factor(name, [name], model.likelihood(name)) for name in names]


def factors_for_lone_variables(model: FactorGraph, factors: Iterable[Factor]) -> list[Factor]:
    """Tables of ones, for formats that know a variable only by its factors. It counts in Z."""
    joined = {name for factor in factors for name in factor.scope}
    lone = (name for name in model.variables if name not in joined)
    return [Factor(name, [name], np.ones(len(model.variables[name]))) for name in lone]


def check_readable(model: FactorGraph, factors: Iterable[Factor]) -> None:
    """Refuse to write a file that would be too large to read back."""
    counter = SizeCounter()
    variables = NumberedVariables(counter)
    for name, states in model.variables.items():
        variables.declare(name, len(states))
    for factor in factors:
        counter.count_table(variables, factor.name, factor.scope)


def spaced(numbers: Iterable[float]) -> str:
    """Each number as the shortest text that reads back as exactly itself."""
    return " ".join(repr(number).removesuffix(".0") for number in numbers)
