"""Exact samples: the root from its belief, then each cluster from its own, given what is drawn."""

from collections.abc import Sequence

import numpy as np

from bpviz import limits, progress
from bpviz.algebra.logs import Floats
from bpviz.inference.clusters import ClusterGraph, Ints, groups_of
from bpviz.inference.decoding import outwards
from bpviz.inference.forest import Forest


def draw(
    graph: ClusterGraph, forest: Forest, marginals: Sequence[Floats], count: int, seed: int | None
) -> dict[str, Ints]:
    """For each variable, its state in each of `count` samples. `marginals` are the clusters'."""
    limits.check_sampling(count, len(graph), seed)
    rng = np.random.default_rng(seed)
    drawn: dict[str, Ints] = {}
    for cluster, met, new in outwards(graph, forest):
        progress.report("Sampling", len(drawn) / len(graph))
        scope = graph.scopes[cluster]
        table = marginals[cluster].transpose([scope.index(name) for name in (*met, *new)])
        given, free = table.shape[: len(met)], table.shape[len(met) :]
        running = table.reshape(-1, np.prod(free)).cumsum(axis=1)
        rows = np.ravel_multi_index([drawn[name] for name in met], given) if met else 0
        chance, cells = rng.random(count), np.empty(count, np.intp)
        for row, samples in enumerate(groups_of(np.broadcast_to(rows, count), len(running))):
            cells[samples] = running[row].searchsorted(chance[samples] * running[row, -1], "right")
        drawn.update(zip(new, np.unravel_index(cells, free), strict=True))
    return drawn
