"""Line charts, for a panel or as a stage with a cursor that follows the timeline."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bpviz.algebra.logs import Floats
from bpviz.draw.figure import FONT, Figure
from bpviz.explain.markup import Block

# Mid-tones, which read on the light theme and the dark.
COLOURS = ("#3b82d6", "#e2701f", "#1a9e77", "#c2579c", "#a08c00", "#7b6ad8", "#2aa5c4", "#d4504a")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross", "triangle-down")
GREY = "#8b96a6"
_MARGIN = {"l": 62, "r": 16, "t": 58, "b": 44}
_BETWEEN = 0.1
_KEY_WIDTH = 175
_MOST_MARKERS = 12


@dataclass(frozen=True)
class Plot:
    title: str
    traces: Sequence[Figure]
    x: Block
    """A Plotly axis. For a stage it must have a linear `range`."""
    y: Block = field(default_factory=dict)
    marks: Sequence[tuple[float, str]] = ()
    """Upright lines. Plots side by side share them, so only the last plot labels them."""
    trails: Mapping[int, Floats] = field(default_factory=dict)
    """For a stage, by series: paths that grow by a point a step. They need a `range` for y."""


def line(
    x: Sequence[float],
    y: Sequence[float | None],
    series: int | None,
    name: str = "",
    dashed: bool = False,
) -> Figure:
    """Each series has a marker as well as a colour. None is a faint line in the background."""
    trace: Figure = {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": html.escape(name),
        "showlegend": bool(name),
    }
    if series is None:
        faint = {"color": GREY, "width": 1, "dash": "dash" if dashed else "solid"}
        return trace | {"mode": "lines", "line": faint, "opacity": 0.55, "hoverinfo": "skip"}
    symbol = _SYMBOLS[series % len(_SYMBOLS)] + ("-open" if dashed else "")
    stroke = {"color": COLOURS[series % len(COLOURS)], "width": 1.6 if dashed else 2.6}
    return trace | {
        "mode": "lines+markers",
        "line": stroke | {"dash": "dot" if dashed else "solid"},
        "marker": {
            "symbol": symbol,
            "size": 7,
            "maxdisplayed": 0 if len(x) <= 40 else _MOST_MARKERS,
        },
    }


def decades(values: Iterable[float | None]) -> Block:
    """A log axis that spans at least one power of ten, so that rounding noise stays flat."""
    powers = [math.log10(value) for value in values if value] or [0.0]
    low, high = math.floor(min(powers) - 0.05), math.ceil(max(powers))
    return {"type": "log", "range": [low, high + 0.1], "dtick": max(1, -(-(high - low) // 4))}


def chart_block(plot: Plot, height: int) -> Block:
    return {"type": "chart", "label": plot.title, "figure": figure_of([plot], {"height": height})}


def chart_stage(
    identity: str,
    plots: Sequence[Plot],
    at: Sequence[float],
    size: tuple[int, int],
    key_at_side: bool = False,
) -> Block:
    """`at` is the x of the cursor at each step."""
    width, height = size
    margin = _MARGIN | ({"r": _KEY_WIDTH, "t": 40, "b": 58} if key_at_side else {})
    inner = width - margin["l"] - margin["r"]

    def pixel(plot: Plot, domain: list[float], x: float) -> float:
        first, last = plot.x["range"]
        along = domain[0] + (domain[1] - domain[0]) * (x - first) / (last - first)
        return round(float(_MARGIN["l"] + inner * along), 1)

    def level(y: float) -> float:
        low, high = plots[0].y["range"]
        return round(
            float(
                height
                - margin["b"]
                - (height - margin["b"] - margin["t"]) * (y - low) / (high - low)
            ),
            1,
        )

    figure = figure_of(plots, {"width": width, "height": height})
    if key_at_side:
        figure["layout"] |= {
            "margin": margin | {"autoexpand": False},
            "legend": {"x": 1.02, "y": 1},
        }
        figure["layout"]["annotations"][0]["yshift"] = 8
    trails = [
        [
            COLOURS[n % len(COLOURS)],
            [[pixel(plots[0], [0, 1], x), level(y)] for x, y in trail.tolist()],
        ]
        for n, trail in plots[0].trails.items()
    ]
    placed = list(zip(plots, _domains(len(plots)), strict=True))
    return {
        "kind": "chart",
        "id": identity,
        "label": "; ".join(plot.title for plot in plots),
        "figure": figure,
        "trails": trails,
        "box": [0, 0, width, height],
        "cursor": [[pixel(plot, domain, x) for plot, domain in placed] for x in at],
        "span": [margin["t"], height - margin["b"]],
    }


def _domains(count: int) -> list[list[float]]:
    each = (1 - _BETWEEN * (count - 1)) / count
    return [[n * (each + _BETWEEN), min(1.0, n * (each + _BETWEEN) + each)] for n in range(count)]


def figure_of(plots: Sequence[Plot], size: Block) -> Figure:
    keyed = next((n for n, plot in enumerate(plots) if any(t["name"] for t in plot.traces)), 0)
    layout: dict[str, Any] = size | {
        "margin": _MARGIN | {"autoexpand": False},
        "font": {"family": FONT, "size": 14},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {
            "orientation": "h",
            "x": _domains(len(plots))[keyed][0],
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
        },
        "annotations": [],
        "shapes": [],
    }
    data = []
    for number, (plot, domain) in enumerate(zip(plots, _domains(len(plots)), strict=True)):
        n = str(number + 1) if number else ""
        plain = {
            "fixedrange": True,
            "zeroline": False,
            "exponentformat": "e",
            "ticklabelstandoff": 4,
        }
        layout[f"xaxis{n}"] = (
            plain | {"domain": domain, "anchor": f"y{n}", "showgrid": False} | plot.x
        )
        layout[f"yaxis{n}"] = plain | {"anchor": f"x{n}"} | plot.y
        data += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in plot.traces]
        note = {"showarrow": False, "yref": "paper", "y": 1, "xanchor": "left"}
        title = {"text": f"<b>{html.escape(plot.title)}</b>", "yanchor": "bottom", "yshift": 30}
        layout["annotations"].append(note | title | {"xref": "paper", "x": domain[0]})
        for x, label in plot.marks:
            upright = {
                "type": "line",
                "xref": f"x{n}",
                "x0": x,
                "x1": x,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
            }
            layout["shapes"].append(
                upright | {"line": {"color": GREY, "width": 1.5, "dash": "dash"}}
            )
            words = {
                "text": html.escape(label),
                "xref": f"x{n}",
                "x": x,
                "yanchor": "bottom",
                "xanchor": "center",
            }
            if number == keyed:
                # The legend is above this plot, so the label goes inside it, towards the middle.
                first, last = plot.x["range"]
                side = "left" if (x - first) / (last - first) < 0.5 else "right"
                words |= {"yanchor": "top", "xanchor": side}
            if label and number == len(plots) - 1:
                layout["annotations"].append(note | words)
    return {"data": data, "layout": layout}
