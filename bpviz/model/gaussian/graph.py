"""A factor graph over real variables, with p(x) ∝ exp(ηᵀx − ½ xᵀΛx)."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from bpviz import limits, progress
from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import FLOATS, NumberType, as_floats
from bpviz.algebra.semirings import Table
from bpviz.arguments import constructor_explains_types
from bpviz.caching import cached_property
from bpviz.errors import InputError
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.matrices import inverse, numbers, symmetric
from bpviz.model.graph import FactorGraph, check_names, check_scope

REAL = ("real",)
"""What a real variable has in place of states."""

LARGE_TERM = 1e5
"""Where terms of log ψ this large cancel, floats keep only 11 digits, and decimals take over."""

# A float's digits, and those that the most nearly singular Λ within the limits can lose.
_SPARE_DIGITS = 60

Slice = tuple[tuple[str, ...], Table]
"""Some variables, and a packed matrix over them."""


@constructor_explains_types
@dataclass(frozen=True, eq=False, repr=False)
class GaussianGraph(FactorGraph):
    """A model of real variables, which may be given as a list of names. Evidence is a number."""

    gaussian: ClassVar[bool] = True
    factors: Sequence[GaussianFactor]
    evidence: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_names(list(self.variables), "variable")
        vars(self).update(variables=dict.fromkeys(self.variables, REAL))
        super().__post_init__()

    @classmethod
    def from_canonical(
        cls, variables: Sequence[str], precision: ArrayLike, information: ArrayLike | None = None
    ) -> "GaussianGraph":
        """Λ and η as a factor for each variable, and one with a zero diagonal for each edge."""
        matrix = symmetric("Λ", variables, precision)
        given = np.zeros(len(variables)) if information is None else information
        table = canonical.packed(matrix, numbers("η", given, (len(variables),)))
        return cls(cast(Any, variables), split(variables, table, np.zeros(len(variables))))

    @classmethod
    def from_standard(
        cls, variables: Sequence[str], mean: ArrayLike, covariance: ArrayLike
    ) -> "GaussianGraph":
        """The model that `from_canonical` makes of Λ = Σ⁻¹ and η = Λμ, given about the mean."""
        precision = inverse("Σ", variables, symmetric("Σ", variables, covariance))
        centre = numbers("μ", mean, (len(variables),))
        factors = split(variables, canonical.packed(precision, np.zeros(len(centre))), centre)
        factors[:1] = [
            first.scaled(float(centre @ precision @ centre) / 2) for first in factors[:1]
        ]
        return cls(cast(Any, variables), factors)

    @cached_property
    def stiffness(self) -> dict[str, float]:
        """For each variable, its entry on the diagonal of Λ if none of its terms cancelled."""
        return diagonal_sizes(self.variables, self.factors)

    @cached_property
    def decimals(self) -> NumberType:
        """Numbers with enough digits to leave a float's worth after all that may cancel."""
        return NumberType(_SPARE_DIGITS + math.ceil(math.log10(self._largest_term)))

    @cached_property
    def number_type(self) -> NumberType:
        """Floats, unless the factors or the evidence are many deviations from 0."""
        return FLOATS if self._largest_term < LARGE_TERM else self.decimals

    @cached_property
    def sliced(self) -> list[Slice]:
        """Each factor with the evidence put in, over its free variables in the model's order."""
        if self.number_type == FLOATS:
            return self._slices(FLOATS)
        return [(scope, as_floats(table)) for scope, table in self._decimal_slices]

    def sliced_in(self, kind: NumberType) -> list[Slice]:
        """`sliced`, in floats or in the model's `decimals`."""
        return self.sliced if kind == FLOATS else self._decimal_slices

    @cached_property
    def joint(self) -> GaussianFactor:
        """The product of all the factors, over the free variables, given the evidence."""
        return GaussianFactor.of("joint", self.free, product(self.free, self.sliced))

    @cached_property
    def decimal_joint(self) -> Table:
        """The packed matrix of `joint`, in the model's `decimals`."""
        with self.decimals.arithmetic():
            return product(self.free, self._decimal_slices, self.decimals)

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """μ and Σ of the free variables, given the evidence. For small models: it inverts Λ."""
        with self.decimals.arithmetic():
            (mean,), (covariance,) = canonical.moments(self.decimal_joint[None])
        upper = np.triu(as_floats(covariance))
        return canonical.rounded(mean, covariance.diagonal())[0], upper + np.triu(upper, 1).T

    def factor(self, name: str) -> GaussianFactor:
        return cast(GaussianFactor, super().factor(name))

    def is_observed(self, variable: str) -> bool:
        return variable in self.evidence

    def likelihood(self, variable: str) -> Floats:
        raise InputError(f"{variable} is a real variable, so it has no states to weigh.")

    def state_number(self, variable: str, state: str) -> int:
        raise InputError(f"{variable} is a real variable, so it has no states.")

    def log_weight(self, assignment: Mapping[str, Any]) -> float:
        kind = self.decimals
        tables = (f.table_about([assignment[v] for v in f.scope], kind) for f in self.factors)
        with kind.arithmetic():
            return 0.0 - float(sum(table[-1, -1] for table in tables)) / 2

    @cached_property
    def _largest_term(self) -> float:
        """The size of the terms of log ψ, as far as that can be told without the means."""
        # With nothing on the diagonal, an observation's products with others may still cancel.
        terms = [(self.stiffness[name] or 1) * seen * seen for name, seen in self.evidence.items()]
        for factor in self.factors:
            terms += factor.table[-1].tolist()
            terms += [float(factor.parts["log_constant"])]
        return min(max(map(abs, [1.0, *terms])), sys.float_info.max)

    @cached_property
    def _decimal_slices(self) -> list[Slice]:
        return self._slices(self.decimals)

    def _slices(self, kind: NumberType) -> list[Slice]:
        place = {name: number for number, name in enumerate(self.variables)}
        found, in_decimals, is_free = [], kind != FLOATS, set(self.free).__contains__
        for factor in progress.each("Preparing the factors", self.factors):
            scope, table = factor.scope, factor.table
            free = tuple(sorted(filter(is_free, scope), key=place.__getitem__))
            if in_decimals or len(free) < len(scope):
                table = factor.table_about([self.evidence.get(v, 0.0) for v in scope], kind)
            if free != scope:
                table = canonical.picked(table, [*map(scope.index, free)])
            found.append((free, table))
        return found

    def _check_factors(self) -> None:
        check_names([factor.name for factor in self.factors], "factor")
        for factor in self.factors:
            if not isinstance(factor, GaussianFactor):
                raise InputError(f"Factor {factor.name} has a table, but the variables are real.")
            check_scope(self.variables, factor.name, factor.scope, limits.GAUSSIAN_CLIQUE)

    def _observation(self, name: str, seen: object) -> float:
        return float(numbers(f"The evidence on {name}", seen, ()))


