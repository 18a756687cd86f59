"""Tables over a commutative semiring.

Every method takes a stack of tables: axis 0 counts the tables, and the axes after it are their
variables. That is what lets one NumPy call send many messages.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from bpviz.algebra.logs import Floats, log_of
from bpviz.caching import cached_property

Table = NDArray[Any]
Axes = tuple[int, ...]

_LARGE = 512
_SAFE_GAP = -300
# A finite peak for a row of zeros, whose logs are all −inf.
_LOWEST = np.finfo(float).min


@dataclass(frozen=True, eq=False)
class Semiring:
    """Two operations, `plus` and `times`, with their identities.

    The operations are NumPy ufuncs. `lift` turns an array of non-negative weights into an array
    of the semiring's elements. `Semiring.of` takes plain Python functions instead.
    """

    name: str
    plus: np.ufunc
    times: np.ufunc
    zero: Any
    one: Any
    lift: Callable[[Floats], Table]

    chained_states: ClassVar[int] = 0
    """Up to how many states `chained` is quicker than sending messages one by one. It stays 0 where
    a product could leave the range of a float if grouped another way."""

    @staticmethod
    def of(
        name: str,
        plus: Callable[[Any, Any], Any],
        times: Callable[[Any, Any], Any],
        zero: Any,
        one: Any,
        lift: Callable[[float], Any],
    ) -> "Semiring":
        """A semiring over any Python objects, from functions of single elements."""

        def lift_all(weights: Floats) -> Table:
            elements = (lift(weight) for weight in weights.ravel().tolist())
            return np.fromiter(elements, object, weights.size).reshape(weights.shape)

        ufuncs = (cast(np.ufunc, np.frompyfunc(operation, 2, 1)) for operation in (plus, times))
        return Semiring(name, next(ufuncs), next(ufuncs), zero, one, lift_all)

    @cached_property
    def _element(self) -> Table:
        """A table of one entry, which tells an element's type and any axes of its own."""
        return self.lift(np.ones(1))

    @cached_property
    def lifts_identities(self) -> bool:
        """Whether the weights 0 and 1 become `zero` and `one`. Under (max, min), 1 does not."""
        lifted = self.lift(np.array([0.0, 1.0]))
        return lifted.ndim > 1 or lifted.tolist() == [self.zero, self.one]

    def ones(self, shape: tuple[int, ...]) -> Table:
        table = np.empty(shape + self._element.shape[1:], self._element.dtype)
        table.fill(self.one)
        return table

    def combine(self, left: Table, right: Table) -> Table:
        product: Table = self.times(left, right)
        return product

    def product(self, tables: Sequence[Table]) -> Table:
        return reduce(self.combine, tables)

    def combine_all(self, rows: Table) -> Table:
        """The product along axis 1."""
        return rows[:, 0] if rows.shape[1] == 1 else self.times.reduce(rows, 1, rows.dtype)

    def combine_all_but_each(self, rows: Table) -> Table:
        """For each position along axis 1, the product of all the others.

        Prefixes times suffixes: linear in the length, and nothing is divided back out.
        """
        others = np.empty_like(rows)
        others[:, 0].fill(self.one)
        self.times.accumulate(rows[:, :-1], 1, rows.dtype, others[:, 1:])
        suffixes = self.times.accumulate(rows[:, :0:-1], 1, rows.dtype)
        others[:, :-1] = self.times(others[:, :-1], suffixes[:, ::-1])
        return others

    def spread(self, tables: Table, axes: Axes, rank: int) -> Table:
        """Line up tables over `axes` with tables that have `rank` variables."""
        if len(axes) == rank:
            return tables
        return tables[_spreading(axes, rank)]

    def swapped(self, tables: Table) -> Table:
        """Tables over two variables, with those the other way round."""
        return tables.swapaxes(1, 2)

    def project(self, tables: Table, axes: Axes, rank: int) -> Table:
        """Sum out, of `rank` variables, all that are not in `axes`."""
        for axis in range(rank, 0, -1):
            if axis - 1 not in axes:
                tables = self.total(tables, axis)
        return tables

    def project_product(self, tables: Sequence[Table], axes: Axes, rank: int) -> Table:
        """The projection of a product, which a semiring may find without forming the product."""
        return self.project(self.product(tables), axes, rank)

    def chained(self, left: Table, right: Table) -> Table:
        """Tables over (a, b) and over (b, c), multiplied, with b summed out."""
        terms = [self.spread(self.swapped(left), (0, 1), 3), self.spread(right, (0, 2), 3)]
        return self.project_product(terms, (1, 2), 3)

    def total(self, tables: Table, axis: int) -> Table:
        totals: Table = self.plus.reduce(tables, axis, tables.dtype)
        return totals


@cache
def _spreading(axes: Axes, rank: int) -> tuple[slice | None, ...]:
    return (slice(None), *(slice(None) if axis in axes else None for axis in range(rank)))


class _LogMax(Semiring):
    chained_states = 24


class _LogSum(Semiring):
    chained_states = 48

    def chained(self, left: Table, right: Table) -> Table:
        """A matrix product of shifted exponentials, wherever none of its terms can underflow."""
        peaks = (
            left.max(2, keepdims=True, initial=_LOWEST),
            right.max(1, keepdims=True, initial=_LOWEST),
        )
        gaps = left - peaks[0], right - peaks[1]
        if any(((gap < _SAFE_GAP) & (gap > -np.inf)).any() for gap in gaps):
            return super().chained(left, right)
        totals: Table = log_of(np.exp(gaps[0]) @ np.exp(gaps[1])) + peaks[0] + peaks[1]
        return totals

    def project(self, tables: Table, axes: Axes, rank: int) -> Table:
        """On a large table, one exponential per entry beats a log-add for every pair."""
        if tables.size < _LARGE or len(axes) == rank:
            return super().project(tables, axes, rank)
        summed = [axis + 1 for axis in range(rank) if axis not in axes]
        # With the summed axes first, NumPy adds whole rows at a time.
        moved = tables.transpose(*summed, *(n for n in range(tables.ndim) if n not in summed))
        rows = moved.reshape(-1, *moved.shape[len(summed) :])
        peak = np.maximum.reduce(rows, initial=_LOWEST)
        shifted = rows - peak
        totals: Table = peak + log_of(np.add.reduce(np.exp(shifted, out=shifted)))
        return totals


LOG_SUM = _LogSum("log-sum", np.logaddexp, np.add, -np.inf, 0.0, log_of)
LOG_MAX = _LogMax("log-max", np.maximum, np.add, -np.inf, 0.0, log_of)
SUM_PRODUCT = Semiring("sum-product", np.add, np.multiply, 0.0, 1.0, np.asarray)
MAX_PRODUCT = Semiring("max-product", np.maximum, np.multiply, 0.0, 1.0, np.asarray)
MIN_SUM = Semiring("min-sum", np.minimum, np.add, np.inf, 0.0, lambda w: 0.0 - log_of(w))
BOOLEAN = Semiring("boolean", np.logical_or, np.logical_and, False, True, lambda w: w > 0)
# Python's integers, which never overflow.
COUNTING = Semiring("counting", np.add, np.multiply, 0, 1, lambda w: (1 * (w > 0)).astype(object))

SEMIRINGS = {
    semiring.name: semiring
    for semiring in (SUM_PRODUCT, MAX_PRODUCT, LOG_SUM, LOG_MAX, MIN_SUM, BOOLEAN, COUNTING)
}
