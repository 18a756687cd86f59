"""Charts whose curves lie over the figure, so that a step or a slider never waits for Plotly."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bpviz.algebra.logs import Floats
from bpviz.draw.charts import COLOURS, GREY, Plot, figure_of
from bpviz.draw.figure import Figure
from bpviz.draw.geometry import Box
from bpviz.explain.markup import Block

Style = Literal["line", "dashed", "dotted", "thin", "area", "dots", "discs", "rings"]
Range = tuple[float, float]
Key = tuple[str, Style, int | None]
"""An entry of the legend: a name, a style and a series, which is None for grey."""

_FAR_OUTSIDE = 20


@dataclass(frozen=True)
class Frame:
    """A pair of axes. Its methods turn data into shapes for the player."""

    number: int
    box: Box
    title: str
    x: Range
    y: Range
    keys: Sequence[Key] = ()
    x_axis: Block | None = None
    y_axis: Block | None = None
    key_beside_title: bool = False

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Floats:
        shares = [
            np.clip((np.asarray(values) - low) / (high - low), -_FAR_OUTSIDE, _FAR_OUTSIDE)
            for values, (low, high) in ((x, self.x), (y, self.y))
        ]
        across, up = np.broadcast_arrays(*map(np.atleast_1d, shares))
        left, top, right, bottom = self.box
        return np.stack([left + across * (right - left), bottom - up * (bottom - top)], axis=1)

    def path(self, x: ArrayLike, y: ArrayLike, style: Style, series: int | None) -> Block:
        return self._shape(self.pixels(x, y), style, series)

    def dots(
        self, x: ArrayLike, y: ArrayLike, style: Style, series: int | None, radius: ArrayLike = 5
    ) -> Block:
        centres = self.pixels(x, y)
        radii = np.broadcast_to(np.asarray(radius), len(centres))
        return self._shape(np.column_stack([centres, radii])[radii > 0.2], style, series)

    def bars(self, x: Floats, y: Floats, width: float, series: int | None) -> Block:
        """One outline that runs along the axis from bar to bar."""
        corners = np.add.outer(x, np.array([-1, -1, 1, 1]) * width / 2)
        return self.path(corners.ravel(), np.outer(y, [0, 1, 1, 0]).ravel(), "area", series)

    def label(
        self, x: float, y: float, text: str, anchor: str = "start", shift: Range = (0, 0)
    ) -> Block:
        shape = self._shape(self.pixels(x, y) + shift, "line", None)
        return shape | {"style": "label", "text": text, "anchor": anchor}

    def _shape(self, points: Floats, style: Style, series: int | None) -> Block:
        drawn = points[np.isfinite(points).all(axis=1)].round(1).tolist()
        return {"frame": self.number, "style": style, "colour": _colour(series), "points": drawn}


def titled(text: str, **settings: object) -> Block:
    """An axis."""
    return {"title": {"text": html.escape(text), "standoff": 4}, **settings}


def padded(values: ArrayLike, share: float = 0.03) -> Range:
    """A range for an axis, with a margin. Its round ends spare Plotly most redraws."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) or max(1.0, abs(low))
    return rounded_out(low - margin, high + margin)


def rounded_out(low: float, high: float) -> Range:
    """A wider range with round ends, which stays put while its contents move a little."""
    width = (high - low) or max(1.0, abs(low))
    unit = 10.0 ** math.floor(math.log10(width))
    unit *= 0.5 if width < 3 * unit else 1 if width < 7 * unit else 2
    return math.floor(low / unit) * unit, (math.floor(high / unit) + 1) * unit


def overlaid_stage(
    identity: str, frames: Sequence[Frame], shapes: Sequence[Block], size: tuple[int, int]
) -> Block:
    """`shapes` are there at every step. A panel's focus adds its own, under the same key."""
    width, height = size
    plots = [
        Plot(
            frame.title,
            # Plotly draws no axes for a plot without a trace.
            [_key_trace(frame, key) for key in frame.keys or [("", "line", None)]],
            {"range": frame.x, "domain": [frame.box.left / width, frame.box.right / width]}
            | (frame.x_axis or {}),
            {
                "range": frame.y,
                "domain": [1 - frame.box.bottom / height, 1 - frame.box.top / height],
            }
            | (frame.y_axis or {}),
        )
        for frame in frames
    ]
    figure = figure_of(plots, {"width": width, "height": height})
    layout = figure["layout"]
    layout |= {"margin": dict.fromkeys("lrtb", 0) | {"autoexpand": False}, "showlegend": True}
    for frame, title in zip(frames, layout["annotations"], strict=True):
        left, top, right = (
            frame.box.left / width,
            1 - frame.box.top / height,
            frame.box.right / width,
        )
        title |= {"x": left, "y": top, "yshift": 5 if frame.key_beside_title else 30}
        side = {"x": right, "xanchor": "right"} if frame.key_beside_title else {"x": left}
        layout[_legend(frame)] = side | {
            "orientation": "h",
            "y": top,
            "yanchor": "bottom",
        }
    return {
        "kind": "chart",
        "id": identity,
        "label": "; ".join(frame.title for frame in frames),
        "figure": figure,
        "box": [0, 0, width, height],
        "frames": [frame.box for frame in frames],
        "shapes": shapes,
        "trails": [],
        "cursor": [],
        "span": [0, height],
    }


def _colour(series: int | None) -> str:
    return GREY if series is None else COLOURS[series % len(COLOURS)]


def _legend(frame: Frame) -> str:
    return f"legend{frame.number + 1 if frame.number else ''}"


def _key_trace(frame: Frame, key: Key) -> Figure:
    name, style, series = key
    colour = _colour(series)
    symbol = {"area": "square", "dots": "circle", "discs": "circle", "rings": "circle-open"}.get(
        style
    )
    return {
        "type": "scatter",
        "x": [None],
        "y": [None],
        "name": html.escape(name),
        "showlegend": bool(name),
        "legend": _legend(frame),
        "mode": "markers" if symbol else "lines",
        "opacity": 0.4 if style in ("area", "discs") else 1,
        "marker": {"symbol": symbol or "circle", "size": 11, "color": colour, "line": {"width": 0}}
        | ({"line": {"width": 1.6}} if style == "rings" else {}),
        "line": {
            "color": colour,
            "width": 2.6 if style == "line" else 1.8,
            "dash": {"dashed": "6px,5px", "dotted": "2px,3px"}.get(style, "solid"),
        },
    }
