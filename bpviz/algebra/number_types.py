"""Floats, or decimals with as many digits as a calculation needs, behind the same NumPy code."""

import decimal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Table

_FLOAT_DIGITS = 16
_as_decimals = np.frompyfunc(decimal.Decimal, 1, 1)


@dataclass(frozen=True)
class NumberType:
    """Numbers with this many significant digits. Past a float's, arrays hold `Decimal` objects."""

    digits: int

    def array(self, values: ArrayLike) -> Table:
        """The floats as numbers of this type, with no rounding."""
        floats = as_floats(values)
        return floats if self.digits == _FLOAT_DIGITS else np.asarray(_as_decimals(floats), object)

    @contextmanager
    def arithmetic(self) -> Iterator[None]:
        """Inside the block, decimals keep `digits`, and 1/0 and 0/0 quietly give inf and NaN."""
        with (
            np.errstate(all="ignore"),
            decimal.localcontext(decimal.Context(self.digits, traps=[])),
        ):
            yield


FLOATS = NumberType(_FLOAT_DIGITS)


def type_of(table: Table) -> NumberType:
    """The type of an array's numbers, within the `arithmetic` block in which it is being used."""
    return NumberType(decimal.getcontext().prec) if table.dtype == object else FLOATS


def as_floats(values: ArrayLike) -> Floats:
    """Numbers of either type, each rounded to the nearest float."""
    return np.asarray(values, np.float64)
