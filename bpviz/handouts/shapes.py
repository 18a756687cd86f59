"""A Plotly figure of plain lines, markers and labels, as SVG elements.

Graphs and trellises need no more than that, so a page of them can leave Plotly's 5 MB behind.
"""

import html
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from bpviz.draw.figure import Figure

Shape = list[Any]
"""`[tag, attributes, *children]`, where a child is a shape or text."""

_PLAIN_TRACE = {"type", "uid", "mode", "x", "y", "hoverinfo", "line", "marker", "text", "textfont"}
_LINE_SPACING = 1.3
# Plotly centres a label by dropping its baseline this share of the type size.
_DROP = 0.25


def shapes_of(figure: Figure) -> Shape | None:
    """None if it takes Plotly to draw the figure. The classes are those that Plotly would give."""
    layout = figure["layout"]
    if layout.get("xaxis", {}).get("visible", True) or not all(map(_is_plain, figure["data"])):
        return None
    if layout.get("shapes") or layout.get("annotations"):
        return None
    width, height = layout["width"], layout["height"]
    left, top = layout["xaxis"]["range"][0], layout["yaxis"]["range"][1]
    frame = {"width": width, "height": height, "viewBox": f"{left} {top} {width} {height}"}
    groups = (["g", {"class": f"trace{t['uid']}"}, *_DRAW[t["mode"]](t)] for t in figure["data"])
    return ["svg", frame, *groups]


def _is_plain(trace: Figure) -> bool:
    symbol = trace.get("marker", {}).get("symbol", "circle")
    return (
        trace.keys() <= _PLAIN_TRACE
        and trace.get("mode") in _DRAW
        and "uid" in trace
        and symbol in ("circle", "square")
        and "dash" not in trace.get("line", {})
    )


def _lines(trace: Figure) -> Iterator[Shape]:
    points = zip(trace["x"], trace["y"], strict=True)
    strokes = (run for drawn, run in groupby(points, lambda point: point[0] is not None) if drawn)
    path = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in run) for run in strokes)
    look = {
        "fill": "none",
        "stroke": trace["line"]["color"],
        "stroke-width": trace["line"]["width"],
    }
    yield ["path", {"class": "js-line", "d": path} | look]


def _markers(trace: Figure) -> Iterator[Shape]:
    marker = trace["marker"]
    rim = {"stroke": marker["line"]["color"], "stroke-width": marker["line"]["width"]}
    for x, y, size, fill in _points(trace, marker["size"], marker["color"]):
        look = {"class": "point", "fill": fill} | rim
        if marker["symbol"] == "circle":
            yield ["circle", look | {"cx": x, "cy": y, "r": size / 2}]
        else:
            corner = {"x": x - size / 2, "y": y - size / 2}
            yield ["rect", look | corner | {"width": size, "height": size}]


def _labels(trace: Figure) -> Iterator[Shape]:
    font = trace["textfont"]
    for x, y, text, size, fill in _points(trace, trace["text"], font["size"], font["color"]):
        lines = text.split("<br>")
        for row, line in enumerate(lines):
            drop = size * (_DROP + _LINE_SPACING * (row - (len(lines) - 1) / 2))
            look = {"font-size": size, "fill": fill, "text-anchor": "middle"}
            yield ["text", {"x": x, "y": round(y + drop, 1)} | look, html.unescape(line)]


def _points(trace: Figure, *styles: Any) -> Iterator[tuple[Any, ...]]:
    """Plotly takes one value of a style for all points, or a list."""
    each = (style if isinstance(style, list) else [style] * len(trace["x"]) for style in styles)
    return zip(trace["x"], trace["y"], *each, strict=True)


_DRAW = {"lines": _lines, "markers": _markers, "text": _labels}
