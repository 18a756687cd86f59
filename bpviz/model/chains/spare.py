"""Tables that a chain has no place for just now, kept under the model's `spare` key.

One position has no transition, and a shorter sentence has fewer words; typing the longer sequence
again must bring their tables back.
"""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.model.graph import Factor, FactorGraph

_KEY = "spare"


def setting_aside(model: FactorGraph, **groups: Mapping[str, Floats]) -> dict[str, Any]:
    """The model's `about`, with these as its spare tables."""
    spare = {
        group: {name: table.tolist() for name, table in tables.items()}
        for group, tables in groups.items()
        if tables
    }
    about = {key: value for key, value in model.about.items() if key != _KEY}
    return about | ({_KEY: spare} if spare else {})


def spare_tables(
    model: FactorGraph, group: str, states: Sequence[str], rank: int
) -> dict[str, Floats]:
    """The spare tables of a group that are still valid over these states."""
    spare, scope, found = model.about.get(_KEY), "ab"[:rank], {}
    tables = spare.get(group) if isinstance(spare, dict) else None
    for name, table in tables.items() if isinstance(tables, dict) else ():
        with contextlib.suppress(InputError):
            checked = FactorGraph(dict.fromkeys(scope, states), [Factor(name, scope, table)])
            found[name] = checked.factors[0].table
    return found


def spare_transition(model: FactorGraph, states: Sequence[str]) -> Floats:
    """The transition table that a chain of one position has set aside, or else all ones."""
    ones = np.ones((len(states), len(states)))
    return spare_tables(model, "transitions", states, rank=2).get("next", ones)
