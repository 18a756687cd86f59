"""The clusters of a Gaussian model. Their tables hold floats or decimals, as `kind` says."""

from collections import defaultdict

import numpy as np

from bpviz.algebra.number_types import NumberType
from bpviz.algebra.semirings import Axes
from bpviz.inference.cliques.junction import CliqueTree
from bpviz.inference.clusters import ClusterGraph
from bpviz.model.gaussian.graph import GaussianGraph, Slice, product


def gaussian_clusters(
    model: GaussianGraph, kind: NumberType, tree: CliqueTree | None = None
) -> ClusterGraph:
    """A cluster for each node of the model or, given a tree, for each of its cliques.

    An observed variable's cluster is empty, so only constants pass through it. On a tree, each
    factor is multiplied into a clique, or into a last, empty cluster if it has no free variable.
    """
    sizes, sliced = dict.fromkeys(model.variables, 1), model.sliced_in(kind)
    axes: list[Axes] = []
    if tree is None:
        own = [() if name in model.evidence else (name,) for name in model.variables]
        flat = [kind.array(np.zeros((rows, rows))) for rows in (1, 2)]
        scopes = [*own, *(scope for scope, _ in sliced)]
        tables = [*(flat[len(scope)] for scope in own), *(table for _, table in sliced)]
        for factor, variable in model.links:
            axes += (
                ((scopes[factor].index(free[0]),), (0,)) if (free := scopes[variable]) else ((), ())
            )
    else:
        scopes = [*(bucket.clique for bucket in tree.cliques), ()]
        held: defaultdict[int, list[Slice]] = defaultdict(list)
        for scope, table in sliced:
            held[tree.home(scope) if scope else len(tree.cliques)].append((scope, table))
        with kind.arithmetic():
            tables = [product(scope, held[place], kind) for place, scope in enumerate(scopes)]
    shapes = [(1,) * len(scope) for scope in scopes]
    return ClusterGraph(sizes, scopes, shapes, tables, tree.links if tree else model.links, axes)
