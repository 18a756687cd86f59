"""The size of everything drawn for a node, and a free place beside it for its name and belief."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from math import floor
from typing import NamedTuple

from bpviz import progress
from bpviz.draw.names import Typeset, typeset
from bpviz.draw.shapes import Box, Edges, around, enclosing, shared_area
from bpviz.model.graph import FactorGraph, Node, Point
from bpviz.stages.pictures import RADIUS, Diagram

CAPTION_SIZE = 15
BADGE_WIDTH = 80
BADGE_ROW = 18
MOST_BADGE_ROWS = 4
GAUSSIAN_BADGE_ROWS = 3
MOST_VALUES_CARRIED = 5

_LONGEST_INSIDE = {"variable": 5, "factor": 3}
_LONGEST_CAPTION = 22
_CAPTION_HEIGHT = 20
_GAP = 9
_FURTHER = 22
_BLANK = Box(-400, -260, 400, 260)
"""An empty canvas has room for a dozen variables and their beliefs."""
_MARGIN = 46
_UNDER_EDGE = 24
_SLANTED_MESSAGES = 28
_CELL = 160
_USUAL_CANVAS = (840, 530)
_SIDES = ((0, -1), (0, 1), (1, 0), (1, -1), (1, 1), (-1, -1), (-1, 1), (-1, 0))


class Placement(NamedTuple):
    """Where a node, its name and its belief go. `inside` says whether the name is in the node."""

    node: Node
    at: Point
    label: Typeset
    label_at: Point
    label_size: int
    inside: bool
    badge: Box | None

    @property
    def caption(self) -> Box | None:
        """Where the name stands, if that is outside the node."""
        if self.inside:
            return None
        return around(self.label_at, _caption_width(self.label) / 2, _CAPTION_HEIGHT / 2)


class Crowd:
    """Boxes filed by grid cell, so that looking for a free place costs the same in any graph."""

    def __init__(self, most: int = 30) -> None:
        """A cell forgets any boxes after its first `most`."""
        self._most = most
        self._cells: defaultdict[tuple[int, int], list[Edges]] = defaultdict(list)

    def add(self, box: Edges) -> None:
        """Mark a box as taken."""
        for cell in self._cells_of(box):
            if len(cell) < self._most:
                cell.append(box)

    def add_edge(self, start: Point, end: Point, half_width: float, clear: int = 40) -> None:
        """Mark the room along an edge as taken, from a distance `clear` of its ends."""
        across, down = end[0] - start[0], end[1] - start[1]
        for share in _sampled_shares(math.hypot(across, down) or 1, clear):
            x, y = start[0] + share * across, start[1] + share * down
            self.add((x - half_width, y - half_width, x + half_width, y + half_width))

    def overlap(self, box: Edges, enough: float = math.inf) -> float:
        """How much of a box is taken already, as an area. Counting stops once it is `enough`."""
        area, (left, top, right, bottom) = 0.0, box
        for cell in self._cells_of(box):
            for other in cell:
                # Most boxes are clear of it, and comparing is far quicker than measuring.
                if other[0] < right and other[2] > left and other[1] < bottom and other[3] > top:
                    area += shared_area(box, other)
                    if area >= enough:
                        return area
        return area

    def take_least_crowded(self, options: Iterable[Edges]) -> Box:
        """The first of the boxes that overlap least, which is then marked as taken."""
        best: Edges = (0, 0, 0, 0)
        least = math.inf
        for box in options:
            if (overlap := self.overlap(box, least)) < least:
                best, least = box, overlap
            if not least:
                break
        self.add(best)
        return Box(*best)

    def _cells_of(self, box: Edges) -> list[list[Edges]]:
        left, top, right, bottom = box
        column, row = floor(left / _CELL), floor(top / _CELL)
        last_column, last_row = floor(right / _CELL), floor(bottom / _CELL)
        if column == last_column and row == last_row:
            return [self._cells[column, row]]
        if last_column - column + last_row - row == 1:
            return [self._cells[column, row], self._cells[last_column, last_row]]
        cells = product(range(column, last_column + 1), range(row, last_row + 1))
        return [*map(self._cells.__getitem__, cells)]


def placements(diagram: Diagram) -> list[Placement]:
    """For each drawn node in turn, the least crowded place beside it for its name and belief."""
    graph, crowd = diagram.model, Crowd()
    drawn = list(zip(diagram.drawn, diagram.points, strict=False))
    for node, (x, y) in drawn:
        radius = RADIUS[node.kind]
        crowd.add((x - radius, y - radius, x + radius, y + radius))
    for one, other in progress.each("Drawing the edges", [*diagram.segments()]):
        crowd.add_edge(one, other, 9, clear=40 if diagram.picture == "factor" else 8)
    # In layers, an edge from a parent slants past the side of a variable, with its messages.
    for ends in graph.links if diagram.picture == "factor" and graph.conditionals else ():
        (x0, y0), (x1, y1) = (diagram.points[end] for end in ends)
        if x0 != x1 and y0 != y1:
            crowd.add(around(((x0 + x1) / 2, (y0 + y1) / 2), _SLANTED_MESSAGES))
    sizes = _inside_sizes(graph)
    return [
        _place(graph, node, point, sizes[node.kind], crowd)
        for node, point in progress.each("Placing the labels", drawn)
    ]


def bounds(places: list[Placement], also: Box | None = None) -> Box:
    """The box that holds a whole graph, with a margin, and `also`."""
    boxes = [_BLANK]
    if places:
        xs, ys = zip(*(place.at for place in places), strict=True)
        boxes = [around((pick(xs), pick(ys)), _MARGIN) for pick in (min, max)]
    boxes += [box for place in places for box in (place.badge, place.caption) if box]
    return enclosing([*boxes, also] if also else boxes)


def _inside_sizes(graph: FactorGraph) -> dict[str, int | None]:
    """One type size for the names inside each kind of node. Factors' names all fit, or none do."""
    lengths = map(_length, graph.variables)
    longest = max((n for n in lengths if n <= _LONGEST_INSIDE["variable"]), default=1)
    factor = max((_length(factor.name) for factor in graph.factors), default=1)
    return {
        "variable": (22, 21, 19, 17, 15)[longest - 1],
        "factor": (20, 18, 16)[factor - 1] if factor <= _LONGEST_INSIDE["factor"] else None,
    }


