"""A model's graph in TikZ, laid out as in the app; and a trellis."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bpviz.draw.names import typeset
from bpviz.draw.shapes import Box, around
from bpviz.model.chains.chain import Chain
from bpviz.model.graph import Point
from bpviz.stages.pictures import RADIUS, Diagram
from bpviz.stages.placement import Placement, placements
from bpviz.worksheets.document import Picture
from bpviz.worksheets.latex_text import named

# In points, and in points to a pixel of the app's layout.
_WIDTH, _HEIGHT = 470, 330
_LARGEST, _SMALLEST = 0.48, 0.33
_MARGIN = 36
# A node that one strip cuts is whole in the next.
_OVERLAP = 60
_MOST_POSITIONS = 7
_LONGEST_LABEL = 10


def tikz(picture: Picture) -> str:
    """A graph too long to read at the page's width is cut into strips, like lines of text."""
    diagram = Diagram(picture.model, picture.kind)
    places = [*map(_without_badge, placements(diagram))]
    boxes = [around(p.at, 0) for p in places] + [p.caption for p in places if p.caption]
    boxes += [around(point, 0) for line in diagram.lines for point in line.points[1:-1]]
    left, top, right, bottom = zip(*boxes, strict=True)
    box = Box(min(left) - _MARGIN, min(top) - _MARGIN, max(right) + _MARGIN, max(bottom) + _MARGIN)
    tallest = min(_LARGEST, _HEIGHT / box.height)
    strips = math.ceil(box.width * min(_SMALLEST, tallest) / _WIDTH)
    pitch = (box.width - _OVERLAP) / strips
    scale = min(tallest, _WIDTH / (pitch + _OVERLAP))
    cuts = (box.left + n * pitch for n in range(strips))
    windows = (box._replace(left=cut, right=cut + pitch + _OVERLAP) for cut in cuts)
    return "\n\n".join(
        "\n".join(_strip(picture, diagram, places, window, scale)) for window in windows
    )


def _without_badge(place: Placement) -> Placement:
    """On paper a variable has no belief beside it, so its name moves closer."""
    if place.inside or not place.badge or place.badge.top > place.at[1] + RADIUS["variable"]:
        return place
    (x, y), room = place.label_at, place.badge.bottom - place.badge.top
    if y > place.badge.bottom:
        return place
    is_above = place.badge.bottom < place.at[1]
    return place._replace(label_at=(x, y + (room if is_above else room / 2)))


def _strip(
    picture: Picture, diagram: Diagram, places: list[Placement], box: Box, scale: float
) -> Iterator[str]:
    def at(point: Point) -> str:
        return f"({(point[0] - box.left) * scale:.1f},{(box.bottom - point[1]) * scale:.1f})"

    circle, square = (2 * scale * RADIUS[kind] for kind in ("variable", "factor"))
    yield r"\begin{tikzpicture}[x=1pt, y=1pt, inner sep=0pt, line width=0.6pt,"
    yield f"  variable node/.style={{draw, circle, fill=white, minimum size={circle:.1f}pt}},"
    yield f"  factor node/.style={{draw, fill=black, minimum size={square:.1f}pt}},"
    yield "  observed/.style={fill=black!25}, soft/.style={fill=black!12, dashed},"
    yield "  root/.style={double, double distance=1.4pt}]"
    yield rf"\clip (0,0) rectangle {at((box.right, box.top))};"
    for points, head in diagram.lines:
        pieces = (_within(box, *ends) for ends in pairwise(points))
        if line := " ".join(" -- ".join(map(at, piece)) for piece in pieces if piece):
            yield rf"\draw[black!60] {line};"
        if head and box.left - _MARGIN < head[0][0] < box.right + _MARGIN:
            yield rf"\fill[black!60] {' -- '.join(map(at, head))} -- cycle;"
    for place in places:
        node, reach = place.node, 4 * _MARGIN
        if not box.left - reach < place.at[0] < box.right + reach:
            continue
        seen = picture.model.evidence.get(node.name) if node.kind == "variable" else None
        styles = [f"{node.kind} node"]
        styles += ["observed" if isinstance(seen, str) else "soft"] if seen else []
        styles += ["root"] * (node in picture.roots)
        yield rf"\node[{', '.join(styles)}] at {at(place.at)} {{}};"
        colour = ", white" if place.inside and node.kind == "factor" else ""
        size, label = place.label_size * scale / 10, named(place.label)
        yield rf"\node[scale={size:.2f}{colour}] at {at(place.label_at)} {{{label}}};"
    yield r"\end{tikzpicture}"


def _within(box: Box, one: Point, other: Point) -> list[Point]:
    """The part of an edge in a strip. The whole might be longer than TeX can measure."""
    (x0, y0), (x1, y1) = sorted([one, other])
    if x1 < box.left or x0 > box.right:
        return []
    if x0 == x1:
        return [one, other]
    return [
        (x, y0 + (y1 - y0) * (x - x0) / (x1 - x0)) for x in (max(x0, box.left), min(x1, box.right))
    ]


def lattice_tikz(chain: Chain) -> str:
    """A long trellis comes in strips, each of which starts where the last one ended."""
    starts = range(0, max(len(chain) - 1, 1), _MOST_POSITIONS - 1)
    strips = (range(len(chain))[start : start + _MOST_POSITIONS] for start in starts)
    return "\n\n\\medskip\n".join("\n".join(_columns(chain, strip)) for strip in strips)


def _columns(chain: Chain, positions: range) -> Iterator[str]:
    def label(text: str) -> str:
        return named(typeset(text, _LONGEST_LABEL))

    yield r"\begin{tikzpicture}[x=68pt, y=-24pt, font=\footnotesize, text height=1.6ex,"
    yield "  text depth=0.3ex, state/.style={draw, rounded corners=6pt, minimum width=26pt}]"
    for x, t in enumerate(positions):
        yield rf"\node at ({x},-1.3) {{{label(chain.variables[t])}}};"
        yield rf"\node at ({x},-0.8) {{\itshape {label(chain.labels[t])}}};"
        for row, state in enumerate(chain.states(t)):
            yield rf"\node[state] (s{x}x{row}) at ({x},{row}) {{{label(state)}}};"
        for before, after in np.argwhere(chain.crossing(t)).tolist() if x else ():
            yield rf"\draw[black!60] (s{x - 1}x{before}.east) -- (s{x}x{after}.west);"
    yield r"\end{tikzpicture}"
