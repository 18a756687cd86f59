"""Plotly figures, as plain dictionaries: graph_objects takes ten times longer to build them.

One unit is one pixel, and y runs down. The player zooms a figure as a whole and restyles each
trace for its theme by the trace's uid, so neither needs a redraw.
"""

import html
from collections.abc import Iterable, Sequence
from typing import Any

from bpviz.draw.geometry import RADIUS, Box, Placement
from bpviz.model.graph import FactorGraph, Point

Figure = dict[str, Any]

FONT = "'Source Sans', system-ui, sans-serif"
_INK, _PAPER, _EDGE, _SHADED = "#1b2430", "#ffffff", "#a7b0be", "#c5ccd8"


def graph_figure(graph: FactorGraph, places: Sequence[Placement], box: Box) -> Figure:
    def look(place: Placement) -> str:
        if place.node.kind == "factor":
            return "factors"
        if graph.is_observed(place.node.name):
            return "observed"
        return "soft" if place.node.name in graph.evidence else "variables"

    def nodes(uid: str) -> list[Point]:
        return [place.at for place in places if look(place) == uid]

    def labels(uid: str, chosen: Iterable[Placement], colour: str) -> Figure:
        return texts(uid, [(p.label_at, p.label, p.label_size) for p in chosen], colour)

    circle, square = 2 * RADIUS["variable"], 2 * RADIUS["factor"]
    inside = [place for place in places if place.inside]
    traces = [
        lines("edges", [(places[one].at, places[other].at) for one, other in graph.links]),
        markers("variables", nodes("variables"), "circle", circle, _PAPER),
        markers("soft", nodes("soft"), "circle", circle, _SHADED),
        markers("observed", nodes("observed"), "circle", circle, _SHADED),
        markers("factors", nodes("factors"), "square", square, _INK),
        labels("names", (p for p in inside if p.node.kind == "variable"), _INK),
        labels("reversed", (p for p in inside if p.node.kind == "factor"), _PAPER),
        labels("captions", (p for p in places if not p.inside), _INK),
    ]
    return drawing(traces, box)


def drawing(traces: Iterable[Figure], box: Box) -> Figure:
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "width": box.right - box.left,
        "height": box.bottom - box.top,
        "margin": dict.fromkeys("lrtb", 0),
        "xaxis": hidden | {"range": [box.left, box.right]},
        "yaxis": hidden | {"range": [box.bottom, box.top]},
        "showlegend": False,
        "font": {"family": FONT},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return {"data": [trace for trace in traces if trace["x"]], "layout": layout}


def lines(uid: str, segments: Iterable[tuple[Point, Point]], width: float = 2) -> Figure:
    points = [point for segment in segments for point in (*segment, (None, None))]
    return _scatter(uid, "lines", points) | {
        "line": {"color": _EDGE, "width": width, "simplify": False}
    }


def markers(
    uid: str, points: Sequence[Point], symbol: str, size: float, fill: str = _PAPER
) -> Figure:
    marker = {"symbol": symbol, "size": size, "color": fill, "line": {"color": _INK, "width": 2}}
    return _scatter(uid, "markers", points) | {"marker": marker}


def texts(uid: str, labels: Sequence[tuple[Point, str, int]], colour: str = _INK) -> Figure:
    # Plotly reads tags in text, links among them.
    words = [html.escape(text, quote=False) for _, text, _ in labels]
    font = {"size": [size for _, _, size in labels], "color": colour}
    return _scatter(uid, "text", [at for at, _, _ in labels]) | {"text": words, "textfont": font}


def _scatter(uid: str, mode: str, points: Sequence[tuple[Any, Any]]) -> Figure:
    xs, ys = [x for x, _ in points], [y for _, y in points]
    return {"type": "scatter", "uid": uid, "mode": mode, "x": xs, "y": ys, "hoverinfo": "skip"}
