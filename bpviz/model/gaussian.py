"""A factor graph over real variables, with p(x) ∝ exp(ηᵀx − ½ xᵀΛx)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, cast

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.model.graph import Factor, FactorGraph, check_names, check_scope
from bpviz.model.matrices import inverse, numbers, symmetric

REAL = ("real",)
"""What a real variable has in place of states."""


class GaussianFactor(Factor):
    """ψ(x) = exp(log_constant + informationᵀx − ½ xᵀ precision x). `table` packs the three."""

    def __init__(
        self,
        name: str,
        scope: Iterable[str],
        precision: Any,
        information: Any = None,
        log_constant: float = 0.0,
    ) -> None:
        scope, owner = _narrow(name, scope), f"factor {name}"
        matrix = symmetric(f"The precision of {owner}", scope, precision)
        given = np.zeros(len(scope)) if information is None else information
        vector = numbers(f"The information of {owner}", given, (len(scope),))
        constant = float(numbers(f"The log constant of {owner}", log_constant, ()))
        super().__init__(name, scope, canonical.packed(matrix, vector, constant))

    @classmethod
    def standard(
        cls, name: str, scope: Iterable[str], mean: Any, covariance: Any
    ) -> "GaussianFactor":
        """The density N(mean, covariance)."""
        scope, subject = _narrow(name, scope), f"The covariance of factor {name}"
        centre = numbers(f"The mean of factor {name}", mean, (len(scope),))
        precision = inverse(subject, scope, symmetric(subject, scope, covariance))
        volume = np.linalg.slogdet(precision / math.tau)[1]
        constant = (volume - centre @ precision @ centre) / 2
        return cls(name, scope, precision, precision @ centre, constant)

    @classmethod
    def conditional(
        cls, name: str, scope: Iterable[str], weights: Any, offset: Any, variance: Any
    ) -> "GaussianFactor":
        """The density of the last variable, which is weightsᵀ(the others) + offset + noise."""
        scope, owner = _narrow(name, scope), f"factor {name}"
        if not scope:
            raise InputError(f"Factor {name} needs a variable to be the density of.")
        slopes = numbers(f"The list of weights of {owner}", weights, (len(scope) - 1,))
        shift = float(numbers(f"The offset of {owner}", offset, ()))
        noise = float(numbers(f"The variance of {owner}", variance, ()))
        if noise < 1 / limits.GAUSSIAN_ENTRY:
            least = "above 0" if noise <= 0 else f"at least {1 / limits.GAUSSIAN_ENTRY:g}"
            raise InputError(f"The variance of {owner} must be {least}, not {noise:g}.")
        row = np.append(-slopes, 1.0)
        constant = -(shift**2 / noise + math.log(math.tau * noise)) / 2
        return cls(name, scope, np.outer(row, row) / noise, row * shift / noise, constant)

    @classmethod
    def of(cls, name: str, scope: Iterable[str], table: Floats) -> Self:
        """From a packed matrix, unchecked."""
        factor = object.__new__(cls)
        Factor.__init__(factor, name, scope, table)
        return factor

    @property
    def precision(self) -> Floats:
        return self.table[:-1, :-1]

    @property
    def information(self) -> Floats:
        return self.table[:-1, -1]

    @property
    def log_constant(self) -> float:
        return canonical.log_constant(self.table)


@dataclass(frozen=True, eq=False, repr=False)
class GaussianGraph(FactorGraph):
    """`variables` may be given as a list of names. Evidence is a number."""

    gaussian: ClassVar[bool] = True
    factors: Sequence[GaussianFactor]
    evidence: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_names(list(self.variables), "variable")
        vars(self).update(variables=dict.fromkeys(self.variables, REAL))
        super().__post_init__()

    @classmethod
    def from_canonical(
        cls, variables: Sequence[str], precision: Any, information: Any = None
    ) -> "GaussianGraph":
        """Λ and η as a factor for each variable, and one with a zero diagonal for each edge."""
        matrix = symmetric("Λ", variables, precision)
        edges = int(np.count_nonzero(matrix)) // 2
        limits.refuse_above(limits.NODES, edges, "Λ would need at least", "factors")
        given = np.zeros(len(variables)) if information is None else information
        table = canonical.packed(matrix, numbers("η", given, (len(variables),)))
        return cls(cast(Any, variables), split(variables, table))

    @classmethod
    def from_standard(cls, variables: Sequence[str], mean: Any, covariance: Any) -> "GaussianGraph":
        precision = inverse("Σ", variables, symmetric("Σ", variables, covariance))
        centre = numbers("μ", mean, (len(variables),))
        return cls.from_canonical(variables, precision, precision @ centre)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The variables that are not observed."""
        return tuple(name for name in self.variables if name not in self.evidence)

    @cached_property
    def sliced(self) -> list[tuple[tuple[str, ...], Floats]]:
        """Each factor with the evidence put in, over its free variables in the model's order."""
        place = {name: number for number, name in enumerate(self.variables)}
        found = []
        for factor in self.factors:
            table = canonical.conditioned(factor.table, [*map(self.evidence.get, factor.scope)])
            free = [name for name in factor.scope if name not in self.evidence]
            scope = sorted(free, key=place.__getitem__)
            if scope != free:
                table = canonical.picked(table, [free.index(name) for name in scope])
            found.append((tuple(scope), table))
        return found

    @cached_property
    def joint(self) -> GaussianFactor:
        """The product of all the factors, over the free variables, given the evidence."""
        return GaussianFactor.of("joint", self.free, product(self.free, self.sliced))

    def factor(self, name: str) -> GaussianFactor:
        return cast(GaussianFactor, super().factor(name))

    def is_observed(self, variable: str) -> bool:
        return variable in self.evidence

    def likelihood(self, variable: str) -> Floats:
        raise InputError(f"{variable} is a real variable, so it has no states to weigh.")

    def state_number(self, variable: str, state: str) -> int:
        raise InputError(f"{variable} is a real variable, so it has no states.")

    def log_weight(self, assignment: Mapping[str, Any]) -> float:
        tables = (
            canonical.conditioned(factor.table, [assignment[name] for name in factor.scope])
            for factor in self.factors
        )
        return math.fsum(map(canonical.log_constant, tables))

    def _check_factors(self) -> None:
        check_names([factor.name for factor in self.factors], "factor")
        for factor in self.factors:
            if not isinstance(factor, GaussianFactor):
                raise InputError(f"Factor {factor.name} has a table, but the variables are real.")
            check_scope(self.variables, factor.name, factor.scope, limits.GAUSSIAN_CLIQUE)

    def _checked(self, name: str, seen: object) -> float:
        return float(numbers(f"The evidence on {name}", seen, ()))


