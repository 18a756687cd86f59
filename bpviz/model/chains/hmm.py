"""A hidden Markov model: a chain whose positions all share their tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.arguments import explains_types
from bpviz.errors import InputError, listing, quoted
from bpviz.model.chains.chain import EMIT, START, STOP, Chain
from bpviz.model.chains.spare import setting_aside, spare_transition
from bpviz.model.graph import Factor, FactorGraph, unused_names

STATE, NEXT, SYMBOL = "state", "next", "symbol"
TRANSITION, EMISSION = "transition", "emission"


@explains_types
def hmm(
    states: Sequence[str],
    symbols: Sequence[str],
    start: Any,
    transition: Any,
    emission: Any,
    observations: Sequence[str | None],
    stop: Any = None,
) -> FactorGraph:
    """An HMM unrolled over `observations`, in which None is a symbol that was not seen.

    `transition[i][j]` weighs state i then state j, and `emission[i][k]` state i with symbol k.
    Rows need not sum to 1. The hidden variables are X1, X2, … and the observed ones Y1, Y2, ….
    """
    return unrolled(_shared(states, symbols, start, transition, emission, stop), observations)


def _shared(
    states: Sequence[str], symbols: Sequence[str], start: Any, moves: Any, emits: Any, stop: Any
) -> FactorGraph:
    """An HMM's tables, held as a small graph so that they are checked and edited like any other."""
    factors = [
        Factor(START, [STATE], start),
        Factor(TRANSITION, [STATE, NEXT], moves),
        Factor(EMISSION, [STATE, SYMBOL], emits),
        *([] if stop is None else [Factor(STOP, [STATE], stop)]),
    ]
    return FactorGraph({STATE: states, NEXT: states, SYMBOL: symbols}, factors)


def tables_of(chain: Chain) -> FactorGraph | None:
    """The chain's shared tables, if it is an HMM."""
    if any(len(sides) != 1 or len(sides[0].scope) != 2 for sides in chain.sides):
        return None
    model, states, emitted = chain.model, chain.states(0), chain.emitted
    emissions = [
        side.table if side.scope[1] == name else side.table.T
        for (side,), name in zip(chain.sides, emitted, strict=True)
    ]
    transitions = [*map(chain.crossing, range(1, len(chain)))] or [spare_transition(model, states)]
    if (
        any(len({model.variables[name] for name in row}) > 1 for row in (chain.variables, emitted))
        or any(not np.array_equal(t, like[0]) for like in (emissions, transitions) for t in like)
        or any(not isinstance(model.evidence.get(name, ""), str) for name in emitted)
    ):
        return None
    stop = chain.crossings[-1] and chain.crossing(len(chain))[:, 0]
    symbols, start = model.variables[emitted[0]], chain.crossing(0)[0]
    return _shared(states, symbols, start, transitions[0], emissions[0], stop)


def normalised(tables: FactorGraph) -> FactorGraph:
    """Shared tables as probabilities. A state's transitions and its stop sum to 1 together."""
    table = {factor.name: factor.table for factor in tables.factors}
    leaving = table[TRANSITION].sum(axis=1) + table.get(STOP, 0)
    totals = {START: table[START].sum(), TRANSITION: leaving[:, None], STOP: leaving}
    totals[EMISSION] = table[EMISSION].sum(axis=1, keepdims=True)
    scaled = (
        Factor(f.name, f.scope, f.table / np.where(totals[f.name], totals[f.name], 1))
        for f in tables.factors
    )
    return replace(tables, factors=list(scaled))


def observations_of(chain: Chain) -> list[str | None]:
    """The symbol that was seen at each position of an HMM, or None."""
    evidence = map(chain.model.evidence.get, chain.emitted)
    return [seen if isinstance(seen, str) else None for seen in evidence]


def unrolled(
    tables: FactorGraph, observations: Sequence[str | None], like: Chain | None = None
) -> FactorGraph:
    """The HMM with these shared tables, and with the names, title and layout of `like`."""
    states, symbols = tables.variables[STATE], tables.variables[SYMBOL]
    _check_observations(observations, symbols)
    length, table = len(observations), {factor.name: factor.table for factor in tables.factors}
    old = like.model if like else FactorGraph({}, [])
    taken = {*old.variables, *(factor.name for factor in old.factors)}
    hidden = continued(like.variables if like else [], length, "X", taken)
    emitted = continued(like.emitted if like else [], length, "Y", taken)
    moves = continued(like.transition_names if like else [], length - 1, "trans", taken, first=2)
    emits = continued([sides[0].name for sides in like.sides] if like else [], length, EMIT, taken)
    factors = [
        Factor(START, hidden[:1], table[START]),
        *(Factor(name, hidden[t : t + 2], table[TRANSITION]) for t, name in enumerate(moves)),
        *(Factor(name, (hidden[t], emitted[t]), table[EMISSION]) for t, name in enumerate(emits)),
        *([Factor(STOP, hidden[-1:], table[STOP])] if STOP in table else []),
    ]
    evidence = {y: seen for y, seen in zip(emitted, observations, strict=True) if seen is not None}
    about = setting_aside(old, transitions={} if moves else {"next": table[TRANSITION]})
    variables = dict.fromkeys(hidden, states) | dict.fromkeys(emitted, symbols)
    return in_place_of(old, FactorGraph(variables, factors, evidence, about=about), hidden)


def in_place_of(old: FactorGraph, new: FactorGraph, hidden: Sequence[str]) -> FactorGraph:
    """A rebuilt chain, with the old one's evidence on hidden states and, if it fits, its layout."""
    kept = {
        v: old.evidence[v]
        for v in hidden
        if v in old.evidence and old.variables[v] == new.variables[v]
    }
    if set(old.nodes) == set(new.nodes):
        new = replace(new, root=old.root, positions=old.positions)
    return new.observing(kept)


def continued(
    names: Sequence[str], length: int, prefix: str, taken: set[str], first: int = 1
) -> list[str]:
    """`length` names: these, and then more in their pattern. The new ones are added to `taken`."""
    numbered = re.fullmatch(r"(.*?)(\d{1,6})", names[-1]) if names else None
    stem, start = (numbered[1], int(numbered[2]) + 1) if numbered else (prefix, first + len(names))
    fresh = unused_names(stem, taken, start)
    row = [*names[:length], *(next(fresh) for _ in range(length - len(names)))]
    taken.update(row)
    return row


def _check_observations(observations: Sequence[str | None], symbols: Sequence[str]) -> None:
    if not len(observations):
        raise InputError("The sequence is empty: position 1 needs a symbol.")
    for position, seen in enumerate(observations, start=1):
        if seen is not None and seen not in symbols:
            raise InputError(
                f"Position {position} has {quoted(seen)}, which is not one of the symbols "
                f"({listing(symbols, 'or')})."
            )
