"""The model as the browser keeps it: the text of a model file, which it never looks into."""

import json

from bpviz import limits
from bpviz.draw.layout import placed
from bpviz.errors import InputError
from bpviz.formats.models.model_file import read_model
from bpviz.formats.models.model_writing import to_document
from bpviz.model.graph import FactorGraph
from bpviz.server.memory import Remembered

BYTES_PER_CHARACTER = 60
"""Roughly what a model and its run take in memory, for each character of its text."""


def _read(text: str) -> FactorGraph:
    return admitted(read_model(text, limits.APP_TOTAL_ENTRIES))


from_text = Remembered(_read, lambda text: BYTES_PER_CHARACTER * len(text))


def to_text(model: FactorGraph) -> str:
    """The model as the compact text that the browser holds, and sends with each request."""
    return json.dumps(to_document(model, compact=True), separators=(",", ":"))


def admitted(model: FactorGraph) -> FactorGraph:
    """The model, laid out, if it is small enough to draw."""
    advice = "The command line and Python take larger models."
    model.check_size(limits.APP_NODES, limits.APP_STATES, limits.APP_TABLE_ENTRIES, advice)
    entries = sum(f.table.size for f in model.factors) + sum(map(len, model.variables.values()))
    limits.refuse_above(limits.APP_TOTAL_ENTRIES, entries, "The model has", "entries", advice)
    model = placed(model)
    if any(max(abs(x), abs(y)) > limits.COORDINATE for x, y in model.positions.values()):
        raise InputError(f"Every node must be drawn within {limits.COORDINATE:,.0f} of the origin.")
    return model
