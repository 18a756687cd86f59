"""From max-product beliefs to one best assignment."""

from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import ties_with
from bpviz.inference.forest import Forest
from bpviz.inference.propagation import Propagation


class Pick(NamedTuple):
    """A cluster follows its backpointer: the best states of its free variables, given the rest."""

    cluster: int
    given: dict[str, int]
    chosen: dict[str, int]
    ties: int
    """How many joint states were as good, this one included."""


def backtrack(run: Propagation, forest: Forest) -> list[Pick]:
    """Work outwards from the roots, with one joint argmax per cluster.

    Choosing each variable from its own max-marginal could mix two tied assignments into a bad one.
    """
    fixed: dict[str, int] = {}
    picks = []
    for cluster in forest.order:
        scope = run.graph.scopes[cluster]
        free = [name for name in scope if name not in fixed]
        if not free:
            continue
        given = {name: fixed[name] for name in scope if name in fixed}
        # The parent's message is constant on this slice, so its argmax is the backpointer.
        options = run.belief(cluster)[tuple(given.get(name, slice(None)) for name in scope)]
        best = ties_with(options, float(options.max()))
        states = np.unravel_index(best.argmax(), options.shape)
        chosen = dict(zip(free, map(int, states), strict=True))
        fixed.update(chosen)
        picks.append(Pick(cluster, given, chosen, int(np.count_nonzero(best))))
    return picks
