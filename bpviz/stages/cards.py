"""A trellis's cards and the edges in use at one step, as shapes for files and figures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bpviz.draw.palette import Look
from bpviz.draw.shapes import Box, Shape, around, arrowhead, boxes, path, text
from bpviz.explain.markup import Focus, shortened
from bpviz.model.graph import Point
from bpviz.stages.types import Column, TrellisStage

_TALL, _MOST_WEIGHTS, _SIZE = 40, 6, 14
_Crossing = tuple[int, int]


def cards(stage: TrellisStage, step: int) -> Iterator[Shape]:
    """A card for each state, with the numbers that the run has reached."""
    top = stage["top"]
    for column in (stage["frames"] or [stage["columns"]])[: step + 1][-1]:
        x, known = column["x"], sum(since <= step for since in column["steps"])
        yield from [text((x, top - 34), column["name"], "quiet")] * (not stage["frames"])
        yield text((x, top - 15), column["label"], size=18, weight=600)
        for state in range(len(column["ys"])):
            yield from _card(stage, column, state, known)


def _face(stage: TrellisStage, column: Column, state: int) -> Box:
    at = column["x"], column["ys"][state]
    return around(at, stage["card"]["width"] / 2, stage["card"]["height"] / 2)


def _card(stage: TrellisStage, column: Column, s: int, known: int) -> Iterator[Shape]:
    face, brief = _face(stage, column, s), bool(stage["frames"])
    left, right, y, tall = face.left + 7, face.right - 6, face.centre[1], face.height > _TALL
    yield boxes([face], "state", "raised", 5)
    if known > 2:
        bar = face._replace(right=face.left + face.width * column["bars"][s])
        yield boxes([bar], "band", "accent", 5)
    psi, row = f"ψ {column['psi'][s]}", 19 * tall
    name = shortened(column["states"][s], max(6, 14 - len(psi)) if tall else 7 if brief else 10)
    yield text((left, y - row), name, "ink", "start", _SIZE, 600)
    if known > 2 and (tall or brief):
        yield text((right, y + row), column["short"][s], "ink", "end", _SIZE, 600)
    if brief:
        return
    tabs = [face.left + tab for tab in stage["card"]["tabs"]] or [right, left, left]
    yield text((tabs[0], y - row), psi, "in2", "end" if tall else "start", _SIZE, 600)
    if known > 0:
        alpha = f"{stage['letter']} {column['alpha'][s]}"
        yield text((tabs[1], y), alpha, "in0", "start", _SIZE, 600)
    if known > 1:
        yield text((tabs[2], y + row), f"β {column['beta'][s]}", "in1", "start", _SIZE, 600)


def edges_in_use(stage: TrellisStage, step: int, focus: Focus, entry: int) -> Iterator[Shape]:
    """Backpointers, a path, and the edges that feed the state `entry` of the column at work."""
    columns, gaps = stage["columns"], stage["gaps"]

    def ends(gap: int, crossing: _Crossing) -> tuple[Point, Point]:
        (left, sources), (right, targets) = gaps[gap]["left"], gaps[gap]["right"]
        return (left, sources[crossing[0]]), (right, targets[crossing[1]])

    def lit(gap: int, crossings: Sequence[_Crossing], look: Look, along: float) -> Iterator[Shape]:
        yield path([ends(gap, crossing) for crossing in crossings], look, "out")
        cells, width = (
            stage["patterns"][gaps[gap]["pattern"]]["cells"],
            len(gaps[gap]["right"][1]),
        )
        for i, j in crossings if len(crossings) <= _MOST_WEIGHTS and not stage["frames"] else ():
            (x0, y0), (x1, y1) = ends(gap, (i, j))
            at, weight = (x0 + along * (x1 - x0), y0 + along * (y1 - y0)), cells[i * width + j]
            yield boxes([around(at, 3.8 * len(weight) + 3, 9)], "dots", "paper", 4)
            yield text(at, weight, size=_SIZE, weight=600)

    def ring(t: int, state: int) -> Shape:
        return boxes([_face(stage, columns[t], state)], "line", "out", 5)

    for gap, crossings in enumerate(gaps[:step]):
        winners = crossings.get("winners", ())
        for winner in winners:
            tied = sum(other[1] == winner[1] for other in winners) > 1
            source, target = ends(gap, winner)
            yield path([[source, target]], "dashed" if tied else "edge", "ink")
            yield path([arrowhead(target, source, 11)], "arrowheads", "ink")
    stations = [0, *focus["path"], 0] if focus.get("path") else []
    for gap, (before, state) in enumerate(pairwise(stations)):
        if state is not None and gap < len(columns):
            yield ring(gap, state)
        if before is not None and state is not None:
            yield from lit(gap, [(before, state)], "bold", 0.5)
    if "column" in focus and focus.get("shadeColumn"):
        yield from (ring(focus["column"], s) for s in range(len(columns[focus["column"]]["ys"])))
    if "column" in focus and focus.get("pass"):
        yield ring(focus["column"], entry)
    if "gap" in focus:
        gap, forward = focus["gap"], focus.get("pass") == "forward"
        is_open, width = (
            stage["patterns"][gaps[gap]["pattern"]]["open"],
            len(gaps[gap]["right"][1]),
        )
        possible = (divmod(cell, width) for cell, weighs in enumerate(is_open) if weighs)
        feeding = [crossing for crossing in possible if crossing[forward] == entry]
        won = [ends(gap, winner) for winner in gaps[gap].get("winners", ()) if winner[1] == entry]
        yield path(won, "bold", "out")
        yield from lit(gap, feeding, "thin" if won else "line", 0.36 if forward else 0.64)
