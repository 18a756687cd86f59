"""Denoising: a grid of binary pixels, each with soft evidence, whose neighbours like to agree."""

from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.model.graph import Factor, FactorGraph, Node

_SIDE, _NOISE, _SEED = 32, 0.12, 3
_AGREE = ((2.5, 1), (1, 2.5))
_PITCH = 208


class Picture(NamedTuple):
    """The pixels of a denoising model as they were seen and, if it is known, as they should be."""

    noisy: Floats
    """Each pixel's evidence for its second state, from 0 to 1."""
    truth: Floats | None


def picture_of(model: FactorGraph) -> Picture | None:
    """A model is a picture if its `picture` key has a `width` that its binary variables fill."""
    about = model.about.get("picture")
    width = about.get("width") if isinstance(about, dict) else None
    binary = {len(states) for states in model.variables.values()} == {2}
    if not (isinstance(about, dict) and type(width) is int and width > 0 and binary):
        return None
    if len(model.variables) % width:
        return None
    seen = np.array([model.likelihood(name) for name in model.variables])
    noisy = (0.5 + 0.5 * np.sign(seen[:, 1] - seen[:, 0])).reshape(-1, width)
    truth = about.get("truth")
    fits = isinstance(truth, str) and len(truth) == noisy.size and set(truth) <= {"0", "1"}
    return Picture(noisy, np.array([*str(truth)], float).reshape(noisy.shape) if fits else None)


def denoising() -> FactorGraph:
    """The built-in example: a picture of a disc joined to a square, with some pixels flipped."""
    y, x = np.indices((_SIDE, _SIDE))
    disc, square = np.hypot(x - 10, y - 21) < 7.6, (abs(x - 23) < 6) & (abs(y - 8) < 6)
    truth = disc | square | ((abs(x + y - 31) < 3) & (x > 10) & (x < 23))
    noisy = truth ^ (np.random.default_rng(_SEED).random(truth.shape) < _NOISE)
    names = {(row, column): f"p{row}_{column}" for row, column in np.ndindex(truth.shape)}
    positions = {Node("variable", name): (c * _PITCH, r * _PITCH) for (r, c), name in names.items()}
    factors = []
    for (row, column), name in names.items():
        for letter, down, across in (("h", 0, 1), ("v", 1, 0)):
            if neighbour := names.get((row + down, column + across)):
                factors.append(Factor(letter + name[1:], [name, neighbour], _AGREE))
                at = ((2 * column + across) * _PITCH // 2, (2 * row + down) * _PITCH // 2)
                positions[Node("factor", factors[-1].name)] = at
    trust = (1 - _NOISE, _NOISE)
    evidence = {name: trust[::-1] if noisy[at] else trust for at, name in names.items()}
    about = {
        "title": "Denoising a picture",
        "note": "Each pixel trusts what was seen and likes to agree with its neighbours. No exact "
        "method fits this grid, but loopy BP cleans it in a few rounds.",
        "view": {"method": "loopy", "sweep": "parallel", "damping": 0},
        "picture": {"width": _SIDE, "truth": "".join(map(str, truth.ravel().astype(int)))},
    }
    variables = dict.fromkeys(names.values(), ("white", "black"))
    return FactorGraph(variables, factors, evidence, positions=positions, about=about)
