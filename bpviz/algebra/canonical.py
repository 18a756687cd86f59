"""Gaussian factors in canonical form, ψ(x) = exp(g + ηᵀx − ½ xᵀΛx), as an algebra for the rule.

A factor over k variables is packed into one symmetric matrix with k + 1 rows:

    Λ    η
    ηᵀ  −2g

Multiplying factors then adds their zero-padded matrices, and integrating a variable out is one
step of Gaussian elimination. Λ need not be positive definite, so a message may be improper.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes, Semiring, Table

_LOG_TAU = math.log(math.tau)


class Normal(NamedTuple):
    mean: float
    variance: float


class _Canonical(Semiring):
    """A table's shape has a 1 for each variable. A divergent integral leaves g not finite."""

    chained_states = 1

    @property
    def lifts_identities(self) -> bool:
        return True

    def ones(self, shape: tuple[int, ...]) -> Table:
        return np.zeros((shape[0], len(shape), len(shape)))

    def spread(self, tables: Table, axes: Axes, rank: int) -> Table:
        if len(axes) == rank:
            return tables
        padded = np.zeros((len(tables), rank + 1, rank + 1))
        padded[_block(axes, rank)] = tables
        return padded

    def swapped(self, tables: Table) -> Table:
        turned: Table = tables[_block((1, 0), 2)]
        return turned

    def project(self, tables: Table, axes: Axes, rank: int) -> Table:
        """Λ_AA − Λ_AB Λ_BB⁻¹ Λ_BA and η_A − Λ_AB Λ_BB⁻¹ η_B, one variable of B at a time."""
        if len(axes) == rank:
            return tables
        left: Table = tables[_gone_first(axes, rank)]
        for _ in range(rank - len(axes)):
            pivot = left[:, :1, :1]
            left = left[:, 1:, 1:] - left[:, 1:, :1] * (left[:, :1, 1:] / pivot)
            left[:, -1:, -1:] += np.log(pivot) - _LOG_TAU
        return left


CANONICAL = _Canonical("canonical", np.add, np.add, np.inf, 0.0, np.asarray)


@cache
def _block(axes: Axes, rank: int) -> tuple[Any, ...]:
    return slice(None), *np.ix_([*axes, rank], [*axes, rank])


@cache
def _gone_first(axes: Axes, rank: int) -> tuple[Any, ...]:
    order = (*sorted(set(range(rank)) - set(axes)), *axes)
    return (slice(None),) if order == tuple(range(rank)) else _block(order, rank)


def packed(precision: Floats, information: Floats, log_constant: float = 0.0) -> Floats:
    table = np.empty((len(information) + 1,) * 2)
    table[:-1, :-1], table[-1, -1] = precision, -2 * log_constant
    table[:-1, -1] = table[-1, :-1] = information
    return table


def log_constant(table: Floats) -> float:
    return 0.0 - float(table[-1, -1]) / 2


def picked(table: Floats, axes: Sequence[int]) -> Floats:
    """The rows and columns of some variables, in that order: the others are set to 0."""
    rows = [*axes, len(table) - 1]
    return table.take(rows, 0).take(rows, 1)


def conditioned(table: Floats, values: Sequence[float | None]) -> Floats:
    """The factor with a value put in for each variable that has one."""
    free = [axis for axis, value in enumerate(values) if value is None]
    if len(free) == len(values):
        return table
    # log ψ = −½ zᵀ table z, where z is x with −1 after it.
    substitution = np.eye(len(table))[:, [*free, -1]]
    substitution[:-1, -1] = [-(value or 0.0) for value in values]
    return substitution.T @ table @ substitution


def shifted(table: Floats, origin: Sequence[float]) -> Floats:
    """The factor in terms of x − origin, by exact arithmetic: far from 0, its terms cancel."""
    exact = np.vectorize(Fraction, otypes=[object])
    last = np.array([*(-Fraction(value) for value in origin), Fraction(1)])
    column = exact(table) @ last
    return packed(table[:-1, :-1], column[:-1].astype(float), float(last @ column) / -2)


def log_integral(tables: Floats) -> Floats:
    """For each of a stack, log ∫ψ. It is not finite unless Λ is positive definite."""
    with np.errstate(all="ignore"):
        logs: Floats = CANONICAL.project(tables, (), tables.shape[-1] - 1)[:, 0, 0] / -2
    return logs


def moments(tables: Floats) -> tuple[Floats, Floats]:
    """For each of a stack, μ = Λ⁻¹η and Σ = Λ⁻¹. They are NaN where the factor is improper."""
    rank = tables.shape[-1] - 1
    means = np.full((len(tables), rank), np.nan)
    covariances = np.full((len(tables), rank, rank), np.nan)
    proper = np.isfinite(log_integral(tables))
    precisions = tables[proper, :-1, :-1]
    try:
        covariances[proper] = np.linalg.inv(precisions)
        means[proper] = np.linalg.solve(precisions, tables[proper, :-1, -1:])[..., 0]
    except np.linalg.LinAlgError:
        # Singular, but for rounding.
        covariances.fill(np.nan)
    return means, covariances


def normal_of(table: Floats) -> Normal | None:
    """A factor on one variable as a density, if it is one."""
    precision, information = table[0].tolist()
    return Normal(information / precision, 1 / precision) if precision > 0 else None
