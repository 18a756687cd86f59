"""Sum-product in plain floats, which is quicker than in logs: no message takes an exponential.

Nothing here notices an overflow or an underflow, so the caller must know that there will be none.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_letters

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes, Semiring, Shape, Table, Term

SAFE_LOG = 690.0
"""A number whose log is within this of 0 is an ordinary float, with all its digits."""

# Past this many, multiplying the terms two at a time is quicker than one call of `einsum`.
_MOST_TERMS = 10

_ones = lru_cache(np.ones)


class _Floats(Semiring):
    def sum_of_product(self, terms: Sequence[Term], kept: Axes, shape: Shape) -> Table:
        if not 0 < len(terms) <= _MOST_TERMS:
            return super().sum_of_product(terms, kept, shape)
        found: Table = terms[0][0]
        axes = terms[0][1]
        if len(shape) == len(kept) == 1:
            for table, _ in terms[1:]:
                found = found * table
            return found
        if len(terms) == 1 and len(axes) == len(kept) == len(shape):
            return found
        if len(shape) == len(terms) == 2 and len(axes) == len(kept) == 1 and axes != kept:
            table, own = terms[1]
            if len(own) == table.ndim == 2:
                # A message through a pairwise table is a matrix product.
                return found.dot(table if kept[0] else table.T)  # type: ignore[no-any-return]
        tables, axes_of_each = zip(*terms)  # noqa: B905
        subscripts, ones = _subscripts(axes_of_each, kept, shape)
        return np.einsum(subscripts, *tables, *ones)  # type: ignore[no-any-return]


class _Rescaled(_Floats):
    def sum_of_product(self, terms: Sequence[Term], kept: Axes, shape: Shape) -> Table:
        tables = super().sum_of_product(terms, kept, shape)
        if len(kept) == len(shape):
            return tables
        rows = tables.reshape(-1, math.prod(shape[axis] for axis in kept))
        return (rows * (1 / totals_of(rows))[:, None]).reshape(tables.shape)


FLOATS = _Floats("floats", np.add, np.multiply, 0.0, 1.0, np.asarray)
RESCALED = _Rescaled("rescaled", np.add, np.multiply, 0.0, 1.0, np.asarray)
"""Whatever has a variable summed out is scaled to sum to 1, so any chain stays in range."""


def totals_of(tables: Floats) -> Floats:
    """The sum of each table of a stack. Over short rows, a matrix product is the quickest sum."""
    rows = tables.reshape(len(tables), -1)
    totals: Floats = rows @ _ones(rows.shape[1])
    return totals


@lru_cache(maxsize=4096)
def _subscripts(terms: tuple[Axes, ...], kept: Axes, shape: Shape) -> tuple[str, list[Floats]]:
    """The sum in `einsum`'s notation, and a term of ones for each variable that is in no other."""
    missing = sorted(set(range(len(shape))).difference(*terms))
    *given, found = (
        "..." + "".join(ascii_letters[a] for a in axes) for axes in (*terms, *zip(missing), kept)
    )
    return f"{','.join(given)}->{found}", [_ones(shape[axis]) for axis in missing]