def _narrow(factor: str, scope: Iterable[str]) -> tuple[str, ...]:
    """The scope, checked before a matrix is made for it."""
    names = tuple(scope)
    limits.refuse_above(limits.GAUSSIAN_CLIQUE, len(names), f"Factor {factor} has", "variables")
    return names


def product(scope: Sequence[str], factors: Iterable[tuple[Sequence[str], Floats]]) -> Floats:
    """Packed factors, each padded with zeros to `scope`, and added."""
    limits.refuse_above(limits.GAUSSIAN_MATRIX, len(scope), "The matrix would have", "rows")
    place = {name: number for number, name in enumerate(scope)}
    total = np.zeros((len(scope) + 1,) * 2)
    for own, table in factors:
        rows = np.array([*(place[name] for name in own), len(scope)])
        total[rows[:, None], rows] += table
    return total


def split(variables: Sequence[str], table: Floats) -> list[GaussianFactor]:
    """A factor for each variable with a term of its own, and one for each edge."""
    own = [n for n in range(len(variables)) if table[n, n] or table[n, -1]]
    pairs = [(i, j) for i, j in np.argwhere(table[:-1, :-1]).tolist() if i < j]
    parts = [([n], [[table[n, n]]], [table[n, -1]]) for n in own]
    parts += [([i, j], [[0.0, table[i, j]], [table[i, j], 0.0]], [0.0, 0.0]) for i, j in pairs]
    comma = "," if len(variables) > 9 else ""
    return [
        GaussianFactor.of(
            "f" + comma.join(str(axis + 1) for axis in axes),
            [variables[axis] for axis in axes],
            canonical.packed(np.array(precision), np.array(information)),
        )
        for axes, precision, information in parts
    ]
