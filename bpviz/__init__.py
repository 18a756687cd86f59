"""Belief propagation, step by step."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bpviz.display import Playable

if TYPE_CHECKING:
    from bpviz.algebra.semirings import SEMIRINGS, Semiring
    from bpviz.errors import InputError
    from bpviz.exporting import export
    from bpviz.fitting import fit
    from bpviz.formats.loading import load, save
    from bpviz.formats.models.conversions import from_networkx, from_pandas, to_networkx, to_pandas
    from bpviz.inference.engine import infer, propagate
    from bpviz.inference.gaussian.result import GaussianResult
    from bpviz.inference.result import Result
    from bpviz.inference.trace import Choice, Message, Trace
    from bpviz.inference.trellis import trellis
    from bpviz.model.chains.hmm import hmm
    from bpviz.model.chains.pairs import merge_pairs
    from bpviz.model.gaussian.factor import GaussianFactor
    from bpviz.model.gaussian.graph import GaussianGraph
    from bpviz.model.graph import Factor, FactorGraph

__all__ = [
    "SEMIRINGS",
    "Choice",
    "Factor",
    "FactorGraph",
    "GaussianFactor",
    "GaussianGraph",
    "GaussianResult",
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

# Each name is loaded when it is first used, so that a command pays only for what it runs.
_HOMES = {
    "algebra.semirings": ("SEMIRINGS", "Semiring"),
    "errors": ("InputError",),
    "exporting": ("export",),
    "fitting": ("fit",),
    "formats.models.conversions": ("from_networkx", "from_pandas", "to_networkx", "to_pandas"),
    "formats.loading": ("load", "save"),
    "inference.engine": ("infer", "propagate"),
    "inference.gaussian.result": ("GaussianResult",),
    "inference.result": ("Result",),
    "inference.trace": ("Choice", "Message", "Trace"),
    "inference.trellis": ("trellis",),
    "model.gaussian.factor": ("GaussianFactor",),
    "model.gaussian.graph": ("GaussianGraph",),
    "model.graph": ("Factor", "FactorGraph"),
    "model.chains.hmm": ("hmm",),
    "model.chains.pairs": ("merge_pairs",),
}


def _cell_output(result: Any) -> str:
    from bpviz.handouts.notebook import cell_output

    return cell_output(result)


Playable.to_html = _cell_output

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"bpviz.{home}"), name))
        raise AttributeError(f"module 'bpviz' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