@lru_cache(maxsize=16384)
def _length(name: str) -> int:
    return math.ceil(typeset(name).letters)


def _place(graph: FactorGraph, node: Node, at: Point, size: int | None, crowd: Crowd) -> Placement:
    inside = size is not None and _length(node.name) <= _LONGEST_INSIDE[node.kind]
    label = typeset(node.name, _LONGEST_CAPTION)
    states = len(graph.variables[node.name]) if node.kind == "variable" else 0
    rows = states if states <= MOST_BADGE_ROWS else 2
    if states and graph.gaussian:
        rows = GAUSSIAN_BADGE_ROWS
    if states and graph.is_observed(node.name):
        rows = 1
    own_width = 0 if inside else _caption_width(label)
    width = max(BADGE_WIDTH if rows else 0, own_width)
    caption = 0 if inside else _CAPTION_HEIGHT
    if not width:
        return Placement(node, at, label, at, size or 0, True, None)
    box = crowd.take_least_crowded(
        _beside(at, RADIUS[node.kind], width, caption + rows * BADGE_ROW)
    )
    middle = box.centre[0]
    # A name keeps to the side of its node, where it belongs even while there is no belief.
    is_last = rows > 1 and box.bottom < at[1]
    top, y = (box.top, box.bottom - caption) if is_last else (box.top + caption, box.top)
    badge = Box(middle - BADGE_WIDTH / 2, top, middle + BADGE_WIDTH / 2, top + rows * BADGE_ROW)
    slack = (width - own_width) / 2
    label_at = at if inside else (min(max(at[0], middle - slack), middle + slack), y + caption / 2)
    label_size = size if inside and size else CAPTION_SIZE
    return Placement(node, at, label, label_at, label_size, inside, badge if rows else None)


def _beside(at: Point, radius: int, width: float, height: float) -> Iterator[Edges]:
    for right, down in _offsets(radius, width, height):
        x, y = at[0] + right, at[1] + down
        yield x - width / 2, y - height / 2, x + width / 2, y + height / 2


@lru_cache(maxsize=1024)
def _offsets(radius: int, width: float, height: float) -> list[Point]:
    """From a node to the middle of each place beside it, the best first."""
    offsets = []
    for further, (across, down) in product((0, _FURTHER), _SIDES):
        reach = further + radius + (1 if across and down else _GAP)
        offsets.append((across * (reach - 10 * abs(down) + width / 2), down * (reach + height / 2)))
    return offsets


@lru_cache(maxsize=1024)
def _sampled_shares(length: float, clear: int) -> list[float]:
    """How far along an edge to sample it. Of a very long one, only the ends are near anything."""
    near = range(clear, int(min(length / 2, 170)) + 12, 24)
    return [d / length for d in (*near, *(length - d for d in near if 2 * d < length - 12))]


def room_for_message(start: Point, end: Point, lines: int) -> Box:
    """What a message of so many lines needs under its edge. Beside a steep edge it needs none."""
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    is_level = abs(start[0] - end[0]) > abs(start[1] - end[1])
    return Box(x, y, x, y + is_level * (_UNDER_EDGE + lines * BADGE_ROW))


def _caption_width(label: Typeset) -> float:
    return label.letters * CAPTION_SIZE * 0.56 + 4


def fits_better_stacked(*boxes: Box) -> bool:
    """Whether drawings come out larger one above another than side by side."""

    def scale(width: float, height: float) -> float:
        return min(min(width / b.width, height / b.height) for b in boxes)

    width, height = _USUAL_CANVAS
    return scale(width, height / len(boxes)) > scale(width / len(boxes), height)
