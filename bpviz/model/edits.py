"""Edits. Each takes a graph and returns a new one, keeping all of the old that still fits."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, quoted
from bpviz.model.graph import Factor, FactorGraph, Node, Point, check_names, shape_of, unused_names

_Graph = TypeVar("_Graph", bound=FactorGraph)

DEFAULT_STATES = ("0", "1")


def add_variable(graph: FactorGraph, name: str, at: Point) -> FactorGraph:
    """Add a binary variable, drawn at a point."""
    node = _checked_new(graph, Node("variable", name))
    variables = {**graph.variables, name: DEFAULT_STATES}
    return replace(graph, variables=variables, positions={**graph.positions, node: at})


def add_factor(graph: FactorGraph, name: str, scope: Sequence[str], at: Point) -> FactorGraph:
    """Add a factor of all ones, which changes no marginal until it is edited."""
    ones = np.ones(shape_of(graph.variables, name, scope))
    return with_new_factor(graph, Factor(name, scope, ones), at)


def connect(graph: FactorGraph, factor: str, variable: str) -> FactorGraph:
    """Add a variable to a factor's scope. The old table repeats along the new axis."""
    check_connection(graph, factor, variable, exists=False)
    old = graph.factor(factor)
    scope = (*old.scope, variable)
    table = np.broadcast_to(old.table[..., None], shape_of(graph.variables, factor, scope))
    return with_factor(graph, Factor(factor, scope, table))


def disconnect(graph: FactorGraph, factor: str, variable: str) -> FactorGraph:
    """Take a variable out of a factor's scope. One slice of the table is kept."""
    check_connection(graph, factor, variable, exists=True)
    return with_factor(graph, _without(graph, graph.factor(factor), variable))


def check_connection(graph: FactorGraph, factor: str, variable: str, exists: bool) -> None:
    """Refuse an edit unless there is, or is not, an edge between the two."""
    if (variable in graph.factor(factor).scope) != exists:
        raise InputError(f"{factor} and {variable} are {'not' if exists else 'already'} connected.")


def move(graph: FactorGraph, node: str, to: Point) -> FactorGraph:
    """Draw a node at another point."""
    return replace(graph, positions={**graph.positions, graph.node(node): to})


def rename(graph: FactorGraph, node: str, name: str) -> FactorGraph:
    """Give a variable or a factor another name."""
    old = graph.node(node)
    new = Node(old.kind, name.strip())
    if new == old:
        return graph
    _checked_new(graph, new)

    def renamed(other: Node) -> Node:
        return new if other == old else other

    def variable(other: str) -> str:
        return renamed(Node("variable", other)).name

    def factor(other: Factor) -> Factor:
        # A copy keeps whatever else the factor holds, such as a Gaussian one's form.
        duplicate, own = copy(other), renamed(Node("factor", other.name))
        vars(duplicate).update(name=own.name, scope=tuple(map(variable, other.scope)))
        return duplicate

    return replace(
        graph,
        variables={variable(other): states for other, states in graph.variables.items()},
        factors=[*map(factor, graph.factors)],
        evidence={variable(other): seen for other, seen in graph.evidence.items()},
        root=graph.root and renamed(graph.root),
        positions={renamed(other): point for other, point in graph.positions.items()},
    )


def delete(graph: _Graph, node: str) -> _Graph:
    """Delete a node. A variable takes with it the factors that were on it alone."""
    target = graph.node(node)
    variable = target.name if target.kind == "variable" else None
    gone = {target, *(Node("factor", f.name) for f in graph.factors if f.scope == (variable,))}
    return graph.rebuilt(
        variables={name: states for name, states in graph.variables.items() if name != variable},
        factors=[
            _without(graph, factor, target.name) if variable in factor.scope else factor
            for factor in graph.factors
            if Node("factor", factor.name) not in gone
        ],
        evidence={name: seen for name, seen in graph.evidence.items() if name != variable},
    )


def set_root(graph: FactorGraph, node: str) -> FactorGraph:
    """Make a node the root of the two passes."""
    return graph.rooted_at(graph.node(node))


def set_title(graph: FactorGraph, title: str) -> FactorGraph:
    """Give the model a title."""
    return replace(graph, about={**graph.about, "title": title.strip()})


