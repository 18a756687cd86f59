"""A chain's sequence and tables, as the trellis page offers them for editing."""

import numpy as np

from bpviz.errors import listing
from bpviz.formats.typed.sequences import write_names, write_sequence
from bpviz.model.chains.chain import STOP, Chain, tied_groups
from bpviz.model.chains.free_chain import has_tagger, takes_words
from bpviz.model.chains.hmm import STATE, SYMBOL, normalised, observations_of, tables_of
from bpviz.model.graph import Factor, FactorGraph
from bpviz.scenes.controls import EditControl
from bpviz.scenes.details import ChainPanel, ChainTable
from bpviz.scenes.inspector import editable
from bpviz.scenes.scene import number_below

_FACTORS_PER_PAGE = 12


def sequence_of(chain: Chain) -> EditControl:
    """The box for a chain's sequence. It has no text if typing one would lose part of the model."""
    box = EditControl(kind="edit", label="Sentence", op="set_sequence", text=None, pageOnly=True)
    if tables_of(chain):
        return box | {"label": "Observations", "text": write_sequence(observations_of(chain))}
    if has_tagger(chain):
        return box | {"text": " ".join(chain.labels)}
    if takes_words(chain):
        return box | {"text": write_sequence([word or None for word in chain.labels])}
    odd = [
        factor.name
        for group in tied_groups(chain)
        for factor, table in group.items()
        if not np.array_equal(table, next(iter(group.values())))
    ]
    verb = "differs" if len(odd) == 1 else "differ"
    why = f"{listing(odd)} {verb} from the rest. “Use throughout” ties them."
    return box | {"label": f"No sequence to type: {why if odd else 'the positions are not alike.'}"}


def tables_panel(chain: Chain, kind: str, subject: str) -> ChainPanel | None:
    """The panel `tables:PAGE`: an HMM's shared tables, or a page of a free chain's own."""
    if kind != "tables":
        return None
    if shared := tables_of(chain):
        return {
            "type": "chain",
            "kind": "hmm",
            "states": write_names(shared.variables[STATE]),
            "symbols": write_names(shared.variables[SYMBOL]),
            "hasStop": any(factor.name == STOP for factor in shared.factors),
            "tables": [_editable(shared, factor) for factor in shared.factors],
            "normalisable": not all(
                np.allclose(a.table, b.table)
                for a, b in zip(shared.factors, normalised(shared).factors, strict=True)
            ),
            "pages": 1,
        }
    along = [f for t, sides in enumerate(chain.sides) for f in (chain.crossings[t], *sides) if f]
    along += filter(None, chain.crossings[-1:])
    alike = len({chain.states(t) for t in range(len(chain))}) == 1
    links = {factor for group in tied_groups(chain) if len(group) > 1 for factor in group}
    pages = -(-len(along) // _FACTORS_PER_PAGE)
    page = number_below(pages, subject) or 0
    shown = along[page * _FACTORS_PER_PAGE :][:_FACTORS_PER_PAGE]
    return {
        "type": "chain",
        "normalisable": False,
        "kind": "free",
        "states": write_names(chain.states(0)) if alike else None,
        "symbols": None,
        "hasStop": chain.crossings[-1] is not None,
        "tables": [_editable(chain.model, f, f in links) for f in shown],
        "pages": pages,
    }


def _editable(model: FactorGraph, factor: Factor, repeatable: bool = False) -> ChainTable:
    table = editable(model, [], factor.scope, factor.table)
    return {"name": factor.name, "table": table, "repeatable": repeatable}
