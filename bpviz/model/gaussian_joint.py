"""Setting a Gaussian model's whole Λ and η, with the least change to its factors."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.model.gaussian import GaussianFactor, GaussianGraph, product, split
from bpviz.model.graph import Node

_ROUNDING = 1e-12


def with_joint(graph: GaussianGraph, precision: Floats, information: Floats) -> GaussianGraph:
    """The model whose free variables have this Λ and η, given the evidence.

    A change goes to the smallest factor that has both its variables, or to a new one. A factor that
    joins two variables whose entry becomes 0 is broken up, so that the edge goes.
    """
    names = list(graph.variables)
    free = [n for n, name in enumerate(names) if name not in graph.evidence]
    wanted = product(names, ((factor.scope, factor.table) for factor in graph.factors))
    wanted[np.ix_(free, free)] = precision
    pull = wanted[free, :-1] @ [graph.evidence.get(name, 0.0) for name in names]
    wanted[free, -1] = wanted[-1, free] = information + pull
    lost = np.argwhere((precision == 0) & (graph.joint.precision != 0)).tolist()
    cut = [{graph.free[i], graph.free[j]} for i, j in lost if i < j]
    kept = {f.name: f for f in graph.factors if not any(pair <= set(f.scope) for pair in cut)}

    held = product(names, ((factor.scope, factor.table) for factor in kept.values()))
    change = np.where(abs(wanted - held) > _ROUNDING * _scales(wanted), wanted - held, 0.0)
    taken = {factor.name for factor in graph.factors}
    spare = (name for n in count(1) if (name := f"g{n}") not in taken)
    for part in split(names, change):
        hosts = [f for f in kept.values() if set(part.scope) <= set(f.scope)]
        host = min(hosts, key=lambda factor: len(factor.scope), default=None)
        if host is None or len(part.scope) == 1 < len(host.scope):
            name = next(spare) if part.name in taken else part.name
            kept[name] = part.of(name, part.scope, part.table)
        else:
            table = product(host.scope, [(host.scope, host.table), (part.scope, part.table)])
            kept[host.name] = host.of(host.name, host.scope, table)
    gone = {Node("factor", name) for name in taken - kept.keys()}
    return replace(
        graph,
        factors=_scaled(list(kept.values()), canonical.log_constant(wanted - held)),
        root=None if graph.root in gone else graph.root,
        positions={node: at for node, at in graph.positions.items() if node not in gone},
    )


def with_total_of(graph: GaussianGraph, other: GaussianGraph) -> GaussianGraph:
    """The model, scaled to have the other's Z. A mean and a covariance say nothing of Z."""
    own, wanted = canonical.log_integral(np.array([graph.joint.table, other.joint.table]))
    return replace(graph, factors=_scaled(graph.factors, float(wanted - own)))


def _scaled(factors: Sequence[GaussianFactor], log: float) -> list[GaussianFactor]:
    last = [
        GaussianFactor(f.name, f.scope, f.precision, f.information, f.log_constant + log)
        for f in factors[-1:]
    ]
    return [*factors[:-1], *last]


def _scales(table: Floats) -> Floats:
    """The size against which each entry's rounding error is judged."""
    rows = np.sqrt(abs(table.diagonal()[:-1]))
    last = abs(table[:-1, -1] / np.where(rows > 0, rows, 1)).max(initial=0)
    scales: Floats = np.outer(*[np.append(rows, last)] * 2)
    return scales
