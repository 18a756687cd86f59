"""What UAI and libDAI share: variables and states have numbers in place of names."""

from collections.abc import Iterable

import numpy as np

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.models.declarations import Declarations
from bpviz.formats.models.tokens import Tokens
from bpviz.model.graph import Factor, FactorGraph


class NumberedModel(Declarations):
    """A model as it is read, whose states are named 0, 1, 2 and so on."""

    def __init__(self, most_entries: int) -> None:
        super().__init__(most_entries)
        self._numerals: list[str] = []

    def add_variable(self, name: str, size: int) -> None:
        """Add a variable with `size` states, or check that it had as many before."""
        if name not in self.variables:
            limits.refuse_above(limits.NUMBERED_STATES, size, f"Variable {name} has", "states")
            self._numerals += map(str, range(len(self._numerals), size))
            self.declare_variable(name, tuple(self._numerals[:size]))
        elif size != (above := len(self.variables[name])):
            raise InputError(f"Variable {name} has {size:,} states here, but {above:,} above.")


def read_scope(tokens: Tokens, factor: str) -> list[str]:
    """Take a count of variables, and then the number of each."""
    arity = tokens.whole_number(f"the number of variables of factor {factor}")
    limits.refuse_above(limits.ARITY, arity, f"Factor {factor} has", "variables")
    wanted = f"a variable of factor {factor}"
    return [str(tokens.whole_number(wanted)) for _ in range(arity)]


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
    declared = NumberedModel(limits.IMPORTED_ENTRIES)
    for name, states in model.variables.items():
        declared.add_variable(name, len(states))
    for factor in factors:
        declared.declare_factor(factor.name, factor.scope)


def spaced(numbers: Iterable[float]) -> str:
    """Each number as the shortest text that reads back as exactly itself."""
    return " ".join(repr(number).removesuffix(".0") for number in numbers)
