"""Belief propagation, step by step."""

from bpviz.algebra.semirings import SEMIRINGS, Semiring
from bpviz.errors import InputError
from bpviz.export_api import export
from bpviz.fit_api import fit
from bpviz.formats.conversions import from_networkx, from_pandas, to_networkx, to_pandas
from bpviz.formats.loading import load, save
from bpviz.inference.engine import infer, propagate
from bpviz.inference.result import Result
from bpviz.inference.trace import Choice, Message, Trace
from bpviz.inference.trellis import trellis
from bpviz.model.graph import Factor, FactorGraph
from bpviz.model.hmm import hmm
from bpviz.model.pairs import merge_pairs

__all__ = [
    "SEMIRINGS",
    "Choice",
    "Factor",
    "FactorGraph",
    "InputError",
    "Message",
    "Result",
    "Semiring",
    "Trace",
    "export",
    "fit",
    "from_networkx",
    "from_pandas",
    "hmm",
    "infer",
    "load",
    "merge_pairs",
    "propagate",
    "save",
    "to_networkx",
    "to_pandas",
    "trellis",
]
