"""Sum-product in plain floats, which is quicker than in logs: no message takes an exponential.

Nothing here notices an overflow or an underflow, so the caller must know that there will be none.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from string import ascii_letters

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes, Semiring, Shape, Table, Term

SAFE_LOG = 690.0
"""A number whose log is within this of 0 is an ordinary float, with all its digits."""

# Past this many, multiplying the terms two at a time is quicker than one call of `einsum`.
_MOST_TERMS = 10

_ones = lru_cache(np.ones)
# On small tables, NumPy's search for other libraries' arrays would take a fifth of the time.
_einsum = inspect.unwrap(np.einsum)


class _Floats(Semiring):
    def sum_of_product(self, terms: Sequence[Term], kept: Axes, shape: Shape) -> Table:
        count, rank = len(terms), len(shape)
        if not 0 < count <= _MOST_TERMS:
            return super().sum_of_product(terms, kept, shape)
        found: Table = terms[0][0]
        if rank == len(kept) and (rank == 1 or (count == 1 and terms[0][1] == kept)):
            for table, _ in terms[1:]:
                found = found * table
            return found
        if rank == count == 2 and len(kept) == 1 and terms[0][1] == (1 - kept[0],):
            table, axes = terms[1]
            if table.ndim == len(axes) == 2:
                # A message through a pairwise table is a matrix product.
                return found.dot(table if kept[0] else table.T)  # type: ignore[no-any-return]
        tables, axes_of_each = zip(*terms)  # noqa: B905
        return _kernel(axes_of_each, kept, shape)(*tables)


class _Rescaled(_Floats):
    def sum_of_product(self, terms: Sequence[Term], kept: Axes, shape: Shape) -> Table:
        tables = super().sum_of_product(terms, kept, shape)
        if len(kept) == len(shape):
            return tables
        rows = tables.reshape(-1, math.prod(shape[axis] for axis in kept))
        rows *= (1 / totals_of(rows))[:, None]
        return rows.reshape(tables.shape)


FLOATS = _Floats("floats", np.add, np.multiply, 0.0, 1.0, np.asarray)
RESCALED = _Rescaled("rescaled", np.add, np.multiply, 0.0, 1.0, np.asarray)
"""Whatever has a variable summed out is scaled to sum to 1, so any chain stays in range."""


def totals_of(tables: Floats) -> Floats:
    """The sum of each table of a stack. Over short rows, a matrix product is the quickest sum."""
    rows = tables.reshape(len(tables), -1)
    totals: Floats = rows @ _ones(rows.shape[1])
    return totals


@lru_cache(maxsize=4096)
def _kernel(terms: tuple[Axes, ...], kept: Axes, shape: Shape) -> Callable[..., Table]:
    """The one NumPy call that sums the product of terms over these axes."""
    if len(terms) == 1 and len(terms[0]) == len(shape):
        summed = tuple(axis - len(shape) for axis in terms[0] if axis not in kept)
        return partial(np.add.reduce, axis=summed)
    # A variable that is in no term gets a term of ones.
    missing = sorted(set(range(len(shape))).difference(*terms))
    *given, found = (
        "..." + "".join(ascii_letters[a] for a in axes) for axes in (*zip(missing), *terms, kept)
    )
    return partial(_einsum, f"{','.join(given)}->{found}", *(_ones(shape[a]) for a in missing))
