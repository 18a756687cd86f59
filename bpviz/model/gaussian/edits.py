"""The edits that differ for a Gaussian model. What is drawn starts out as a distribution."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import FLOATS
from bpviz.errors import InputError
from bpviz.model import edits
from bpviz.model.gaussian.factor import MAKERS, Form, GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph, product
from bpviz.model.graph import FactorGraph, Point, check_scope, unused_names

_PARTS = {"standard": ("covariance", "mean"), "conditional": ("weights", "offset", "variance")}


def add_variable(graph: GaussianGraph, name: str, at: Point) -> FactorGraph:
    """Add a variable, with a standard normal prior that is not yet laid out."""
    added = edits.add_variable(graph, name, at)
    spare = unused_names("p", {node.name for node in graph.nodes})
    prior = GaussianFactor.standard(next(spare), [name], 0, 1)
    return replace(added, factors=(*graph.factors, prior))


def add_factor(graph: GaussianGraph, name: str, scope: Sequence[str], at: Point) -> FactorGraph:
    """Add a factor that pulls the last variable towards the sum of the others."""
    check_scope(graph.variables, name, scope, limits.GAUSSIAN_CLIQUE)
    row = np.append(-np.ones(len(scope)), 1)[1:]
    return edits.with_new_factor(graph, GaussianFactor(name, scope, np.outer(row, row)), at)


def connect(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    """Add a variable to a factor. It comes first, with zeros, so a conditional keeps its child."""
    edits.check_connection(graph, factor, variable, exists=False)
    old = graph.factor(factor)
    if old.form == "standard" and len(old.scope) == 1:
        old = made_from(old, "conditional", parts_of(old, "conditional"))
    scope = (variable, *old.scope)
    if old.form == "conditional":
        new = old.with_parts(scope, weights=np.append(0.0, old.parts["weights"]))
    else:
        new = _in_canonical_form(old, scope)
    return edits.with_factor(graph, new)


def disconnect(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    """Take a variable out of a factor, by fixing it at its observed value or else at 0."""
    edits.check_connection(graph, factor, variable, exists=True)
    return edits.with_factor(graph, _without(graph, graph.factor(factor), variable))


def delete(graph: GaussianGraph, node: str) -> FactorGraph:
    """Delete a node. A variable takes with it the factors that become constant without it."""
    target = graph.node(node)
    factors = []
    for old in graph.factors:
        touched = target.kind == "variable" and target.name in old.scope
        left = _without(graph, old, target.name) if touched else old
        if not touched or left.table[:-1].any():
            factors.append(left)
    return edits.delete(graph.rebuilt(factors=factors), node)


def make_child(graph: GaussianGraph, factor: str, variable: str) -> FactorGraph:
    """Put a variable last in a factor's scope, which changes only how the factor is read."""
    return edits.with_factor(graph, _with_last(graph.factor(factor), variable))


def parts_of(factor: GaussianFactor, form: Form) -> dict[str, Floats]:
    """The arguments that make the factor in a form or, if it has no such form, a place to start."""
    rank = len(factor.scope)
    if form == "canonical":
        return {"precision": factor.precision, "information": factor.information}
    if form == factor.form:
        return {part: np.atleast_1d(factor.parts[part]) for part in _PARTS[form]}
    if form == "conditional" and factor.form == "standard" and rank == 1:
        mean, (variance,) = factor.parts["mean"], factor.parts["covariance"]
        return {"weights": np.zeros(0), "offset": mean, "variance": variance}
    origin = factor.origin
    table = factor.table_about(origin, FLOATS)
    if form == "standard":
        (mean,), (covariance,) = canonical.moments(table[None])
        in_range = abs(np.append(covariance, mean + origin)).max() <= limits.GAUSSIAN_ENTRY
        if not in_range or np.linalg.cond(covariance) > 1e12:
            return {"covariance": np.eye(rank), "mean": np.zeros(rank)}
        return {"covariance": (covariance + covariance.T) / 2, "mean": mean + origin}
    has_variance = factor.precision[-1, -1] >= 1 / limits.GAUSSIAN_ENTRY
    row = table[rank - 1] if has_variance else np.eye(rank + 1)[rank - 1]
    return {
        "weights": -row[:-2] / row[-2],
        "offset": (row[-1:] + row[:-1] @ origin) / row[-2],
        "variance": 1 / row[-2:-1],
    }


def made_from(factor: GaussianFactor, form: Form, parts: dict[str, Floats]) -> GaussianFactor:
    """The factor with these parts in place of its own. Only the canonical form keeps its g."""
    if form != "canonical":
        return MAKERS[form](factor.name, factor.scope, **parts)
    if all(np.array_equal(parts[part], old) for part, old in parts_of(factor, form).items()):
        return factor
    return MAKERS[form](factor.name, factor.scope, log_constant=factor.log_constant, **parts)


def _in_canonical_form(factor: GaussianFactor, scope: Sequence[str]) -> GaussianFactor:
    """The same factor, over a scope that has its variables in any order and perhaps others."""
    table = product(scope, [(factor.scope, factor.table_about(factor.origin, FLOATS))])
    origin = dict(zip(factor.scope, factor.origin.tolist(), strict=True))
    return GaussianFactor.of(
        factor.name, scope, table, np.array([origin.get(v, 0.0) for v in scope])
    )


def _with_last(factor: GaussianFactor, variable: str) -> GaussianFactor:
    order = sorted(range(len(factor.scope)), key=lambda axis: factor.scope[axis] == variable)
    scope, parts = [factor.scope[axis] for axis in order], factor.parts
    if factor.form == "standard":
        covariance = parts["covariance"][np.ix_(order, order)]
        return factor.with_parts(scope, mean=parts["mean"][order], covariance=covariance)
    if factor.form == "conditional":
        # rowᵀx = offset + noise, to be solved for the new last variable.
        row = np.append(-parts["weights"], 1.0)[order]
        with suppress(InputError), np.errstate(all="ignore"):
            return factor.with_parts(
                scope,
                weights=-row[:-1] / row[-1],
                offset=parts["offset"] / row[-1],
                variance=parts["variance"] / row[-1] ** 2,
            ).scaled(-np.log(abs(row[-1])))
    return _in_canonical_form(factor, scope)


def _without(graph: GaussianGraph, factor: GaussianFactor, variable: str) -> GaussianFactor:
    value = graph.evidence.get(variable, 0.0)
    if factor.form == "conditional" and variable == factor.scope[-1]:
        # Another variable takes over as the child, if one has any weight.
        for axis in np.flatnonzero(factor.parts["weights"])[-1:]:
            factor = _with_last(factor, factor.scope[axis])
    axis, parts = factor.scope.index(variable), factor.parts
    kept = [other for other in range(len(factor.scope)) if other != axis]
    scope = [factor.scope[other] for other in kept]
    if factor.form == "conditional" and variable != factor.scope[-1]:
        offset = parts["offset"] + parts["weights"][axis] * value
        return factor.with_parts(scope, weights=parts["weights"][kept[:-1]], offset=offset)
    point = factor.origin.copy()
    point[axis] = value
    table = canonical.picked(factor.table_about(point, FLOATS), kept)
    return GaussianFactor.of(factor.name, scope, table, point[kept])
