"""The tree that an exact run takes place on: the factor graph itself, or a tree of cliques."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from bpviz import limits
from bpviz.errors import InputError
from bpviz.inference.clusters import ClusterGraph, clusters_of
from bpviz.inference.forest import CycleError, Forest, hang
from bpviz.inference.junction import CliqueTree, bucket_tree, clusters_with, junction_tree
from bpviz.inference.orderings import HEURISTICS, WEIGHTED, Bucket, eliminate
from bpviz.model.graph import FactorGraph

_Model = TypeVar("_Model", bound=FactorGraph)

Order = str | Sequence[str]
"""A heuristic's name, or the variables to eliminate first, after which the default takes over."""


class Structure(NamedTuple):
    method: str
    graph: ClusterGraph
    forest: Forest
    cliques: CliqueTree | None = None


def structure_of(
    model: FactorGraph,
    method: str = "auto",
    order: Order | None = None,
    budget: limits.Budget = limits.FULL,
) -> Structure:
    """`auto` is the factor graph if that is a forest, and the junction tree otherwise."""
    tree = as_tree(model, clusters_of, method, order)
    return tree or on_cliques(model, method, buckets_in(model, order, budget), budget)


def as_tree(
    model: _Model, clusters: Callable[[_Model], ClusterGraph], method: str, order: Order | None
) -> Structure | None:
    """The factor graph itself, if the method calls for it."""
    # A forest has fewer edges than nodes.
    may_be_forest = len(model.links) < max(1, len(model.variables) + len(model.factors))
    if method == "tree" or (method == "auto" and order is None and may_be_forest):
        try:
            graph = clusters(model)
            return Structure("tree", graph, hang(graph, _root(model), _names(model)))
        except CycleError:
            if method == "tree":
                raise
    return None


def buckets_in(model: FactorGraph, order: Order | None, budget: limits.Budget) -> list[Bucket]:
    if isinstance(order, str) and order not in HEURISTICS:
        raise InputError(f"The order must be {', '.join(HEURISTICS)} or a list of variables.")
    first, heuristic = ([], order) if isinstance(order, str) else (order or [], WEIGHTED)
    return eliminate(model, first, heuristic, budget.table)


def on_cliques(
    model: FactorGraph, method: str, buckets: Sequence[Bucket], budget: limits.Budget
) -> Structure:
    method = "elimination" if method == "elimination" else "junction"
    tree = bucket_tree(buckets) if method == "elimination" else junction_tree(buckets)
    graph, first = clusters_with(model, tree, budget.tables, method == "junction"), len(model.nodes)
    # The order decides where elimination ends; a junction tree may be hung from anywhere.
    chosen = model.scope(model.root) if model.root and method == "junction" else ()
    roots = [*(tree.home[name] for name in chosen if name in tree.home), *tree.roots]
    return Structure(method, graph, hang(graph, [first + root for root in roots], ()), tree)


def spanning(model: FactorGraph) -> Structure:
    """The factor graph, cycles and all, with a spanning forest to give an order for decoding."""
    graph = clusters_of(model)
    return Structure("loopy", graph, hang(graph, _root(model), None))


def _root(model: FactorGraph) -> list[int]:
    if model.root and model.root.kind == "variable":
        # Numbering every node would take longer.
        return [list(model.variables).index(model.root.name)]
    return [model.number[model.root]] if model.root else []


def _names(model: FactorGraph) -> list[str]:
    return [*model.variables, *[factor.name for factor in model.factors]]
