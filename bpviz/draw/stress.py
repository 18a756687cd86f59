"""Positions for a graph with cycles: distances on the page that follow distances in the graph."""

import networkx as nx
import numpy as np

from bpviz import progress
from bpviz.algebra.logs import Floats

_ITERATIONS = 120
_NUDGES = 60
_ROOM = 0.82
"""The least distance between two nodes, in edge lengths."""


def stress_layout(network: "nx.Graph[int]") -> dict[int, Floats]:
    """Stress majorisation (Gansner, Koren and North, 2004), in units of one edge."""
    nodes = sorted(network)
    wanted = nx.floyd_warshall_numpy(network, nodes)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    solver = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    # The jitter parts nodes that the graph cannot tell apart.
    points = _unfolded(wanted) + np.random.default_rng(0).normal(0, 0.02, (len(nodes), 2))
    for _ in progress.each("Laying out the graph", range(_ITERATIONS)):
        pull = weights * wanted / _distances(points)
        points = solver @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    points = _parted(points @ np.linalg.svd(points, full_matrices=False)[2].T)
    return dict(zip(nodes, points, strict=True))


def _unfolded(wanted: Floats) -> Floats:
    """Classical scaling: the flat picture that best keeps the squared distances."""
    squares = wanted**2 - (wanted**2).mean(axis=0)
    values, vectors = np.linalg.eigh(-0.5 * (squares - squares.mean(axis=1, keepdims=True)))
    points: Floats = vectors[:, -2:] * np.sqrt(abs(values[-2:]))
    return points


def _parted(points: Floats) -> Floats:
    """Spread a crowded picture, and then push apart the pairs that are still too close."""
    points = points * max(1.0, 1.05 / float(np.median(_distances(points).min(axis=1))))
    for _ in range(_NUDGES):
        distances = _distances(points)
        if distances.min() > 0.97 * _ROOM:
            break
        push = np.maximum(_ROOM / distances - 1, 0) / 2
        points = points + push.sum(axis=1)[:, None] * points - push @ points
    return points


def _distances(points: Floats) -> Floats:
    x, y = points.T
    distances: Floats = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + 1e-18)
    np.fill_diagonal(distances, np.inf)
    return distances