def diagonal_sizes(variables: Iterable[str], factors: Iterable[GaussianFactor]) -> dict[str, float]:
    """For each variable, the sum of the sizes of its entries on the factors' diagonals."""
    sizes = dict.fromkeys(variables, 0.0)
    for factor in factors:
        for name, entry in zip(factor.scope, factor.table.diagonal().tolist(), strict=False):
            sizes[name] += abs(entry)
    return sizes


def product(
    scope: Sequence[str], factors: Iterable[tuple[Sequence[str], Table]], kind: NumberType = FLOATS
) -> Table:
    """Packed factors, each padded with zeros to `scope`, and added."""
    limits.refuse_above(limits.GAUSSIAN_MATRIX, len(scope), "The matrix would have", "rows")
    place = {name: number for number, name in enumerate(scope)}
    total = np.full((len(scope) + 1,) * 2, canonical.semiring_of(kind).one)
    for own, table in factors:
        rows = np.array([*(place[name] for name in own), len(scope)])
        total[rows[:, None], rows] += table
    return total


def split(variables: Sequence[str], table: Floats, origin: Floats) -> list[GaussianFactor]:
    """A factor for each variable with a term of its own, and one for each edge.

    `table` is in terms of x − origin. Its constant is left out.
    """
    edges = int(np.count_nonzero(table[:-1, :-1])) // 2
    limits.refuse_above(limits.NODES, edges, "Λ would need at least", "factors")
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
            origin[axes],
        )
        for axes, precision, information in parts
    ]
