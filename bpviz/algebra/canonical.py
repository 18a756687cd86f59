"""Gaussian factors in canonical form, ψ(x) = exp(g + ηᵀx − ½ xᵀΛx), as an algebra for the rule.

A factor over k variables is packed into one symmetric matrix with k + 1 rows:

    Λ    η
    ηᵀ  −2g

Multiplying factors then adds their zero-padded matrices, and integrating a variable out is one
step of Gaussian elimination. Λ need not be positive definite, so a message may be improper.

Far from 0, or with little noise, the entries are large and nearly cancel. So a table may hold
decimals in place of floats; see `number_types`.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bpviz import progress
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import FLOATS, NumberType, as_floats, type_of
from bpviz.algebra.semirings import Axes, Semiring, Shape, Table

_LOG_TAU = math.log(math.tau)
_WIDE = 32


class Normal(NamedTuple):
    """A normal distribution of one variable."""

    mean: float
    variance: float


class _Canonical(Semiring):
    """A table's shape has a 1 for each variable. A divergent integral leaves g not finite."""

    chained_states = 1

    @property
    def lifts_identities(self) -> bool:
        return True

    def ones(self, shape: Shape, batch: Shape = ()) -> Table:
        return np.full((*batch, len(shape) + 1, len(shape) + 1), self.one)

    def spread(self, table: Table, axes: Axes, rank: int) -> Table:
        if len(axes) == rank:
            return table
        padded = self.ones((1,) * rank, table.shape[:-2])
        padded[_block(axes, rank)] = table
        return padded

    def swapped(self, tables: Table) -> Table:
        turned: Table = tables[_block((1, 0), 2)]
        return turned

    def project(self, table: Table, kept: Axes, rank: int) -> Table:
        return integrated(table, kept)


_IN_FLOATS = _Canonical("canonical", np.add, np.add, np.inf, 0.0, np.asarray)
_IN_DECIMALS = _Canonical("canonical", np.add, np.add, Decimal("inf"), Decimal(0), np.asarray)


def semiring_of(numbers: NumberType) -> Semiring:
    """The algebra of packed factors whose entries are of this type."""
    return _IN_FLOATS if numbers.digits == FLOATS.digits else _IN_DECIMALS


def integrated(tables: Table, kept: Axes) -> Table:
    """A factor's integral, or each of a stack's, over its variables B, leaving the `kept`, A.

    That is Λ_AA − Λ_AB Λ_BB⁻¹ Λ_BA and η_A − Λ_AB Λ_BB⁻¹ η_B, found one variable of B at a time.
    """
    rank, numbers = tables.shape[-1] - 1, type_of(tables)
    gone = rank - len(kept)
    if not gone:
        return tables
    left: Table = tables[_gone_first(kept, rank)]
    before, pivots = left[..., gone:, gone:], np.empty((gone, *tables.shape[:-2]))
    for done in _rows(gone):
        pivots[done] = left[..., 0, 0]
        left = left[..., 1:, 1:] - left[..., 1:, :1] * (left[..., :1, 1:] / left[..., :1, :1])
    # What has cancelled down to its last digit is 0, as in the flat message from a lone child.
    left[abs(left) * 10 ** (numbers.digits - 1) < abs(before)] = semiring_of(numbers).one
    left[..., -1, -1] += numbers.array(np.add.reduce(np.log(pivots) - _LOG_TAU))
    return left


def _rows(count: int) -> Iterable[int]:
    rows = range(count)
    return progress.each("Solving for a wide Gaussian factor", rows) if count > _WIDE else rows


@lru_cache(maxsize=4096)
def _block(axes: Axes, rank: int) -> tuple[Any, ...]:
    return ..., *np.ix_([*axes, rank], [*axes, rank])


@lru_cache(maxsize=4096)
def _gone_first(axes: Axes, rank: int) -> tuple[Any, ...]:
    order = (*sorted(set(range(rank)) - set(axes)), *axes)
    return (...,) if order == tuple(range(rank)) else _block(order, rank)


def packed(precision: Table, information: Table, log_constant: float = 0.0) -> Table:
    """Λ, η and g as one matrix, with numbers of Λ's type."""
    table = np.empty((len(information) + 1,) * 2, precision.dtype)
    table[:-1, :-1] = precision
    table[:-1, -1] = table[-1, :-1] = information
    table[-1, -1] = Decimal(-2 * log_constant) if table.dtype == object else -2 * log_constant
    return table


def log_constant(table: Table) -> float:
    """g, which is log ψ(0)."""
    return 0.0 - float(table[-1, -1]) / 2


def picked(table: Table, axes: Sequence[int]) -> Table:
    """The rows and columns of some variables, in that order: the others are set to 0."""
    rows = [*axes, len(table) - 1]
    return table.take(rows, 0).take(rows, 1)


def shifted(table: Table, origin: Table) -> Table:
    """The same factor, in terms of x − origin."""
    if not np.count_nonzero(origin):
        return table
    moved = table.copy()
    moved[:, -1] -= table[:, :-1] @ origin
    moved[-1, -1] -= moved[:-1, -1] @ origin
    moved[-1, :-1] = moved[:-1, -1]
    return moved


def log_integral(tables: Table) -> Table:
    """For each of a stack, log ∫ψ. It is not finite unless Λ is positive definite."""
    with np.errstate(all="ignore"):
        logs: Table = integrated(tables, ())[..., 0, 0] / -2
    return logs


def moments(tables: Table) -> tuple[Table, Table]:
    """For each of a stack, μ = Λ⁻¹η and Σ = Λ⁻¹. They are NaN where the factor is improper."""
    rank, numbers = tables.shape[-1] - 1, type_of(tables)
    rows, proper = tables[:, :-1].copy(), np.ones(len(tables), bool)
    with np.errstate(all="ignore"):
        # Gauss-Jordan elimination in place, which turns (Λ, η) into (Σ, μ).
        for n in _rows(rank):
            column = rows[:, :, n].copy()
            proper &= column[:, n] > 0
            rows[:, :, n] = numbers.array(np.arange(rank) == n)
            pivot_row = rows[:, n] / column[:, n, None]
            rows -= column[:, :, None] * pivot_row[:, None]
            rows[:, n] = pivot_row
    rows[~proper] = numbers.array([math.nan])
    return rows[:, :, -1], rows[:, :, :-1]


def rounded(means: Table, variances: Table) -> tuple[Floats, Floats]:
    """Both as floats, with a mean that is 0 but for rounding made 0."""
    noise = 1e-25 if means.dtype == object else 1e-15
    means, variances = as_floats(means), as_floats(variances)
    return np.where(abs(means) <= noise * np.sqrt(variances), 0.0, means), variances


def normal_of(table: Floats) -> Normal | None:
    """A factor on one variable as a density, if it is one."""
    precision, information = table[0].tolist()
    return Normal(information / precision, 1 / precision) if precision > 0 else None
