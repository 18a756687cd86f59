"""The edits that differ for a Gaussian model. What is drawn starts out as a distribution."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.model import edits
from bpviz.model.gaussian import REAL, GaussianFactor, GaussianGraph, product
from bpviz.model.graph import FactorGraph, Node, Point, check_scope

Form = Literal["canonical", "standard", "conditional"]


def add_variable(graph: GaussianGraph, name: str, at: Point) -> FactorGraph:
    """With a standard normal prior, which has no place yet."""
    node = edits.unused(graph, Node("variable", name))
    prior = GaussianFactor.standard(_spare("p", graph), [name], 0, 1)
    return replace(
        graph,
        variables={**graph.variables, name: REAL},
        factors=(*graph.factors, prior),
        positions={**graph.positions, node: at},
    )


def add_factor(graph: GaussianGraph, name: str, scope: Sequence[str], at: Point) -> FactorGraph:
    """One that pulls the last variable towards the sum of the others."""
    node = edits.unused(graph, Node("factor", name))
    check_scope(graph.variables, name, scope, limits.GAUSSIAN_CLIQUE)
    row = np.append(-np.ones(len(scope)), 1)[1:]
    factor = GaussianFactor(name, scope, np.outer(row, row))
    return replace(graph, factors=(*graph.factors, factor), positions={**graph.positions, node: at})


def connect(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    """The new variable comes first, with zeros, so that a conditional keeps its child."""
    old = graph.factor(factor)
    if variable in old.scope:
        raise InputError(f"{factor} and {variable} are already connected.")
    scope = (variable, *old.scope)
    table = product(scope, [(old.scope, old.table)])
    return edits.with_factor(graph, GaussianFactor.of(factor, scope, table))


def disconnect(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    old = graph.factor(factor)
    if variable not in old.scope:
        raise InputError(f"{factor} and {variable} are not connected.")
    return edits.with_factor(graph, _without(graph, old, variable))


def delete(graph: GaussianGraph, node: str) -> FactorGraph:
    """A variable takes with it the factors that are left with nothing to say."""
    target = graph.node(node)
    factors, gone = [], set()
    for old in graph.factors:
        touched = target.kind == "variable" and target.name in old.scope
        left = _without(graph, old, target.name) if touched else old
        if touched and not left.table[:-1].any():
            gone.add(Node("factor", old.name))
        else:
            factors.append(left)
    return edits.delete(_with_factors(graph, factors, gone), node)


def make_child(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    """Put a variable last in a factor's scope, which changes only how the factor is read."""
    old = graph.factor(factor)
    scope = sorted(old.scope, key=lambda name: name == variable)
    table = product(scope, [(old.scope, old.table)])
    return edits.with_factor(graph, GaussianFactor.of(factor, scope, table))


def parts_of(factor: GaussianFactor, form: Form) -> dict[str, Floats]:
    """The arguments that make the factor in a form or, if it has no such form, a place to start."""
    rank = len(factor.scope)
    if form == "canonical":
        return {"precision": factor.precision, "information": factor.information}
    if form == "standard":
        with np.errstate(all="ignore"):
            (mean,), (covariance,) = canonical.moments(factor.table[None])
        in_range = abs(np.append(covariance, mean)).max() <= limits.GAUSSIAN_ENTRY
        if not in_range or np.linalg.cond(covariance) > 1e12:
            mean, covariance = np.zeros(rank), np.eye(rank)
        return {"covariance": covariance, "mean": mean}
    has_variance = factor.precision[-1, -1] >= 1 / limits.GAUSSIAN_ENTRY
    row = factor.table[rank - 1] if has_variance else np.eye(rank + 1)[rank - 1]
    return {
        "weights": -row[:-2] / row[-2],
        "offset": row[-1:] / row[-2],
        "variance": 1 / row[-2:-1],
    }


def made_from(factor: GaussianFactor, form: Form, parts: dict[str, Floats]) -> GaussianFactor:
    if form == "canonical":
        return GaussianFactor(factor.name, factor.scope, log_constant=factor.log_constant, **parts)
    make = GaussianFactor.standard if form == "standard" else GaussianFactor.conditional
    return make(factor.name, factor.scope, **parts)


def _with_factors(
    graph: GaussianGraph, factors: Sequence[GaussianFactor], gone: set[Node]
) -> GaussianGraph:
    return replace(
        graph,
        factors=factors,
        root=None if graph.root in gone else graph.root,
        positions={node: at for node, at in graph.positions.items() if node not in gone},
    )


def _without(graph: GaussianGraph, factor: GaussianFactor, variable: str) -> GaussianFactor:
    """The slice at the observed value, or else at 0."""
    at = [graph.evidence.get(name, 0.0) if name == variable else None for name in factor.scope]
    scope = [name for name in factor.scope if name != variable]
    return factor.of(factor.name, scope, canonical.conditioned(factor.table, at))


def _spare(prefix: str, graph: FactorGraph) -> str:
    return next(name for n in count(1) if not graph.find(name := f"{prefix}{n}"))
