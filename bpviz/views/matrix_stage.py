"""Matrices as heat maps, each with a vector beside it."""

from collections.abc import Sequence

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.teaching.gaussian.notation import cleaned, short
from bpviz.teaching.markup import Block, shortened
from bpviz.views.figure import drawing
from bpviz.views.geometry import Box

# As in styles/gaussian.css.
_CELL, _ROW, _LABELS, _HEAD, _BETWEEN = 62, 34, 62, 58, 28


def heat_map(
    title: str, letters: str, matrix: Floats, vector: Floats, looks: Sequence[str] = ()
) -> Block:
    """`letters` name the matrix and the vector. `looks` has a class for each cell of both.

    Heat is an entry's share of the largest, so that only a true zero is blank.
    """
    matrix, vector = cleaned(matrix), cleaned(vector)
    shares = matrix / (abs(matrix).max(initial=0) or 1)
    return {
        "title": title,
        "letters": list(letters),
        "cells": [*map(short, np.column_stack([matrix, vector]).ravel().tolist())],
        "heat": (np.sign(shares) * (0.15 + 0.85 * abs(shares))).round(2).ravel().tolist(),
        "looks": looks,
    }


def matrix_stage(
    identity: str, names: Sequence[str], maps: list[Block], editable: bool = False
) -> Block:
    """A panel's focus may put other `maps` in their place, or ring a `pair` of cells."""
    each = _LABELS + _CELL * (len(names) + 1) + 10
    box = Box(0, 0, len(maps) * (each + _BETWEEN) - _BETWEEN, _HEAD + _ROW * len(names))
    return {
        "kind": "matrices",
        "id": identity,
        "label": " and ".join(shown["title"] for shown in maps),
        "figure": drawing([], box),
        "box": box,
        "names": names,
        "short": [shortened(name, 7) for name in names],
        "maps": maps,
        "editable": editable,
    }
