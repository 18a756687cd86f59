"""Belief propagation, step by step."""

from bpviz.errors import InputError
from bpviz.formats.loading import load, save
from bpviz.inference.engine import infer
from bpviz.inference.result import Result
from bpviz.inference.trace import Choice, Message, Trace
from bpviz.model.graph import Factor, FactorGraph

__all__ = [
    "Choice",
    "Factor",
    "FactorGraph",
    "InputError",
    "Message",
    "Result",
    "Trace",
    "infer",
    "load",
    "save",
]
