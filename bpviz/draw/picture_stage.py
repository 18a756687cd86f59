"""A model whose variables are the pixels of a black-and-white picture, shown as that picture."""

from collections.abc import Sequence

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.draw import figure
from bpviz.draw.geometry import Box
from bpviz.explain.markup import Block
from bpviz.model.pictures import Picture

_SIDE, _GAP, _CAPTION = 256, 24, 30


def picture_stage(picture: Picture, frames: Sequence[Floats], caption: str) -> Block:
    """`frames` has, for each step, every pixel's belief in its second state."""
    pixel = _SIDE / max(picture.noisy.shape)
    height, width = (length * pixel for length in picture.noisy.shape)
    shown = [("what was seen", picture.noisy), (caption, None)]
    shown += [] if picture.truth is None else [("the truth", picture.truth)]
    lefts = [place * (width + _GAP) for place in range(len(shown))]
    captions = [
        ((left + width / 2, -_CAPTION / 2), title, 17)
        for left, (title, _) in zip(lefts, shown, strict=True)
    ]
    box = Box(-2, -_CAPTION, lefts[-1] + width + 2, height + 2)
    drawn = figure.drawing([figure.texts("captions", captions)], box)
    greys = {
        "colorscale": [[0, "#ffffff"], [1, "#000000"]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
    }
    for left, (_, image) in zip(lefts, shown, strict=True):
        if image is not None:
            grid = {"x0": left + pixel / 2, "dx": pixel, "y0": pixel / 2, "dy": pixel}
            drawn["data"].append({"type": "heatmap", "z": image.round(2).tolist()} | grid | greys)
    return {
        "kind": "picture",
        "id": "picture",
        "label": "The picture",
        "figure": drawn,
        "box": box,
        "at": Box(lefts[1], 0, lefts[1] + width, height),
        "width": picture.noisy.shape[1],
        "frames": [
            "".join(f"{d:x}" for d in np.rint(15 * frame).astype(int).tolist()) for frame in frames
        ],
    }
