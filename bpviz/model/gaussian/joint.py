"""Setting a Gaussian model's whole Λ and η, or μ and Σ, with the least change to its factors."""

from collections.abc import Mapping

import numpy as np

from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import NumberType, as_floats
from bpviz.algebra.semirings import Table
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import LARGE_TERM, GaussianGraph, product, split
from bpviz.model.gaussian.matrices import inverse
from bpviz.model.graph import unused_names

_ROUNDING = 1e-12


def with_joint(graph: GaussianGraph, precision: Floats, information: Floats) -> GaussianGraph:
    """The model whose free variables have this Λ and η, given the evidence."""
    given = graph.decimals.array(information)
    exact = np.where(information == graph.joint.information, graph.decimal_joint[:-1, -1], given)
    return _with_terms(graph, precision, exact, np.zeros(len(information)))


def with_moments(graph: GaussianGraph, mean: Floats, covariance: Floats) -> GaussianGraph:
    """The model whose free variables have this μ and Σ, given the evidence. Z stays as it was."""
    old_mean, old_covariance = graph.moments
    if (covariance != old_covariance).any():
        zeros = graph.decimals.array(np.zeros(len(mean)))
        changed = _with_terms(graph, inverse("Σ", graph.free, covariance), zeros, old_mean)
        with graph.decimals.arithmetic():
            tables = np.array([graph.decimal_joint, changed.decimal_joint])
            before, after = canonical.log_integral(tables)
            graph = changed.rebuilt(factors=_scaled(list(changed.factors), float(before - after)))
    kind = graph.decimals
    with kind.arithmetic():
        (exact,), _ = canonical.moments(graph.decimal_joint[None])
        moves = {
            name: new - old
            for name, new, old, typed in zip(
                graph.free, kind.array(mean), exact, mean != old_mean, strict=True
            )
            if typed
        }
        return graph.rebuilt(factors=[_moved(factor, moves, kind) for factor in graph.factors])


def _moved(factor: GaussianFactor, moves: Mapping[str, Table], kind: NumberType) -> GaussianFactor:
    """The factor slid along some of its variables, which keeps its form and its integral."""
    if moves.keys().isdisjoint(factor.scope):
        return factor
    by = np.array([moves.get(name, 0) for name in factor.scope])
    if factor.form == "conditional":
        by = by[-1] - kind.array(factor.parts["weights"]) @ by[:-1]
    part = {"canonical": "origin", "standard": "mean", "conditional": "offset"}[factor.form]
    return factor.with_parts(factor.scope, **{part: as_floats(kind.array(factor.parts[part]) + by)})


def _with_terms(
    graph: GaussianGraph, precision: Floats, information: Table, centre: Floats
) -> GaussianGraph:
    """The model with this Λ and η in terms of x − centre.

    A change goes to the smallest factor that has both its variables, or to a new one.
    """
    kind, free, broken = graph.decimals, graph.free, _to_break_up(graph, precision)
    kept = {factor.name: factor for factor in graph.factors if factor not in broken}
    involved = {*free, *(name for factor in broken for name in factor.scope)}
    names = [name for name in graph.variables if name in involved]
    point = {**graph.evidence, **dict(zip(free, centre.tolist(), strict=True))}

    def about_point(factor: GaussianFactor) -> Table:
        return factor.table_about([point[name] for name in factor.scope], kind)

    with kind.arithmetic():
        change = canonical.packed(kind.array(precision), information)
        change -= canonical.shifted(graph.decimal_joint, kind.array(centre))
        change[-1, -1] *= 0
        terms = [(free, change), *((factor.scope, about_point(factor)) for factor in broken)]
        added = as_floats(product(names, terms, kind))
        roots = dict(zip(free, np.sqrt(abs(precision.diagonal())), strict=True))
        scale = [*(roots.get(name, 0.0) for name in names), 1.0]
        added[abs(added) <= _ROUNDING * np.outer(scale, scale)] = 0

        taken = {factor.name for factor in graph.factors}
        spare = unused_names("g", taken)
        for part in split(names, added, np.array([point[name] for name in names])):
            hosts = [f for f in kept.values() if set(part.scope) <= set(f.scope)]
            host = min(hosts, key=lambda factor: len(factor.scope), default=None)
            if host is None or len(part.scope) == 1 < len(host.scope):
                name = next(spare) if part.name in taken else part.name
                kept[name] = part.of(name, part.scope, as_floats(about_point(part)), part.origin)
            else:
                both = [(factor.scope, about_point(factor)) for factor in (host, part)]
                table = as_floats(product(host.scope, both, kind))
                origin = np.array([point[name] for name in host.scope])
                kept[host.name] = host.of(host.name, host.scope, table, origin)
    return graph.rebuilt(factors=_scaled(list(kept.values()), canonical.log_constant(added)))


def _to_break_up(graph: GaussianGraph, precision: Floats) -> list[GaussianFactor]:
    """The factors across an edge that is to go, and those that a change would all but cancel."""
    old, free = graph.joint.precision, graph.free
    lost = np.triu((precision == 0) & (old != 0), 1)
    lost |= np.diag(abs(precision.diagonal()) * LARGE_TERM < abs(old.diagonal()))
    cuts = [{free[i], free[j]} for i, j in np.argwhere(lost).tolist()]
    return [factor for factor in graph.factors if any(cut <= set(factor.scope) for cut in cuts)]


def _scaled(factors: list[GaussianFactor], log: float) -> list[GaussianFactor]:
    return [*factors[:-1], *(last.scaled(log) for last in factors[-1:])]
