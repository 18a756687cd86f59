"""A stage of curves. A panel's focus lays its own `shapes` over the fixed ones."""

from bpviz.teaching.gaussian.plane import Shape
from bpviz.teaching.markup import Block
from bpviz.views.figure import drawing
from bpviz.views.geometry import Box


def curve_stage(identity: str, label: str, size: tuple[int, int], shapes: list[Shape]) -> Block:
    box = Box(0, 0, *size)
    figure = drawing([], box)
    return {
        "kind": "curves",
        "id": identity,
        "label": label,
        "figure": figure,
        "box": box,
        "shapes": shapes,
    }
