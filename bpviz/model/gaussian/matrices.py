"""Vectors and matrices as users give them, checked, with errors that name the entry at fault."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted, quoted

# Mirror entries may differ by this share of their size, as those of a computed inverse do.
_ROUNDING = 1e-9
_FEW = 16


def numbers(subject: str, given: Any, shape: tuple[int, ...]) -> Floats:
    """An array of this shape, or an error about `subject`. A number may stand for a list of one."""
    try:
        array = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        array = None
    fits = array is not None and (array.shape == shape or array.size == math.prod(shape) < 2)
    if array is None or given is None or isinstance(given, bool) or not fits:
        matrix = f"a {'×'.join(map(str, shape))} matrix"
        kinds = "a number", f"a list of {counted(sum(shape), 'number')}", matrix
        raise InputError(f"{subject} must be {kinds[len(shape)]}, not {quoted(given)}.")
    if not _within_limit(array):
        raise InputError(f"{subject} must be finite, and within ±{limits.GAUSSIAN_ENTRY:g}.")
    return array.reshape(shape)


def _within_limit(array: Floats) -> bool:
    # Most are a few numbers, which Python compares sooner than NumPy does.
    if array.size <= _FEW:
        return all(map(limits.GAUSSIAN_ENTRY.__ge__, map(abs, array.ravel().tolist())))
    return bool((abs(array) <= limits.GAUSSIAN_ENTRY).all())


def symmetric(subject: str, scope: Sequence[str], given: Any) -> Floats:
    """A symmetric matrix with a row for each variable of `scope`, or an error about `subject`."""
    matrix = numbers(subject, given, (len(scope), len(scope)))
    if matrix.tobytes() == matrix.T.tobytes():
        return matrix
    scale = np.sqrt(abs(matrix.diagonal()))
    uneven = abs(matrix - matrix.T) > _ROUNDING * np.maximum(abs(matrix), np.outer(scale, scale))
    for i, j in np.argwhere(uneven)[:1].tolist():
        raise InputError(
            f"{subject} is not symmetric: it has {matrix[i, j]:.12g} at ({scope[i]}, {scope[j]}) "
            f"but {matrix[j, i]:.12g} at ({scope[j]}, {scope[i]})."
        )
    return (matrix + matrix.T) / 2


def inverse(subject: str, scope: Sequence[str], matrix: Floats) -> Floats:
    """The inverse of a positive definite matrix. What is 0 but for rounding is made 0."""
    check_positive_definite(subject, scope, matrix)
    found = np.linalg.inv(matrix)
    if not abs(found).max(initial=0) <= limits.GAUSSIAN_ENTRY:
        raise InputError(f"{subject} is too near 0: its inverse passes {limits.GAUSSIAN_ENTRY:g}.")
    found, scale = (found + found.T) / 2, np.sqrt(found.diagonal())
    return np.where(abs(found) < 1e-13 * np.outer(scale, scale), 0.0, found)


def check_positive_definite(subject: str, scope: Sequence[str], matrix: Floats) -> None:
    """Refuse a symmetric matrix that is not positive definite, by the simplest reason why."""
    fault, diagonal = f"{subject} is not positive definite", matrix.diagonal()
    for n in np.flatnonzero(diagonal <= 0)[:1]:
        raise InputError(
            f"{fault}: its diagonal must be above 0, but is {diagonal[n]:g} at {scope[n]}."
        )
    limit = np.outer(np.sqrt(diagonal), np.sqrt(diagonal))
    for i, j in np.argwhere(np.triu(abs(matrix) >= limit, 1))[:1].tolist():
        raise InputError(
            f"{fault}: with this diagonal, the entry at ({scope[i]}, {scope[j]}) must lie "
            f"strictly between ±{limit[i, j]:.4g}, but is {matrix[i, j]:.4g}."
        )
    if np.linalg.eigvalsh(matrix / limit).min(initial=1) < 1 / limits.GAUSSIAN_CONDITION:
        least = np.linalg.eigvalsh(matrix)[0]
        shown = f"{least:.3g}" if least < -1e-12 * diagonal.max() else "0"
        raise InputError(f"{fault}: its least eigenvalue is {shown}, and must be above 0.")
