"""Gaussian factors, written out."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bpviz.algebra.canonical import Normal
from bpviz.algebra.logs import Floats
from bpviz.teaching.markup import Block, Rich, mark, shortened
from bpviz.teaching.numbers import write_weight

MOST_VARIABLES_SHOWN = 8


def number(value: float) -> str:
    if not math.isfinite(value):
        return "–"
    sign = "−" if value < 0 else ""
    return sign + write_weight(math.log(abs(value))).text if value else "0"


@lru_cache(maxsize=1 << 14)
def short(value: float) -> str:
    """As it fits on a badge or in a heat map."""
    text = f"{value + 0.0:.0f}" if 100 <= abs(value) < 1e5 else f"{value + 0.0:.3g}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def bracketed(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def signed(value: float) -> str:
    """A term that follows another."""
    return f" {'−' if value < 0 else '+'} {number(abs(value))}"


def relation(*values: float) -> str:
    exact = all(not value or write_weight(math.log(abs(value))).exact for value in values)
    return " = " if exact else " ≈ "


def cleaned(numbers: Floats) -> Floats:
    """With what is 0 but for rounding made 0. In a matrix that is judged by row and column."""
    if numbers.ndim == 1:
        return np.where(abs(numbers) < 1e-14 * abs(numbers).max(initial=0), 0.0, numbers)
    scale = np.sqrt(abs(numbers.diagonal()))
    return np.where(abs(numbers) < 1e-13 * np.outer(scale, scale), 0.0, numbers)


def tidy(density: Normal) -> Normal:
    """With a mean that is 0 but for rounding made 0."""
    negligible = abs(density.mean) < 1e-13 * math.sqrt(abs(density.variance))
    return density._replace(mean=0.0) if negligible else density


def normal(density: Normal) -> str:
    return f"N({number(tidy(density).mean)}, {number(density.variance)})"


def sub(letter: str, below: str) -> Rich:
    return [letter, mark("sub", below)]


def grid(
    label: Rich, rows: Sequence[str], columns: Sequence[str], cells: list[str], role: str
) -> Block:
    axes = [{"name": "", "states": [*map(shortened, names)]} for names in (rows, columns)]
    return {"label": label, "axes": axes, "cells": cells, "role": role}


def factor_table(label: Rich, scope: Sequence[str], table: Floats, role: str) -> Block:
    """Λ, with η as a last column."""
    entries = np.column_stack([cleaned(table[:-1, :-1]), cleaned(table[:-1, -1])])
    return grid(label, scope, [*scope, "η"], [*map(number, entries.ravel().tolist())], role)
