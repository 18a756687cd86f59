"""Tidy positions. A network is in layers; a tree's longest path runs left to right, with its
branches hanging off it; and in any other graph, distances on the page follow those in the graph.
"""

import math
from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

import networkx as nx
import numpy as np

from bpviz import progress
from bpviz.draw.layers import ROW, layered
from bpviz.draw.names import typeset
from bpviz.draw.shapes import Box
from bpviz.draw.stress import stress_layout
from bpviz.model.graph import FactorGraph, Node, Point

ALONG = 104
"""Between neighbours on the spine."""
DOWN = 96
ACROSS = 158
"""Between nodes side by side in a branch, which leaves room for a belief between them."""
_ROOM = 88
_WAYS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_HUB = 6
_MOST_BY_STRESS = 600
_MOST_IN_TRUE_SHAPE = 150
_CANVAS_SHAPE = 1.6
_GRID_ROUNDS = 40
_BETWEEN_PIECES = 150
_LONGEST_ROW = 1500
_LONGEST_IN_LAYERS = 3
_FAR_LETTER, _FAR_MARGIN = 7.6, 14
"""Pixels for each letter of a name in a zoomed-out picture, and for the room around it."""


class _Shape(NamedTuple):
    """A subtree's outline: its least and greatest x at each depth, measured from its top node."""

    left: list[float]
    right: list[float]


_NO_SHAPE = _Shape([], [])
_Branch = tuple[dict[int, tuple[float, int]], _Shape]
"""Each node's x from the anchor and its depth, and the outline of them all."""


def placed(graph: FactorGraph) -> FactorGraph:
    """The graph with a position for every node. Nodes that have one stay put."""
    missing = [node for node in graph.nodes if node not in graph.positions]
    if not missing:
        return graph
    if graph.positions and all(node.kind == "factor" and graph.scope(node) for node in missing):
        return _beside_their_variables(graph, missing)
    tidy = tidied(graph).positions
    below = max((y + _BETWEEN_PIECES for _, y in graph.positions.values()), default=0)
    top = min(tidy[node][1] for node in missing)
    added = {node: (tidy[node][0], tidy[node][1] - top + below) for node in missing}
    return graph.placed_at({**graph.positions, **added})


def _beside_their_variables(graph: FactorGraph, factors: Sequence[Node]) -> FactorGraph:
    """Each goes to the nearest free place to the middle of its scope, below it for choice.

    The table of a variable with no parents goes above that variable.
    """
    points = dict(graph.positions)
    rings = [ring * _ROOM * np.array(_WAYS) for ring in range(1, 12)]
    offsets = np.concatenate([[(0, 0)], *rings])
    for factor in factors:
        scope = [points[Node("variable", name)] for name in graph.scope(factor)]
        is_prior = len(scope) == 1 and graph.factor(factor.name).child is not None
        options = np.mean(scope, axis=0) - (0, is_prior * ROW / 2) + offsets
        taken = np.array(list(points.values()))
        taken = taken[abs(taken - options[0]).max(axis=1) < 13 * _ROOM]
        room = np.linalg.norm(options[:, None] - taken, axis=2).min(axis=1, initial=np.inf)
        x, y = options[(room >= 0.75 * _ROOM).argmax()].tolist()
        points[factor] = round(x), round(y)
    return graph.placed_at(points)


def tidied(graph: FactorGraph) -> FactorGraph:
    """The graph with every node placed afresh, so that few edges cross."""
    network: nx.Graph[int] = nx.Graph()
    network.add_nodes_from(range(len(graph.nodes)))
    network.add_edges_from(graph.links)
    pieces = [_piece(graph, network, members) for members in nx.connected_components(network)]
    points = _shelved(pieces)
    return graph.placed_at({node: points[n] for n, node in enumerate(graph.nodes)})


def _in_layers(graph: FactorGraph, members: set[int]) -> dict[int, Point] | None:
    """A network from its parents down, with each table above its child.

    A chain such as an HMM is left to run from left to right, as books draw it.
    """
    first = len(graph.variables)
    factors = {n: graph.factors[n - first] for n in sorted(members) if n >= first}
    if not factors or any(factor.child is None for factor in factors.values()):
        return None
    number = {graph.nodes[n].name: n for n in sorted(members) if n < first}
    arrows: nx.DiGraph[int] = nx.DiGraph()
    arrows.add_nodes_from(number.values())
    arrows.add_edges_from((number[p], n) for v, n in number.items() for p in graph.parents[v])
    inner = [node for node in arrows if arrows.out_degree(node)]
    is_narrow = all(arrows.in_degree(n) <= 1 and arrows.out_degree(n) <= 2 for n in arrows)
    if is_narrow and _LONGEST_IN_LAYERS <= len(inner) == nx.dag_longest_path_length(arrows):
        return None
    widths = {n: _FAR_MARGIN + _FAR_LETTER * typeset(v, 14).letters for v, n in number.items()}
    points = layered(arrows, widths)
    for node, factor in factors.items():
        x, y = points[number[str(factor.child)]]
        points[node] = x, y - ROW / 2
    return points


