"""An answer as a student types it: its numbers, and how finely each was written."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, quoted
from bpviz.formats.typed.weights import read_weight

_PLUS = re.compile(r"(?<=[^eE])\+")
_TIMES = re.compile(r"[*×·⋅]")
_SEPARATORS = (r"\s*;\s*", r",\s+", r"\s+", r",")
_LONG_WHOLE_NUMBER = 5


class Typed(NamedTuple):
    values: Floats
    units: Floats
    """The value of each one's last digit; 0 for a fraction or a sum, which is meant exactly."""
    leeway: float = 1e-9
    """The share by which any may be off, because of the numbers that they were worked from."""


def read_answer(cells: Sequence[str], labels: Sequence[str]) -> Typed:
    """`labels` name the entries. They may all have been put in the first cell, as `(2, 4)`."""
    texts = [cell.strip() for cell in cells][: len(labels)]
    texts += [""] * (len(labels) - len(texts))
    if len(texts) > 1 and not any(texts[1:]):
        splits = (re.split(separator, texts[0].strip("()[] ")) for separator in _SEPARATORS)
        texts = next((parts for parts in splits if len(parts) == len(labels)), texts)
    numbers = []
    for text, label in zip(texts, labels, strict=True):
        try:
            numbers.append(_read_number(text))
        except InputError as error:
            raise InputError(f"At {label}, {error}.") from None
    values, units = np.array(numbers).T
    return Typed(values, units)


def _read_number(text: str) -> tuple[float, float]:
    if not text:
        raise InputError("there is no number yet")
    terms = [_TIMES.split(term) for term in _PLUS.split(text)]
    if not all(factor.strip() for term in terms for factor in term):
        raise InputError(f"{quoted(text)} is unfinished")
    value = sum(math.prod(map(read_weight, term)) for term in terms)
    if not math.isfinite(value):
        raise InputError(f"{quoted(text)} is too large")
    if terms != [[text]] or "/" in text:
        return value, 0.0
    if not value:
        return 0.0, math.inf
    digits = re.sub(r"\D", "", text.lower().partition("e")[0]).lstrip("0")
    # 144000 may be 143520 rounded, but 120 is not meant as a rounded 124.
    if text.isdecimal() and len(digits) >= _LONG_WHOLE_NUMBER:
        digits = digits.rstrip("0").ljust(3, "0")
    return value, 10.0 ** (math.floor(math.log10(value) + 1e-12) - len(digits) + 1)
