"""Sum-product in plain floats, up to scale: whatever has a variable summed out then sums to 1.

No message takes an exponential or a log, and chains of any length stay in range. The caller must
know that the product at any one cluster does too.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes, Semiring, Table

_ones = cache(np.ones)


def totals_of(tables: Floats) -> Floats:
    """The sum of each table of a stack. Over short rows, a matrix product is the quickest sum."""
    rows = tables.reshape(len(tables), -1)
    totals: Floats = rows @ _ones(rows.shape[1])
    return totals


class _Rescaled(Semiring):
    def project_product(self, tables: Sequence[Table], axes: Axes, rank: int) -> Table:
        if len(axes) == rank:
            return self.product(tables)
        if rank == len(tables) == 2 and len(axes) == len(tables[1]) == 1:
            # Messages through one shared pairwise table are a matrix product.
            incoming, table = tables[0].reshape(len(tables[0]), -1), tables[1][0]
            summed: Table = incoming @ (table if axes == (1,) else table.T)
        else:
            summed = super().project_product(tables, axes, rank)
        summed *= (1 / totals_of(summed)).reshape(-1, *[1] * len(axes))
        return summed


RESCALED = _Rescaled("rescaled", np.add, np.multiply, 0.0, 1.0, np.asarray)
