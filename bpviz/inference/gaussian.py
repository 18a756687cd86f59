"""Gaussian inference: the same clusters, schedules and rule, in the canonical algebra."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bpviz import limits
from bpviz.algebra.canonical import CANONICAL
from bpviz.algebra.logs import Floats
from bpviz.inference import loopy
from bpviz.inference.batches import Batch
from bpviz.inference.clusters import ClusterGraph, linking
from bpviz.inference.forest import hang
from bpviz.inference.junction import bucket_tree, check_room, junction_tree
from bpviz.inference.orderings import Bucket
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import two_pass
from bpviz.inference.structure import Order, Structure, as_tree, buckets_in
from bpviz.model.gaussian import GaussianGraph, product

_WIDE = 32


class _Clusters(ClusterGraph):
    """Every scope is in the model's order, and has only free variables."""

    def __init__(
        self,
        scopes: list[tuple[str, ...]],
        tables: list[Floats],
        links: Sequence[tuple[int, int]],
    ) -> None:
        super().__init__(scopes, tables, *linking(scopes, links), np.ones(len(scopes), bool))

    def _shape_of(self, weights: Floats) -> tuple[int, ...]:
        return (1,) * (len(weights[0]) - 1)


def clusters_of(model: GaussianGraph) -> ClusterGraph:
    """One cluster per node. An observed variable's is empty, so only constants pass through it."""
    own = [() if name in model.evidence else (name,) for name in model.variables]
    flat = np.zeros((1, 1)), np.zeros((2, 2))
    scopes = [*own, *(scope for scope, _ in model.sliced)]
    tables = [*(flat[len(scope)] for scope in own), *(table for _, table in model.sliced)]
    return _Clusters(scopes, tables, model.links)


def structure_of(
    model: GaussianGraph, method: str, order: Order | None, budget: limits.Budget
) -> Structure:
    # A factor integrates afresh for each of its variables, where a clique is inverted once.
    wide = method == "auto" and any(len(factor.scope) > _WIDE for factor in model.factors)
    tree = None if wide else as_tree(model, clusters_of, method, order)
    return tree or on_cliques(model, method, buckets_in(model, order, budget), budget)


def on_cliques(
    model: GaussianGraph, method: str, buckets: Sequence[Bucket], budget: limits.Budget
) -> Structure:
    """Each factor is multiplied into the clique of the first of its variables to go.

    After the cliques comes an empty cluster, for the factors that have no free variable.
    """
    method = "elimination" if method == "elimination" else "junction"
    tree = bucket_tree(buckets) if method == "elimination" else junction_tree(buckets)
    check_room(tree, budget.tables)
    turn = {bucket.variable: number for number, bucket in enumerate(buckets)}
    scopes = [*(bucket.clique for bucket in tree.cliques), ()]
    held: defaultdict[int, list[tuple[tuple[str, ...], Floats]]] = defaultdict(list)
    for scope, table in model.sliced:
        home = tree.home[min(scope, key=turn.__getitem__)] if scope else len(tree.cliques)
        held[home].append((scope, table))
    tables = [product(scope, held[place]) for place, scope in enumerate(scopes)]
    graph = _Clusters(scopes, tables, tree.links)
    return Structure(method, graph, hang(graph, tree.roots, ()), tree)


def two_passes(structure: Structure) -> Propagation:
    """Whatever is integrated out has met all of its factors, so its block is a block of Λ.

    A divergent integral therefore means that Λ is not positive definite.
    """
    with np.errstate(all="ignore"):
        return Propagation(structure.graph, two_pass(structure.forest), CANONICAL)


def loop(graph: ClusterGraph, settings: loopy.Settings, most_entries: int) -> loopy.Loops:
    with np.errstate(all="ignore"):
        live = _Live(graph, CANONICAL, settings)
        return loopy.go_round(live, settings, settings.tolerance, most_entries)


class _Live(loopy.Live):
    """A message whose integral diverges, as a factor's may until it has heard enough, is held."""

    def normalised(self, messages: Floats) -> Floats:
        messages = messages.copy()
        messages[:, -1, -1] *= 0
        return messages

    def gaps(self, batch: Batch, fresh: Floats) -> Floats:
        """The change in λ and η, as a share of those of the belief that they go into."""
        old = self.run.store_of(batch)[batch.slots]
        if fresh.shape[1] == 1:
            return np.zeros(len(fresh))
        change, belief = abs(fresh - old)[:, 0], abs(fresh + self.heard_back(batch))[:, 0]
        belief[:, 1] += np.sqrt(belief[:, 0])
        shares = np.where(change == 0, 0.0, change / belief).max(axis=1)
        return np.where(self.sendable(fresh), np.fmin(shares, 1.0), 1.0)

    def blend(self, batch: Batch, fresh: Floats, chosen: slice | np.ndarray) -> None:
        wanted = np.zeros(len(fresh), bool)
        wanted[chosen] = True
        super().blend(batch, fresh, wanted & self.sendable(fresh))

    def sendable(self, messages: Floats) -> np.ndarray:
        largest: Floats = abs(messages).max(axis=(1, 2))
        return largest < limits.GAUSSIAN_ENTRY**2