def _piece(graph: FactorGraph, network: "nx.Graph[int]", members: set[int]) -> dict[int, Point]:
    if in_layers := _in_layers(graph, members):
        return in_layers
    near = {node: [*network[node]] for node in members}
    if sum(map(len, near.values())) >= 2 * len(members):
        return _with_cycles(network.subgraph(members).copy())
    hub = max(near, key=lambda node: len(near[node]))
    around_hub = nx.single_source_shortest_path_length(network, hub, cutoff=3)
    if len(near[hub]) >= _HUB and len(around_hub) == len(members):
        return _radial(network, hub)
    spine = _spine(graph, network, members)
    on_spine = set(spine)
    points: dict[int, Point] = {}
    x = float(-ALONG)
    outlines: dict[int, _Shape | None] = {1: None, -1: None}
    for node in spine:
        branches = [other for other in near[node] if other not in on_spine]
        if not branches:
            points[node] = (x := x + ALONG), 0
            continue
        halves = [_hang(near, node, tops) for tops in (branches[::2], branches[1::2]) if tops]
        # Below comes first, so that a chain's observations line up under it.
        options = [dict(zip(sides, halves, strict=False)) for sides in ((1, -1), (-1, 1))]
        needs = [_first_free(outlines, option, x + ALONG) for option in options]
        x, hung = min(needs), options[needs.index(min(needs))]
        points[node] = (x, 0)
        for side, (offsets, shape) in hung.items():
            outlines[side] = _merged(outlines[side], shape, x)
            points |= {n: (x + dx, side * depth * DOWN) for n, (dx, depth) in offsets.items()}
    return points


def _first_free(
    outlines: dict[int, _Shape | None], hung: dict[int, _Branch], least: float
) -> float:
    pairs = ((outlines[side], shape) for side, (_, shape) in hung.items())
    return max([least, *(_clearance(outline, shape) for outline, shape in pairs if outline)])


def _spine(graph: FactorGraph, network: "nx.Graph[int]", members: set[int]) -> list[int]:
    """The longest path between unobserved variables, drawn out at its ends where that is neat."""
    variables = [node for node in sorted(members) if node < len(graph.variables)]
    hidden = [node for node in variables if graph.nodes[node].name not in graph.evidence]
    # An HMM's outputs hang below its states, whether or not they have been observed yet.
    parents = {parent for n in variables for parent in graph.parents[graph.nodes[n].name]}
    if len(variables) > len(parents) + 1 > _LONGEST_IN_LAYERS and graph.is_network:
        hidden = [node for node in variables if graph.nodes[node].name in parents]
    ends = hidden if len(hidden) > 1 else variables or sorted(members)

    def farthest(start: int) -> int:
        distance = nx.single_source_shortest_path_length(network, start)
        return max(ends, key=lambda end: (distance[end], network.degree[end]))

    one = farthest(ends[0])
    first, last = sorted([one, farthest(one)])
    path = nx.shortest_path(network, first, last)
    # If every inner variable has a branch, the ends hang theirs to match.
    inner = [network.degree[node] - 2 for node in path[2:-2:2]]
    hanging = min(inner, default=0) if all(network.degree[f] == 2 for f in path[1::2]) else 0
    for _ in range(2):
        branches = [node for node in network[path[0]] if node not in path[:2]]
        leaves = [node for node in branches if network.degree[node] == 1]
        if leaves and len(branches) > hanging:
            path.insert(0, leaves[0])
        path.reverse()
    return path


def _hang(near: dict[int, list[int]], anchor: int, tops: Sequence[int]) -> _Branch:
    """Pack some branches side by side below an anchor."""
    children = {anchor: list(tops)}
    order = [anchor]
    for node in order:
        for child in children[node]:
            children[child] = [other for other in near[child] if other != node]
            order.append(child)
    shapes: dict[int, _Shape] = {}
    shift: dict[int, float] = {}
    for node in reversed(order):
        row, x = _NO_SHAPE, 0.0
        for child in children[node]:
            shape = shapes.pop(child)
            x = shift[child] = 0.0 if row is _NO_SHAPE else _clearance(row, shape)
            row = shape if row is _NO_SHAPE else _merged(row, shape, x)
        for child in children[node]:
            shift[child] -= x / 2
        shapes[node] = _Shape([0.0, *_moved(row.left, -x / 2)], [0.0, *_moved(row.right, -x / 2)])
    offsets = {anchor: (0.0, 0)}
    for node in order:
        x, depth = offsets[node]
        for child in children[node]:
            offsets[child] = x + shift[child], depth + 1
    del offsets[anchor]
    return offsets, _Shape(shapes[anchor].left[1:], shapes[anchor].right[1:])


def _clearance(before: _Shape, after: _Shape) -> float:
    """The least x at which `after` stands clear to the right of `before`."""
    return float(max(map(sub, before.right, after.left))) + ACROSS


def _merged(before: _Shape | None, after: _Shape, x: float) -> _Shape:
    left, right = before or _NO_SHAPE
    return _Shape(
        left + _moved(after.left[len(left) :], x),
        _moved(after.right, x) + right[len(after.right) :],
    )


