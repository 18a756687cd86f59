"""Setting an exercise on a model, or saying why there can be none."""

import numpy as np

from bpviz import limits
from bpviz.errors import InputError
from bpviz.model.graph import FactorGraph
from bpviz.practice.on_graph import graph_exercise
from bpviz.practice.on_trellis import trellis_exercise
from bpviz.practice.questions import Exercise


def exercise_on(
    model: FactorGraph, mode: str = "sum", on_trellis: bool = False, folded: bool = False
) -> Exercise:
    """The exercise on a model's graph or trellis. If `folded`, α includes its column's ψ."""
    check_suitable(model)
    exercise = trellis_exercise(model, mode, folded) if on_trellis else graph_exercise(model, mode)
    logs = np.concatenate([question.truth.ravel() for question in exercise.questions])
    if np.any(np.abs(logs[logs > -np.inf]) > limits.PRACTICE_LOG):
        said = "This model’s messages are too large or small to type. Rescale its tables."
        raise InputError(said)
    return exercise


def check_suitable(model: FactorGraph) -> None:
    """Refuse a model that has no tables of weights, or is too large to work by hand."""
    if model.gaussian:
        raise InputError("This model is Gaussian, and practice needs tables of weights.")
    if not model.variables:
        raise InputError("This model has no variables yet. Draw some in the studio.")
    advice = "That is too much to work by hand."
    model.check_size(limits.PRACTICE_NODES, limits.PRACTICE_STATES, limits.PRACTICE_ENTRIES, advice)
