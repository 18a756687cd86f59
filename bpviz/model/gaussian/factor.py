"""A Gaussian factor, which keeps the numbers that it was given, in the form that they came in.

The canonical form of N(10⁹, 1) has g ≈ −5·10¹⁷, which a float holds only to within 32. From the
given numbers it can be worked out afresh, to any number of digits.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import FLOATS, NumberType
from bpviz.algebra.semirings import Table
from bpviz.arguments import explains_types
from bpviz.errors import InputError
from bpviz.model.gaussian.matrices import inverse, numbers, symmetric
from bpviz.model.graph import Factor

Form = Literal["canonical", "standard", "conditional"]


class GaussianFactor(Factor):
    """ψ(x) = exp(log_constant + informationᵀz − ½ zᵀ precision z), where z = x − origin.

    Whatever the form, `table` packs Λ, η and g about 0, rounded to floats.
    """

    form: Form
    parts: Mapping[str, Floats]
    """The arguments that make the factor in that form, by name."""

    @explains_types
    def __init__(
        self,
        name: str,
        scope: Iterable[str],
        precision: ArrayLike,
        information: ArrayLike | None = None,
        log_constant: float = 0.0,
        origin: ArrayLike | None = None,
    ) -> None:
        scope = _checked_scope(name, scope)
        parts = {
            "precision": symmetric(f"The precision of factor {name}", scope, precision),
            "information": _vector("information", name, information, len(scope)),
            "origin": _vector("origin", name, origin, len(scope)),
        }
        self._initialised(name, scope, "canonical", parts, log_constant)

    @classmethod
    def standard(
        cls,
        name: str,
        scope: Iterable[str],
        mean: ArrayLike,
        covariance: ArrayLike,
        log_constant: float = 0.0,
    ) -> Self:
        """The density N(mean, covariance), times exp(log_constant)."""
        scope = _checked_scope(name, scope)
        parts = {
            "mean": numbers(f"The mean of factor {name}", mean, (len(scope),)),
            "covariance": symmetric(f"The covariance of factor {name}", scope, covariance),
        }
        return object.__new__(cls)._initialised(name, scope, "standard", parts, log_constant)

    @classmethod
    def conditional(
        cls,
        name: str,
        scope: Iterable[str],
        weights: ArrayLike,
        offset: ArrayLike,
        variance: ArrayLike,
        log_constant: float = 0.0,
    ) -> Self:
        """The density of the last variable, which is weightsᵀ(the others) + offset + noise."""
        scope, owner = _checked_scope(name, scope), f"factor {name}"
        if not scope:
            raise InputError(f"Factor {name} needs a variable to be the density of.")
        parts = {
            "weights": numbers(f"The list of weights of {owner}", weights, (len(scope) - 1,)),
            "offset": numbers(f"The offset of {owner}", offset, ()),
            "variance": numbers(f"The variance of {owner}", variance, ()),
        }
        if (noise := float(parts["variance"])) < 1 / limits.GAUSSIAN_ENTRY:
            least = "above 0" if noise <= 0 else f"at least {1 / limits.GAUSSIAN_ENTRY:g}"
            raise InputError(f"The variance of {owner} must be {least}, not {noise:g}.")
        return object.__new__(cls)._initialised(name, scope, "conditional", parts, log_constant)

    @classmethod
    def of(
        cls, name: str, scope: Iterable[str], table: Floats, origin: Floats | None = None
    ) -> Self:
        """From a packed matrix in terms of x − origin, unchecked."""
        factor, origin = object.__new__(cls), np.zeros(len(table) - 1) if origin is None else origin
        Factor.__init__(factor, name, scope, canonical.shifted(table, -origin))
        parts = {"precision": table[:-1, :-1], "information": table[:-1, -1], "origin": origin}
        constant = np.array(canonical.log_constant(table))
        vars(factor).update(form="canonical", parts=parts | {"log_constant": constant})
        return factor

    @property
    def precision(self) -> Floats:
        """Λ, the matrix of the quadratic term."""
        return self.table[:-1, :-1]

    @property
    def information(self) -> Floats:
        """η, the vector of the linear term."""
        return self.table[:-1, -1]

    @property
    def log_constant(self) -> float:
        """g, the log of the factor's value at 0."""
        return canonical.log_constant(self.table)

    @property
    def origin(self) -> Floats:
        """The point about which the factor was given. A density peaks there."""
        if self.form == "conditional":
            return np.append(np.zeros(len(self.scope) - 1), self.parts["offset"])
        return self.parts["mean" if self.form == "standard" else "origin"]

    def with_parts(self, scope: Iterable[str], **changes: ArrayLike) -> "GaussianFactor":
        """A factor of the same name and form over `scope`, with some of its parts changed."""
        return MAKERS[self.form](self.name, scope, **{**self.parts, **changes})

    def scaled(self, log: float) -> "GaussianFactor":
        """The factor times exp(log)."""
        return self.with_parts(self.scope, log_constant=self.parts["log_constant"] + log)

    def table_about(self, point: ArrayLike, kind: NumberType) -> Table:
        """The packed matrix in terms of x − point, with numbers of the given kind."""
        with kind.arithmetic():
            return canonical.shifted(
                self._centred(kind), kind.array(point) - kind.array(self.origin)
            )

    def _centred(self, kind: NumberType) -> Table:
        """The packed matrix in terms of x − origin."""
        parts, constant = self.parts, float(self.parts["log_constant"])
        if self.form == "canonical":
            precision, information = map(kind.array, (parts["precision"], parts["information"]))
            return canonical.packed(precision, information, constant)
        zeros = kind.array(np.zeros(len(self.scope)))
        if self.form == "conditional":
            row = kind.array(np.append(-parts["weights"], 1.0))
            constant -= math.log(math.tau * parts["variance"]) / 2
            precision = np.outer(row, row) / kind.array(parts["variance"])
            return canonical.packed(precision, zeros, constant)
        covariance = canonical.packed(kind.array(parts["covariance"]), zeros)[None]
        if kind == FLOATS:
            subject = f"The covariance of factor {self.name}"
            precision = inverse(subject, self.scope, parts["covariance"])
        else:
            _, (precision,) = canonical.moments(covariance)
        # The integral of exp(−½ xᵀΣx) is √((2π)ᵏ / det Σ).
        constant += float(canonical.log_integral(covariance)[0]) - len(zeros) * math.log(math.tau)
        return canonical.packed(precision, zeros, constant)

    def _initialised(
        self, name: str, scope: tuple[str, ...], form: Form, parts: dict[str, Floats], log: float
    ) -> Self:
        parts["log_constant"] = numbers(f"The log constant of factor {name}", log, ())
        vars(self).update(name=name, scope=scope, form=form, parts=parts)
        if form == "canonical" and not np.count_nonzero(self.origin):
            # Its Λ and η are parts, which have been checked.
            table = self._centred(FLOATS)
        else:
            with np.errstate(all="ignore"):
                table = canonical.shifted(self._centred(FLOATS), -self.origin)
            numbers(f"The Λ and η of factor {name}", table[:-1], table[:-1].shape)
        super().__init__(name, scope, table)
        return self


MAKERS: Mapping[Form, Callable[..., GaussianFactor]] = {
    "canonical": GaussianFactor,
    "standard": GaussianFactor.standard,
    "conditional": GaussianFactor.conditional,
}


def _vector(part: str, factor: str, given: ArrayLike | None, size: int) -> Floats:
    subject = f"The {part} of factor {factor}"
    return np.zeros(size) if given is None else numbers(subject, given, (size,))


def _checked_scope(factor: str, scope: Iterable[str]) -> tuple[str, ...]:
    """The scope, checked before a matrix is made for it."""
    names = tuple(scope)
    limits.refuse_above(limits.GAUSSIAN_CLIQUE, len(names), f"Factor {factor} has", "variables")
    return names
