"""A stage of curves. A panel's focus lays its own `shapes` over the fixed ones."""

from bpviz.draw.figure import drawing
from bpviz.draw.geometry import Box
from bpviz.explain.gaussian.plane import Shape
from bpviz.explain.markup import Block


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