def set_table(graph: FactorGraph, factor: str, table: Floats) -> FactorGraph:
    """Give a factor another table, of the same shape."""
    return with_factor(graph, Factor(factor, graph.factor(factor).scope, table))


def add_state(graph: FactorGraph, variable: str) -> FactorGraph:
    """Add a state, with weight 1 in every table."""
    states = graph.states(variable)
    name = next(unused_names("", states, start=len(states)))
    return set_states(graph, [variable], [*states, name])


def remove_state(graph: FactorGraph, variable: str, state: str) -> FactorGraph:
    """Remove a state, and its weights in every table."""
    states = list(graph.states(variable))
    del states[graph.state_number(variable, state)]
    return set_states(graph, [variable], states)


def rename_states(graph: FactorGraph, variable: str, names: Sequence[str]) -> FactorGraph:
    """Call a variable's states by these names, in order. Every weight stays in its place."""
    old, seen = graph.states(variable), graph.evidence.get(variable)
    if len(names) != len(old):
        raise InputError(f"{variable} has {len(old)} states, and needs a name for each.")
    observed = {variable: names[old.index(seen)]} if isinstance(seen, str) else {}
    return replace(
        graph,
        variables={**graph.variables, variable: names},
        evidence={**graph.evidence, **observed},
    )


def set_states(graph: FactorGraph, variables: Sequence[str], names: Sequence[str]) -> FactorGraph:
    """Give several variables this list of states.

    A state keeps its weights if its name is still there, or if a new name stands in its place.
    """
    check_names(names, "state", f" of {variables[0]}")
    sources = {name: state_sources(graph.states(name), names) for name in variables}

    def resized(table: Floats, scope: Sequence[str]) -> Floats:
        for axis, name in enumerate(scope):
            if name in sources:
                with_ones = np.insert(table, table.shape[axis], 1.0, axis)
                table = with_ones.take(np.array(sources[name], np.intp), axis)
        return table

    evidence: dict[str, Any] = dict(graph.evidence)
    for name in sources.keys() & evidence.keys():
        seen = evidence.pop(name)
        if not isinstance(seen, str):
            evidence[name] = resized(np.array(seen), [name])
        elif (old := graph.state_number(name, seen)) in sources[name]:
            evidence[name] = names[sources[name].index(old)]
    states = {**graph.variables, **dict.fromkeys(variables, names)}
    for factor in graph.factors:
        shape_of(states, factor.name, factor.scope)
    factors = [Factor(f.name, f.scope, resized(f.table, f.scope)) for f in graph.factors]
    return replace(graph, variables=states, factors=factors, evidence=evidence)


def state_sources(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """For each new state, the old one whose weights it takes; −1 for none."""
    place = {state: number for number, state in enumerate(old)}
    renamed = {number for number, state in enumerate(old) if state not in new}
    return [place.get(state, n if n in renamed else -1) for n, state in enumerate(new)]


def _without(graph: FactorGraph, factor: Factor, variable: str) -> Factor:
    """Keep one slice of the table: the observed state's, else the first that is not all zero."""
    slices = np.moveaxis(factor.table, factor.scope.index(variable), 0)
    usable = slices.reshape(len(slices), -1).any(axis=1)
    kept = np.argmax(usable * (1 + (graph.likelihood(variable) > 0)))
    return Factor(factor.name, (name for name in factor.scope if name != variable), slices[kept])


def with_factor(graph: _Graph, factor: Factor) -> _Graph:
    """The graph with this factor in place of the one that has its name."""
    return replace(graph, factors=[factor if f.name == factor.name else f for f in graph.factors])


def with_new_factor(graph: _Graph, factor: Factor, at: Point) -> _Graph:
    """The graph with one more factor, drawn at a point."""
    node = _checked_new(graph, Node("factor", factor.name))
    return replace(graph, factors=(*graph.factors, factor), positions={**graph.positions, node: at})


def _checked_new(graph: FactorGraph, node: Node) -> Node:
    if node in graph.number:
        raise InputError(f"There is already a {node.kind} named {quoted(node.name)}.")
    return node
