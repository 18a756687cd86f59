"""A junction tree as a stage: a disc for each clique, and each separator beside its link."""

import html
import math

import numpy as np

from bpviz.inference.junction import CliqueTree
from bpviz.model.graph import Factor, FactorGraph, Point
from bpviz.teaching.markup import Block, shortened
from bpviz.views import figure
from bpviz.views.geometry import Box
from bpviz.views.graph_stage import bare_stage
from bpviz.views.layout import ALONG, tidied

_TYPE_SIZE, _LINE = 16, 20
_MOST_LINES = 5
_BESIDE_LINK = 30


def clique_stage(tree: CliqueTree) -> Block:
    labels = [_lines(bucket.clique) for bucket in tree.cliques]
    tags = [f"C{number}" for number in range(1, len(labels) + 1)]
    radii = [
        round(math.hypot(max(map(len, lines)) * 4.6, len(lines) * _LINE / 2 - 5)) + 9
        for lines in labels
    ]
    points = _positions(tree, scale=(2 * max(radii, default=0) + 84) / (2 * ALONG))
    separators = [
        (
            _beside(
                points[one], points[other], text := shortened(", ".join(tree.separator(link)), 22)
            ),
            text,
            15,
        )
        for link, (one, other) in enumerate(tree.links)
    ]
    discs = figure.markers("variables", points, "circle", 0)
    discs["marker"] |= {"size": [2 * radius for radius in radii], "opacity": 1}
    names = figure.texts("names", [(at, "", _TYPE_SIZE) for at in points])
    names["text"] = ["<br>".join(map(html.escape, lines)) for lines in labels]
    corners = (
        (x - 0.75 * r - 12, y - 0.75 * r - 10) for (x, y), r in zip(points, radii, strict=True)
    )
    captions = [*separators, *((at, tag, 17) for at, tag in zip(corners, tags, strict=True))]
    reach = max(radii, default=0) + 50
    (left, top), (right, bottom) = (
        np.min(points or [(0, 0)], axis=0).tolist(),
        np.max(points or [(0, 0)], axis=0).tolist(),
    )
    box = Box(left - reach, top - reach + 20, right + reach, bottom + reach - 36)
    edges = figure.lines("edges", [(points[one], points[other]) for one, other in tree.links])
    drawn = figure.drawing([edges, discs, names, figure.texts("captions", captions)], box)
    nodes = [
        {
            "id": f"clique:{n}",
            "kind": "clique",
            "name": tags[n],
            "x": x,
            "y": y,
            "radius": radius,
        }
        | {"badge": None, "caption": None, "states": (), "observed": None}
        for n, ((x, y), radius) in enumerate(zip(points, radii, strict=True))
    ]
    return bare_stage("cliques", "Junction tree", drawn, box, nodes, tree.links)


def _lines(variables: tuple[str, ...]) -> list[str]:
    """Short names share lines."""
    names = [shortened(name, 12) for name in variables]
    per_line = max(-(-len(names) // _MOST_LINES), 3 if max(map(len, names)) < 3 else 1)
    return [" ".join(names[start : start + per_line]) for start in range(0, len(names), per_line)]


def _positions(tree: CliqueTree, scale: float) -> list[Point]:
    """Laid out as a factor tree would be, with a factor standing for each link."""
    variables = {str(place): ("only",) for place in range(len(tree.cliques))}
    factors = [Factor(str(n), map(str, link), [[1]]) for n, link in enumerate(tree.links)]
    placed = list(tidied(FactorGraph(variables, factors)).positions.values())
    return [(round(x * scale * 1.15), round(y * scale)) for x, y in placed[: len(variables)]]


def _beside(one: Point, other: Point, text: str) -> Point:
    x, y = (one[0] + other[0]) / 2, (one[1] + other[1]) / 2
    level = abs(one[0] - other[0]) > abs(one[1] - other[1])
    return (x, y - _BESIDE_LINK) if level else (x + _BESIDE_LINK - 8 + 4 * len(text), y)
