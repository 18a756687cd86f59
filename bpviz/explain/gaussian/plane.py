"""Curves that change at every step, as shapes in pixels: quicker to draw than a Plotly figure."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.explain.gaussian.notation import whole
from bpviz.explain.markup import Block

Shape = tuple[str, dict[str, Any], str]
"""An SVG element's name, attributes and text."""
Span = tuple[float, float]

POINTS = 61
_SHARES = np.linspace(0, 1, POINTS)
_FILLED = ("bp-area", "bp-contour")
_MOST_TICKS_FROM_0 = 10_000


class Plane:
    """A rectangle of pixels (left, top, right, bottom) that shows a span of x and a span of y."""

    def __init__(self, box: Sequence[float], across: Span, up: Span) -> None:
        self.box, self.across, self.up = box, across, up
        self.xs = across[0] + (across[1] - across[0]) * _SHARES

    def x(self, values: Any) -> Any:
        return np.interp(values, self.across, self.box[::2]).round(1)

    def y(self, values: Any) -> Any:
        return np.interp(values, self.up, self.box[3::-2]).round(1)

    def outline(self, xs: Any, ys: Any, filled: bool = True) -> str:
        """Where it leaves by the top or bottom, a line breaks off and an area follows the edge."""
        points = [*zip(np.ravel(xs).tolist(), np.ravel(ys).tolist(), strict=True)]
        (low, high), cut = self.up, points[:1]
        for (x0, y0), (x1, y1) in pairwise(points):
            edges = [y for y in self.up[:: 1 if y0 < y1 else -1] if min(y0, y1) < y < max(y0, y1)]
            cut += [*((x0 + (x1 - x0) * (y - y0) / (y1 - y0), y) for y in edges), (x1, y1)]
        across, up = zip(*cut, strict=True)
        parts, drawing = [], False
        for x, y, value in zip(self.x(across).tolist(), self.y(up).tolist(), up, strict=True):
            if inside := filled or low <= value <= high:
                parts.append(f"{'' if drawing else 'M'}{x:g} {y:g}")
            drawing = inside
        return " ".join(parts)

    def path(self, xs: Any, ys: Any, look: str, role: str | None = None) -> Shape:
        outline = self.outline(xs, ys, look in _FILLED)
        return "path", {"d": outline, "class": look, "data-role": role}, ""

    def shows(self, *ys: float) -> bool:
        """Whether all these heights are on the plot."""
        return all(self.up[0] <= y <= self.up[1] for y in ys)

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


def pitch_of(span: Span) -> float:
    """The round distance between ticks that gives three to six of them."""
    rough = (span[1] - span[0]) / 6
    power = math.floor(math.log10(rough))
    return next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= rough)


def base_of(span: Span) -> float:
    """What ticks count from: 0, or a round number nearby if their labels would be too long."""
    pitch = pitch_of(span)
    far = abs(span[0]) > _MOST_TICKS_FROM_0 * pitch
    return round(float(span[0] + span[1]) / 2, -2 - math.floor(math.log10(pitch))) if far else 0.0


def ticks(span: Span) -> list[tuple[float, str]]:
    """Each tick's place and label."""
    pitch, base = pitch_of(span), base_of(span)
    places = range(math.ceil((span[0] - base) / pitch), math.floor((span[1] - base) / pitch) + 1)
    texts = (f"{n * pitch:{'+' * bool(base)}.5g}" for n in places)
    return [
        (base + n * pitch, text.replace("e+0", "e").replace("e-0", "e-").replace("-", "−"))
        for n, text in zip(places, texts, strict=True)
    ]


def counted_from(span: Span) -> str:
    """What to put after an axis's name, if its ticks do not count from 0: `x − 5000000`."""
    base = base_of(span)
    return f" {'−' if base > 0 else '+'} {whole(abs(base))}" if base else ""


def about(mean: float, deviation: float, reach: float = 4) -> Span:
    """Never so narrow that there are few floats between its ends."""
    half = max(reach * deviation, 200 * math.ulp(mean))
    return mean - half, mean + half


def heights(table: Floats, xs: Floats) -> Floats:
    """A factor on one variable, proper or not, scaled so that its highest point here is 1."""
    (precision, information), middle = table[0], xs.mean()
    logs = (xs - middle) * (information - precision * middle - precision * (xs - middle) / 2)
    scaled: Floats = np.exp(logs - logs.max())
    return scaled


def curves(description: str, size: tuple[int, int], shapes: list[Shape]) -> Block:
    return {"type": "curves", "label": description, "size": size, "shapes": shapes}
