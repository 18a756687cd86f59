"""Gaussian inference: the same clusters, schedules and rule, in the canonical algebra.

The tables of a cluster graph hold floats or the model's decimals, as `kind` says.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from bpviz import limits
from bpviz.algebra.canonical import messages_to_each, semiring_of
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import NumberType, as_floats
from bpviz.algebra.semirings import Table
from bpviz.inference import loopy
from bpviz.inference.batches import Batch
from bpviz.inference.clusters import ClusterGraph, Family, linking
from bpviz.inference.forest import hang
from bpviz.inference.junction import CliqueTree, bucket_tree, check_room, junction_tree
from bpviz.inference.orderings import Bucket
from bpviz.inference.propagation import Propagation
from bpviz.inference.schedules import two_pass
from bpviz.inference.structure import Order, Structure, as_tree, buckets_in
from bpviz.model.gaussian import GaussianGraph, Slice, product

_WIDE = 32
_FEW = 6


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


def clusters_of(model: GaussianGraph, kind: NumberType) -> ClusterGraph:
    """One cluster per node. An observed variable's is empty, so only constants pass through it."""
    own = [() if name in model.evidence else (name,) for name in model.variables]
    flat, sliced = [kind.array(np.zeros((rows, rows))) for rows in (1, 2)], model.sliced_in(kind)
    scopes = [*own, *(scope for scope, _ in sliced)]
    tables = [*(flat[len(scope)] for scope in own), *(table for _, table in sliced)]
    return _Clusters(scopes, tables, model.links)


def structure_of(
    model: GaussianGraph, method: str, order: Order | None, budget: limits.Budget
) -> Structure:
    """The tree that `method` calls for, with tables of the model's `number_type`."""
    # Inverting a clique once is quicker than sending a message to each of a factor's variables.
    wide = method == "auto" and any(len(factor.scope) > _WIDE for factor in model.factors)
    clusters = partial(clusters_of, kind=model.number_type)
    tree = None if wide else as_tree(model, clusters, method, order)
    return tree or on_cliques(model, method, buckets_in(model, order, budget), budget)


def on_cliques(
    model: GaussianGraph, method: str, buckets: Sequence[Bucket], budget: limits.Budget
) -> Structure:
    """The bucket tree of an elimination order or, for any other method, its junction tree."""
    method = "elimination" if method == "elimination" else "junction"
    tree = bucket_tree(buckets) if method == "elimination" else junction_tree(buckets)
    check_room(tree, budget.tables)
    graph = _cliques_of(model, tree, model.number_type)
    return Structure(method, graph, hang(graph, tree.roots, ()), tree)


def in_decimals(model: GaussianGraph, structure: Structure) -> Structure:
    """The same tree, with tables of the model's `decimals`."""
    tree, kind = structure.cliques, model.decimals
    graph = _cliques_of(model, tree, kind) if tree else clusters_of(model, kind)
    return structure._replace(graph=graph)


def _cliques_of(model: GaussianGraph, tree: CliqueTree, kind: NumberType) -> ClusterGraph:
    """Each factor is multiplied into the clique of the first of its variables to go.

    After the cliques comes an empty cluster, for the factors that have no free variable.
    """
    turn = {bucket.variable: number for number, bucket in enumerate(tree.buckets)}
    scopes = [*(bucket.clique for bucket in tree.cliques), ()]
    held: defaultdict[int, list[Slice]] = defaultdict(list)
    for scope, table in model.sliced_in(kind):
        home = tree.home[min(scope, key=turn.__getitem__)] if scope else len(tree.cliques)
        held[home].append((scope, table))
    with kind.arithmetic():
        tables = [product(scope, held[place], kind) for place, scope in enumerate(scopes)]
    return _Clusters(scopes, tables, tree.links)