def _moved(side: list[float], by: float) -> list[float]:
    return [x + by for x in side] if by else side


def _radial(network: "nx.Graph[int]", hub: int) -> dict[int, Point]:
    """A star: each leaf gets an equal slice of the circle, and a parent the middle of its own."""
    tree = nx.bfs_tree(network, hub)
    depth = nx.single_source_shortest_path_length(tree, hub)
    order = list(nx.dfs_postorder_nodes(tree, hub))
    leaves = [node for node in order if not tree[node]]
    angle = {leaf: math.tau * place / len(leaves) for place, leaf in enumerate(leaves)}
    for node in order:
        angle.setdefault(node, float(np.mean([angle[child] for child in tree[node]] or [0])))
    inner = max(1.25 * ALONG, len(leaves) * DOWN / math.tau)
    radius = {node: depth[node] and inner + (depth[node] - 1) * ALONG for node in order}
    return {n: (-radius[n] * math.cos(angle[n]), -radius[n] * math.sin(angle[n])) for n in order}


def _with_cycles(network: "nx.Graph[int]") -> dict[int, Point]:
    if len(network) <= _MOST_BY_STRESS:
        points = {node: (x * ALONG, y * ALONG) for node, (x, y) in stress_layout(network).items()}
        return _widened(points) if len(points) > _MOST_IN_TRUE_SHAPE else points
    # Columns by distance from one end, each ordered by where its neighbours stand.
    start = list(nx.bfs_layers(network, min(network)))[-1][0]
    points = {}
    for column, layer in enumerate(nx.bfs_layers(network, start)):
        pull = {n: np.mean([points[m][1] for m in network[n] if m in points] or [0]) for n in layer}
        for row, node in enumerate(sorted(layer, key=pull.__getitem__)):
            points[node] = (column * 1.25 * ALONG, (row - (len(layer) - 1) / 2) * ACROSS)
    width, height = np.ptp([*points.values()], axis=0)
    # In a code, every node is a few edges from any other, so the columns are few and very tall.
    return points if height < 2 * width else _in_a_grid(network, [*points])


def _widened(points: dict[int, Point]) -> dict[int, Point]:
    """The same picture, stretched to the proportions of the canvas if it is narrower."""
    width, height = np.ptp([*points.values()], axis=0)
    stretch = max(1, _CANVAS_SHAPE * height / width)
    return {node: (x * stretch, y) for node, (x, y) in points.items()}


def _in_a_grid(network: "nx.Graph[int]", order: Sequence[int]) -> dict[int, Point]:
    """A grid with the proportions of the canvas. A node and its first leaf share a cell.

    Again and again, each node heads for the middle of its neighbours and takes the cell there.
    """
    leaf_of = {next(iter(network[node])): node for node in order if network.degree[node] == 1}
    leaves = set(leaf_of.values())
    place = {node: n for n, node in enumerate(node for node in order if node not in leaves)}
    ends = np.array([(place[a], place[b]) for a in place for b in network[a] if b in place]).T
    cell = np.array([ACROSS * 1.25, 2 * DOWN if leaves else ACROSS])
    rows = math.ceil(math.sqrt(len(place) * cell[0] / cell[1] / _CANVAS_SHAPE))
    slots = np.column_stack(np.divmod(np.arange(len(place)), rows))
    cells = slots.astype(float)
    for _ in progress.each("Laying out the graph", range(_GRID_ROUNDS)):
        pull = [np.bincount(ends[0], axis[ends[1]]) / np.bincount(ends[0]) for axis in cells.T]
        x, y = np.array(pull) + cells.T / 2
        by_x = x.argsort(kind="stable")
        cells[by_x[np.lexsort((y[by_x], slots[:, 0]))]] = slots
    points = {node: (x, y) for node, (x, y) in zip(place, (cells * cell).tolist(), strict=True)}
    return points | {leaf: (points[n][0], points[n][1] + DOWN - 12) for n, leaf in leaf_of.items()}


def _shelved(pieces: Sequence[dict[int, Point]]) -> dict[int, Point]:
    """Pieces side by side, in rows."""
    points: dict[int, Point] = {}
    x = y = row_height = 0.0
    extents = [_extent(piece) for piece in pieces]
    longest = max([_LONGEST_ROW / 2, *(extent.width for extent in extents)])
    for piece, extent in zip(pieces, extents, strict=True):
        (left, top, *_), width, height = extent, extent.width, extent.height
        if x and x + width > longest:
            x, y, row_height = 0.0, y + row_height + _BETWEEN_PIECES, 0.0
        points |= {n: (round(px - left + x), round(py - top + y)) for n, (px, py) in piece.items()}
        x, row_height = x + width + _BETWEEN_PIECES, max(row_height, height)
    return points


def _extent(points: dict[int, Point]) -> Box:
    xs, ys = zip(*points.values(), strict=True)
    return Box(*map(float, (min(xs), min(ys), max(xs), max(ys))))
