"""Beliefs at many temperatures at once, and the temperatures at which a decision flips."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpviz import progress
from bpviz.algebra.annealing import at_temperatures
from bpviz.algebra.logs import Floats, ties_with
from bpviz.inference.passes import two_passes
from bpviz.inference.structure import structure_of
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph

_ENTRIES_AT_A_TIME = 4_000_000
_REFINEMENTS = 4
# Stands in for 0, at which the tempered sum is the max to every digit.
_COLDEST = 1e-300


class Flip(NamedTuple):
    """Cooling through `temperature`, a variable's likeliest state goes from `hot` to `cold`."""

    variable: int
    hot: int
    cold: int
    temperature: float


def powered_beliefs(model: FactorGraph, temperatures: Floats) -> list[Floats]:
    """For each variable, the logs of its beliefs to the power T, with a row per temperature."""
    structure = structure_of(model)
    entries = sum(map(math.prod, structure.forest.graph.shapes))
    batches = 1 + entries * len(temperatures) // _ENTRIES_AT_A_TIME
    parts = []
    split = np.array_split(np.maximum(temperatures, _COLDEST), min(batches, len(temperatures)))
    for batch in progress.each("Cooling", split):
        with progress.subtask():
            run = two_passes(structure.forest, at_temperatures(batch))
            parts.append([logs.T for logs in Trace(model, run, structure, False).whole_beliefs])
    return [np.concatenate(rows) for rows in zip(*parts, strict=True)]


def flips(model: FactorGraph, temperatures: Floats, beliefs: list[Floats]) -> list[Flip]:
    """Find each flip between two of the falling `temperatures`, then close in by false position."""
    found = [(v, *change) for v, logs in enumerate(beliefs) for change in _changes(logs)]
    if not found:
        return []

    def lead(logs: list[Floats], rows: list[int]) -> Floats:
        pairs = zip(found, rows, strict=True)
        return np.array(
            [logs[v][row, hot] - logs[v][row, cold] for (v, hot, cold, _), row in pairs]
        )

    rows = [row for *_, row in found]
    warm, cool = temperatures[[row - 1 for row in rows]], temperatures[rows]
    ahead, behind = np.maximum(lead(beliefs, [row - 1 for row in rows]), 0), lead(beliefs, rows)
    for _ in range(_REFINEMENTS):
        guess = warm + (cool - warm) * ahead / (ahead - behind)
        # Flips are often shared, by symmetry or because the model repeats itself.
        distinct, which = np.unique(guess.round(12), return_inverse=True)
        now = lead(powered_beliefs(model, distinct), which.tolist())
        still = now >= 0
        warm, ahead = np.where(still, guess, warm), np.where(still, now, ahead)
        cool, behind = np.where(still, cool, guess), np.where(still, behind, now)
    located = (Flip(*flip[:3], t) for flip, t in zip(found, guess.tolist(), strict=True))
    return sorted(located, key=lambda flip: -flip.temperature)


def _changes(logs: Floats) -> Iterator[tuple[int, int, int]]:
    """The old state, the new one and the row. A tie is not a change until it is broken."""
    best = ties_with(logs, logs.max(axis=1, keepdims=True))
    leaders = best[0]
    for row in (np.flatnonzero((best[1:] != best[:-1]).any(axis=1)) + 1).tolist():
        if (leaders & best[row]).any():
            leaders = leaders & best[row]
        else:
            yield int(leaders.argmax()), int(best[row].argmax()), row
            leaders = best[row]
