"""Whether typed numbers are the expected ones, but for rounding and, where allowed, for scale.

Rounding and a free scale together would forgive (52, 30) for (51, 30). So two digits are enough
only at the scales that people use, and any other scale needs exact numbers or three digits.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bpviz.algebra.logs import Floats, log_total
from bpviz.practice.typed import Typed

LARGEST_LOG = 690
_EXACT = 1e-9


def agrees(typed: Typed, logs: Floats, any_scale: bool, digits: int = 2) -> bool:
    """`digits` is how many the largest entry must have right."""
    if right_entries(typed, logs, any_scale, digits).all():
        return True
    return any_scale and _in_proportion(typed, logs.ravel())


def right_entries(
    typed: Typed, logs: Floats, any_scale: bool, digits: int = 2
) -> NDArray[np.bool_]:
    """At whichever usual scale suits most: as they are, adding to 1 or 100, or with 1 on top."""
    logs = logs.ravel()
    if not typed.values.any() or logs.max() == -np.inf:
        return np.asarray((typed.values == 0) & (logs == -np.inf))
    total = log_total(logs)
    shifts = [0, total, total - math.log(100), logs.max()] if any_scale else [0]
    units = _units(typed, digits)
    # From the third digit on, cutting a number short is as good as rounding it.
    slack = units * np.where(typed.values / 99.99 >= units, 1 - 1e-6, 0.5 + 1e-6)
    slack = np.maximum(slack, typed.leeway * typed.values)
    found = [np.abs(typed.values - _weights(logs - shift)) <= slack for shift in shifts]
    return np.asarray(max(found, key=np.count_nonzero))


def exact_entries(typed: Typed, logs: Floats) -> NDArray[np.bool_]:
    return np.isclose(typed.values, _weights(logs.ravel()), rtol=_EXACT, atol=0)


def _in_proportion(typed: Typed, logs: Floats) -> bool:
    possible = logs > -np.inf
    if not possible.any() or np.any((typed.values > 0) != possible):
        return False
    # An entry that is exactly right shows that nothing was rescaled.
    if exact_entries(typed, logs)[possible].any():
        return False
    values, logs = typed.values[possible], logs[possible]
    units = np.where(typed.units < 1, _units(typed, 3), 0)[possible]
    slack = units / values / 2 + typed.leeway
    shifts = np.log(values) - logs
    return bool((shifts + np.log1p(-slack)).max() <= (shifts + np.log1p(slack)).min())


def _units(typed: Typed, digits: int) -> Floats:
    coarsest = 10.0 ** (math.ceil(math.log10(typed.values.max())) - digits)
    return np.minimum(typed.units, coarsest)


def _weights(logs: Floats) -> Floats:
    return np.exp(np.minimum(logs, LARGEST_LOG))
