"""Tables over a commutative semiring.

Every method takes a stack of tables: axis 0 counts the tables, and the axes after it are their
variables. That is what lets one NumPy call send many messages.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpviz.algebra.logs import Floats, log_of, ties_with

Table = NDArray[Any]
Axes = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Semiring:
    """Two operations, `plus` and `times`, with their identities.

    `lift` turns an array of non-negative weights into an array of the semiring's elements.
    """

    name: str
    plus: np.ufunc
    times: np.ufunc
    zero: Any
    one: Any
    lift: Callable[[Floats], Table]

    def ones(self, shape: tuple[int, ...]) -> Table:
        return np.full_like(self.lift(np.ones(shape)), self.one, order="C")

    def combine(self, left: Table, right: Table) -> Table:
        product: Table = self.times(left, right)
        return product

    def combine_all(self, rows: Table) -> Table:
        """The product along axis 1."""
        return rows[:, 0] if rows.shape[1] == 1 else self.times.reduce(rows, 1, rows.dtype)

    def combine_all_but_each(self, rows: Table) -> Table:
        """For each position along axis 1, the product of all the others.

        Prefixes times suffixes: linear in the length, and nothing is divided back out.
        """
        others = np.empty_like(rows)
        others[:, 0] = self.one
        self.times.accumulate(rows[:, :-1], 1, rows.dtype, others[:, 1:])
        suffixes = self.times.accumulate(rows[:, :0:-1], 1, rows.dtype)
        others[:, :-1] = self.times(others[:, :-1], suffixes[:, ::-1])
        return others

    def spread(self, tables: Table, axes: Axes, rank: int) -> Table:
        """Line up tables over `axes` with tables that have `rank` variables."""
        if len(axes) == rank:
            return tables
        return tables[_spreading(axes, rank)]

    def project(self, tables: Table, axes: Axes, rank: int) -> Table:
        """Sum out, of `rank` variables, all that are not in `axes`."""
        for axis in range(rank, 0, -1):
            if axis - 1 not in axes:
                tables = self.total(tables, axis)
        return tables

    def total(self, tables: Table, axis: int) -> Table:
        totals: Table = self.plus.reduce(tables, axis, tables.dtype)
        return totals


@cache
def _spreading(axes: Axes, rank: int) -> tuple[slice | None, ...]:
    return (slice(None), *(slice(None) if axis in axes else None for axis in range(rank)))


LOG_SUM = Semiring("log-sum", np.logaddexp, np.add, -np.inf, 0.0, log_of)
LOG_MAX = Semiring("log-max", np.maximum, np.add, -np.inf, 0.0, log_of)


@dataclass(frozen=True, eq=False)
class Tempered(Semiring):
    """Logs under a ⊕ b = (a^(1/T) + b^(1/T))^T, which runs from sum at T = 1 to max at T = 0.

    Its messages are those of the annealed model raised to the power T, so they stay in range
    however cold it gets.
    """

    temperature: float

    def total(self, tables: Table, axis: int) -> Table:
        peak, gaps = _below_peak(tables, axis)
        with np.errstate(over="ignore"):
            excess = np.logaddexp.reduce(gaps / self.temperature, axis)
        totals: Table = peak + self.temperature * excess
        return totals


@dataclass(frozen=True, eq=False)
class Frozen(Semiring):
    """`Tempered` for T so small that adding T·log(number of ties) would be lost to rounding.

    An element m + T·r keeps its two parts apart, as the complex number m + ri.
    """

    temperature: float

    def total(self, tables: Table, axis: int) -> Table:
        peak = tables.real.max(axis)
        excess = np.logaddexp.reduce(self.log_shares(tables, axis), axis)
        totals: Table = peak + 1j * np.where(peak > -np.inf, excess, 0.0)
        return totals

    def log_shares(self, tables: Table, axis: int) -> Floats:
        """The logs of the annealed model's weights, up to a constant along `axis`."""
        peak, gaps = _below_peak(tables.real, axis)
        gaps[ties_with(tables.real, np.expand_dims(peak, axis)) & (gaps > -np.inf)] = 0.0
        with np.errstate(over="ignore"):
            shares: Floats = gaps / self.temperature + tables.imag
        return shares


def _below_peak(logs: Floats, axis: int) -> tuple[Floats, Floats]:
    peak = logs.max(axis, keepdims=True)
    return peak.squeeze(axis), logs - np.where(peak > -np.inf, peak, 0.0)


def at_temperature(temperature: float) -> Semiring:
    """The semiring of logs that is sum-product at T = 1 and max-product at T = 0."""
    if temperature in (0, 1):
        return LOG_SUM if temperature else LOG_MAX
    return Tempered("annealed", np.logaddexp, np.add, -np.inf, 0.0, log_of, temperature)


def frozen_at(temperature: float) -> Frozen:
    return Frozen("frozen", np.add, np.add, -np.inf, 0.0, lambda w: log_of(w) + 0j, temperature)