def two_passes(structure: Structure, kind: NumberType) -> Propagation:
    """Whatever is integrated out has met all of its factors, so its block is a block of Λ.

    A divergent integral therefore means that Λ is not positive definite.
    """
    with kind.arithmetic():
        return _Run(structure.graph, two_pass(structure.forest), semiring_of(kind))


def loop(
    model: GaussianGraph, kind: NumberType, settings: loopy.Settings, most_entries: int
) -> loopy.Loops:
    """Loopy BP, until no message would move a belief by more than the tolerance."""
    with kind.arithmetic():
        live = _Live(clusters_of(model, kind), semiring_of(kind), settings)
        live.run = _Run(live.run.graph, live.run.schedule, live.run.semiring, send=False)
        live.damping = kind.array([settings.damping]).item()
        return loopy.go_round(live, settings, settings.tolerance, most_entries)


class _Run(Propagation):
    """A factor on many variables finds its messages to all of them together."""

    _latest: tuple[int, list[Table], Table] | None = None
    """A family of such factors, what went into its messages, and those messages."""

    def compute(self, batch: Batch) -> Table:
        family, inboxes = self.graph.families[batch.family], self._inboxes[batch.family]
        rank = len(family.shape)
        # The port of the observed variables, which send only constants, comes first.
        first = len(family.ports) - rank
        if rank <= _FEW or batch.port < first or not _is_factor(family):
            return super().compute(batch)
        heard = self.store_of(batch)[np.hstack(inboxes[first:])[batch.senders]]
        constants = [self.stores[()][inbox[batch.senders]].sum(axis=1) for inbox in inboxes[:first]]
        given, latest = [batch.senders, heard, *constants], self._latest
        if not (
            latest and latest[0] == batch.family and all(map(np.array_equal, latest[1], given))
        ):
            tables = self.potentials[batch.family][batch.senders]
            tables[:, -1:, -1:] += sum(constants)
            latest = self._latest = batch.family, given, messages_to_each(tables, heard)
        wanted: Table = latest[2][:, batch.port - first, None][batch.wanted]
        return wanted


def _is_factor(family: Family) -> bool:
    """Whether it has one edge for each of its variables, and any others carry only constants."""
    edges = [
        (axes, inbox.shape[1])
        for axes, inbox in zip(family.ports, family.inboxes, strict=True)
        if axes
    ]
    return edges == [((axis,), 1) for axis in range(len(family.shape))]


class _Live(loopy.Live):
    """A message whose integral diverges, as a factor's may until it has heard enough, is held."""

    def normalised(self, messages: Table) -> Table:
        messages = messages.copy()
        messages[:, -1, -1] *= 0
        return messages

    def gaps(self, batch: Batch, fresh: Table) -> Floats:
        """How far each would move its recipient's belief, at most 1.

        That is the larger of the share by which the precision changes and the number of standard
        deviations by which the mean does, so it is the same wherever 0 is.
        """
        if fresh.shape[1] == 1:
            return np.zeros(len(fresh))
        change = (fresh - self.run.store_of(batch)[batch.slots])[:, 0]
        precision, information = (fresh + self.heard_back(batch))[:, 0].T
        pull = change[:, 1] - change[:, 0] * information / precision
        scale = abs(as_floats(precision))
        shares = np.maximum(abs(as_floats(change[:, 0])) / scale, abs(as_floats(pull)) / scale**0.5)
        shares[(change == 0).all(axis=1)] = 0
        return np.where(self.sendable(fresh), np.fmin(shares, 1.0), 1.0)

    def blend(self, batch: Batch, fresh: Table, chosen: slice | np.ndarray) -> None:
        wanted = np.zeros(len(fresh), bool)
        wanted[chosen] = True
        super().blend(batch, fresh, wanted & self.sendable(fresh))

    def sendable(self, messages: Table) -> np.ndarray:
        largest: Floats = abs(as_floats(messages)).max(axis=(1, 2))
        return largest < limits.GAUSSIAN_ENTRY**2
