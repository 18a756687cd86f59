"""An answer as a student types it, and whether it is right but for rounding and scale.

Rounding and a free scale together would forgive (52, 30) for (51, 30). So two digits are enough
only at the scales that people use, and any other scale needs exact numbers or three digits.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpviz import limits
from bpviz.algebra.logs import Floats, log_total
from bpviz.errors import InputError, quoted
from bpviz.formats.typed.weights import read_at, read_weight

_PLUS = re.compile(r"(?<=[^eE])\+")
_TIMES = re.compile(r"[*×·⋅]")
_SEPARATORS = (r"\s*;\s*", r",\s+", r"\s+", r",")
_LONG_WHOLE_NUMBER = 5
_EXACT = 1e-9


class Typed(NamedTuple):
    """The numbers of an answer, and how finely each was written."""

    values: Floats
    units: Floats
    """The value of each one's last digit; 0 for a fraction or a sum, which is meant exactly."""
    leeway: float = 1e-9
    """The share by which any may be off, because of the numbers that they were worked from."""


def read_answer(cells: Sequence[str], labels: Sequence[str]) -> Typed:
    """Read a cell for each of `labels`. The first cell may hold them all, as `(2, 4)`."""
    texts = [cell.strip() for cell in cells][: len(labels)]
    texts += [""] * (len(labels) - len(texts))
    if len(texts) > 1 and not any(texts[1:]):
        splits = (re.split(separator, texts[0].strip("()[] ")) for separator in _SEPARATORS)
        texts = next((parts for parts in splits if len(parts) == len(labels)), texts)
    named = zip(labels, texts, strict=True)
    values = [read_at(f"At {label}", text, _evaluated) for label, text in named]
    return Typed(np.array(values), np.array([*map(_unit, texts, values)]))


def _evaluated(text: str) -> float:
    """The value of a sum of products, such as `2*3+4`."""
    if not text:
        raise InputError("there is no number yet")
    terms = [_TIMES.split(term) for term in _PLUS.split(text)]
    if not all(factor.strip() for term in terms for factor in term):
        raise InputError(f"{quoted(text)} is unfinished")
    value = sum(math.prod(map(read_weight, term)) for term in terms)
    if not math.isfinite(value):
        raise InputError(f"{quoted(text)} is too large")
    return value


def _unit(text: str, value: float) -> float:
    if _PLUS.search(text) or _TIMES.search(text) or "/" in text:
        return 0.0
    if not value:
        return math.inf
    digits = re.sub(r"\D", "", text.lower().partition("e")[0]).lstrip("0")
    # 144000 may be 143520 rounded, but 120 is not meant as a rounded 124.
    if text.isdecimal() and len(digits) >= _LONG_WHOLE_NUMBER:
        digits = digits.rstrip("0").ljust(3, "0")
    return 10.0 ** (math.floor(math.log10(value) + 1e-12) - len(digits) + 1)


def agrees(typed: Typed, logs: Floats, any_scale: bool, digits: int = 2) -> bool:
    """Whether the answer is `logs`, with at least `digits` right in its largest entry."""
    if right_entries(typed, logs, any_scale, digits).all():
        return True
    return any_scale and _in_proportion(typed, logs.ravel())


def right_entries(
    typed: Typed, logs: Floats, any_scale: bool, digits: int = 2
) -> NDArray[np.bool_]:
    """Which entries are right, at the best of the usual scales: raw, total 1 or 100, or top 1."""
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
    """Which entries are right with no rounding and no rescaling."""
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
    return np.exp(np.minimum(logs, limits.PRACTICE_LOG))
