"""Curves that change at every step, as shapes in pixels: quicker to draw than a Plotly figure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.teaching.markup import Block

Shape = tuple[str, dict[str, Any], str]
"""An SVG element's name, attributes and text."""
Span = tuple[float, float]

POINTS = 61
_SHARES = np.linspace(0, 1, POINTS)


class Plane:
    """A rectangle of pixels (left, top, right, bottom) that shows a span of x and a span of y."""

    def __init__(self, box: Sequence[float], across: Span, up: Span) -> None:
        self.box, self.across, self.up = box, across, up
        self.xs = across[0] + (across[1] - across[0]) * _SHARES

    def x(self, values: Any) -> Any:
        return np.interp(values, self.across, self.box[::2]).round(1)

    def y(self, values: Any) -> Any:
        return np.interp(values, self.up, self.box[3::-2]).round(1)

    def outline(self, xs: Any, ys: Any) -> str:
        """Whatever would leave the rectangle runs along its edge."""
        points = zip(self.x(xs).tolist(), self.y(ys).tolist(), strict=True)
        return "M" + " ".join(f"{x:g} {y:g}" for x, y in points)

    def path(self, xs: Any, ys: Any, look: str, role: str | None = None) -> Shape:
        return "path", {"d": self.outline(xs, ys), "class": look, "data-role": role}, ""

    def dot(self, x: float, y: float, look: str, role: str | None = None) -> Shape:
        at = {"cx": float(self.x(x)), "cy": float(self.y(y)), "r": 4.5}
        return "circle", at | {"class": look, "data-role": role}, ""

    def x_axis(self, labels: Sequence[tuple[float, str]] | None = None) -> list[Shape]:
        marks = ticks(self.across) if labels is None else labels
        base = self.path(self.across, [self.up[0]] * 2, "bp-axis-line")
        return [base, *(label(float(self.x(x)), self.box[3] + 18, text) for x, text in marks)]

    def y_axis(self) -> list[Shape]:
        shapes = []
        for y, text in ticks(self.up):
            shapes.append(self.path(self.across, [y, y], "bp-grid-line"))
            shapes.append(label(self.box[0] - 8, float(self.y(y)) + 5, text, "end"))
        return shapes


def label(x: float, y: float, text: str, anchor: str = "middle", role: str | None = None) -> Shape:
    return "text", {"x": x, "y": y, "text-anchor": anchor, "data-role": role}, text


def ticks(span: Span) -> list[tuple[float, str]]:
    """Three to six round numbers."""
    rough = (span[1] - span[0]) / 6
    power = math.floor(math.log10(rough))
    pitch = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= rough)
    places = range(math.ceil(span[0] / pitch), math.floor(span[1] / pitch) + 1)
    return [(n * pitch, f"{n * pitch:.10g}".replace("-", "−")) for n in places]


def about(mean: float, deviation: float, reach: float = 4) -> Span:
    """Never so narrow that its ends are the same float."""
    half = max(reach * deviation, 1e-9 * abs(mean))
    return mean - half, mean + half


def heights(table: Floats, xs: Floats) -> Floats:
    """A factor on one variable, proper or not, scaled so that its highest point here is 1."""
    (precision, information), middle = table[0], xs.mean()
    logs = (xs - middle) * (information - precision * middle - precision * (xs - middle) / 2)
    scaled: Floats = np.exp(logs - logs.max())
    return scaled


def curves(description: str, size: tuple[int, int], shapes: list[Shape]) -> Block:
    return {"type": "curves", "label": description, "size": size, "shapes": shapes}
