"""The trigram trick: a second-order chain becomes a plain chain over pairs of neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.arguments import explains_types
from bpviz.errors import InputError
from bpviz.model.graph import Factor, FactorGraph


@dataclass(frozen=True, eq=False)
class Pairs:
    """`merged` has the same Z as `original`. Its variable t is the original's t and t + 1."""

    original: FactorGraph
    merged: FactorGraph

    def decode(self, assignment: Mapping[str, str]) -> dict[str, str]:
        """An assignment of the pairs, as one of the original variables."""
        decoded: dict[str, str] = {}
        for pair, names in self._parts():
            first, second = (self.original.variables[name] for name in names)
            left, right = divmod(self.merged.state_number(pair, assignment[pair]), len(second))
            decoded |= {names[0]: first[left], names[1]: second[right]}
        return decoded

    def marginals(self, of_pairs: Mapping[str, Floats]) -> dict[str, Floats]:
        """The pairs' marginals, summed down to the original variables."""
        found: dict[str, Floats] = {}
        for pair, names in self._parts():
            table = of_pairs[pair].reshape(len(self.original.variables[names[0]]), -1)
            found |= {names[0]: table.sum(axis=1), names[1]: table.sum(axis=0)}
        return found

    def _parts(self) -> Iterator[tuple[str, tuple[str, str]]]:
        return zip(self.merged.variables, pairwise(self.original.variables), strict=True)


def is_second_order(model: FactorGraph) -> bool:
    """Whether every factor lies within three variables in a row, and some need all three."""
    place = {name: number for number, name in enumerate(model.variables)}
    spans = [np.ptp([place[name] for name in f.scope]) if f.scope else 3 for f in model.factors]
    return max(spans, default=0) == 2


@explains_types
def merge_pairs(model: FactorGraph, most_entries: int = limits.TABLE_ENTRIES) -> Pairs:
    """A second-order chain as a chain of pairs. Pairs that disagree on a variable get weight 0."""
    model.need_states("Merging")
    if not is_second_order(model):
        raise InputError(
            "The trigram trick needs a second-order chain: in the order of the variables, every "
            "factor lies within three in a row, and at least one spans three."
        )
    names, states = list(model.variables), list(model.variables.values())
    place, sizes = {name: number for number, name in enumerate(names)}, [*map(len, states)]
    largest = max(a * b * b * c for a, b, c in zip(sizes, sizes[1:], sizes[2:], strict=False))
    limits.refuse_above(most_entries, largest, "A transition between pairs needs", "entries")
    pairs = ["·".join(pair) for pair in pairwise(names)]
    variables = dict(zip(pairs, map(joint_states, states, states[1:]), strict=True))
    triples = [np.ones(sizes[t : t + 3]) for t in range(len(names) - 2)]
    observed = [
        Factor(f"{name} observed", [name], model.likelihood(name)) for name in model.evidence
    ]
    unary = []
    for factor in (*model.factors, *observed):
        axes = [place[name] for name in factor.scope]
        if max(axes) - min(axes) == 2:
            multiply_into(triples[min(axes)], names[min(axes) : max(axes) + 1], factor)
        else:
            t = max(max(axes) - 1, 0)
            table = np.broadcast_to(factor.lined_up(names[t : t + 2]), sizes[t : t + 2])
            unary.append(Factor(factor.name, [pairs[t]], table.ravel()))
    moves = [
        Factor(f"{pairs[t]}→{pairs[t + 1]}", pairs[t : t + 2], _between_pairs(triple))
        for t, triple in enumerate(triples)
    ]
    return Pairs(model, FactorGraph(variables, [*moves, *unary], about=model.about))


def multiply_into(product: Floats, scope: Sequence[str], factor: Factor) -> None:
    """Multiply a table over `scope` by a factor, in place. Overflow and underflow are refused."""
    try:
        with np.errstate(all="raise"):
            product *= factor.lined_up(scope)
    except FloatingPointError:
        raise InputError(
            f"Merging {factor.name} leaves the range of a float; rescale it."
        ) from None


def _between_pairs(triple: Floats) -> Floats:
    first, shared, last = triple.shape
    table: Floats = np.einsum("abc,bd->abdc", triple, np.eye(shared))
    return table.reshape(first * shared, shared * last)


def joint_states(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """A name for each pair of states: `BI` for single letters, or else `noun·verb`."""
    between = "" if all(len(state) == 1 for state in (*first, *second)) else "·"
    return [f"{a}{between}{b}" for a in first for b in second]
