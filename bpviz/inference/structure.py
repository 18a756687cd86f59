"""The tree that an exact run takes place on: the factor graph itself, or a tree of cliques."""

from collections.abc import Sequence
from typing import NamedTuple

from bpviz import limits
from bpviz.errors import InputError
from bpviz.inference.cliques.junction import CliqueTree, clusters_on
from bpviz.inference.cliques.orderings import (
    HEURISTICS,
    WAY_OUT,
    WEIGHTED,
    Bucket,
    TooLargeError,
    eliminate,
)
from bpviz.inference.clusters import clusters_of
from bpviz.inference.forest import CycleError, Forest
from bpviz.inference.gaussian.clusters import gaussian_clusters
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.model.graph import FactorGraph

# Inverting a clique once is quicker than a message to each variable of a Gaussian factor this wide.
_WIDE = 32

Order = str | Sequence[str]
"""A heuristic's name, or the variables to eliminate first, after which the default takes over."""


class Structure(NamedTuple):
    """The method that runs, the rooted graph that it runs on, and the cliques in that, if any."""

    method: str
    forest: Forest
    cliques: CliqueTree | None = None


def structure_of(
    model: FactorGraph,
    method: str = "auto",
    order: Order | None = None,
    budget: limits.Budget = limits.FULL,
) -> Structure:
    """`auto` is the factor graph if that is a forest, and the junction tree otherwise."""
    arities = [len(factor.scope) for factor in model.factors]
    # A forest has fewer edges than nodes.
    may_be_forest = sum(arities) < max(1, len(model.variables) + len(arities))
    wide = model.gaussian and max(arities, default=0) > _WIDE
    if method == "tree" or (method == "auto" and order is None and may_be_forest and not wide):
        forest = rooted_factor_graph(model)
        if not (cycle := forest.cycle()):
            return Structure("tree", forest)
        if method == "tree":
            raise CycleError(cycle, [node.name for node in model.nodes])
    if isinstance(order, str) and order not in HEURISTICS:
        raise InputError(f"The order must be {', '.join(HEURISTICS)} or a list of variables.")
    first, heuristic = ([], order) if isinstance(order, str) else (order or [], WEIGHTED)
    return on_cliques(model, method, eliminate(model, first, heuristic, budget.table), budget)


def rooted_factor_graph(model: FactorGraph) -> Forest:
    """The factor graph, searched from the model's root."""
    root = model.root
    graph = (
        gaussian_clusters(model, model.number_type)
        if isinstance(model, GaussianGraph)
        else clusters_of(model)
    )
    if root and root.kind == "variable":
        # Numbering every node would take longer.
        return Forest(graph, [list(model.variables).index(root.name)])
    return Forest(graph, [model.number[root]] if root else [])


def on_cliques(
    model: FactorGraph, method: str, buckets: Sequence[Bucket], budget: limits.Budget
) -> Structure:
    """The bucket tree of an elimination order or, for any other method, its junction tree."""
    method = "elimination" if method == "elimination" else "junction"
    tree = CliqueTree(buckets, merge=method == "junction")
    if (entries := sum([bucket.entries for bucket in tree.cliques])) > budget.tables:
        raise TooLargeError(
            f"Exact inference is out of reach: its tables would hold {entries:,} entries in all, "
            f"and the limit is {budget.tables:,}. {WAY_OUT}"
        )
    if isinstance(model, GaussianGraph):
        graph = gaussian_clusters(model, model.number_type, tree)
        return Structure(method, Forest(graph, tree.roots), tree)
    graph = clusters_on(model, tree)
    # The order decides where elimination ends, but any clique may be a junction tree's root.
    chosen = model.scope(model.root) if model.root and method == "junction" else ()
    free = [name for name in chosen if any(name == bucket.variable for bucket in buckets)]
    roots = [*(tree.home([name]) for name in free), *tree.roots]
    first = len(graph) - len(tree.cliques)
    return Structure(method, Forest(graph, [first + root for root in roots]), tree)
