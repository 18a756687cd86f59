"""Gaussian inference: the same clusters, schedules and rule, in the canonical algebra.

The tables of a cluster graph hold floats or the model's decimals, as `kind` says.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from bpviz import limits
from bpviz.algebra.canonical import semiring_of
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import NumberType, as_floats
from bpviz.algebra.semirings import Table
from bpviz.inference.batched.layout import Batch
from bpviz.inference.clusters import ClusterGraph
from bpviz.inference.forest import Forest
from bpviz.inference.junction import CliqueTree
from bpviz.inference.loopy import LoopyBP, Settings
from bpviz.model.gaussian import GaussianGraph, Slice, product


def clusters_of(
    model: GaussianGraph, kind: NumberType, tree: CliqueTree | None = None
) -> ClusterGraph:
    """A cluster for each node of the model or, given a tree, for each of its cliques.

    An observed variable's cluster is empty, so only constants pass through it. On a tree, each
    factor is multiplied into a clique, or into a last, empty cluster if it has no free variable.
    """
    sizes, sliced = dict.fromkeys(model.variables, 1), model.sliced_in(kind)
    if tree is None:
        own = [() if name in model.evidence else (name,) for name in model.variables]
        flat = [kind.array(np.zeros((rows, rows))) for rows in (1, 2)]
        scopes = [*own, *(scope for scope, _ in sliced)]
        tables = [*(flat[len(scope)] for scope in own), *(table for _, table in sliced)]
    else:
        scopes = [*(bucket.clique for bucket in tree.cliques), ()]
        held: defaultdict[int, list[Slice]] = defaultdict(list)
        for scope, table in sliced:
            held[tree.home(scope) if scope else len(tree.cliques)].append((scope, table))
        with kind.arithmetic():
            tables = [product(scope, held[place], kind) for place, scope in enumerate(scopes)]
    shapes = [(1,) * len(scope) for scope in scopes]
    graph = ClusterGraph(sizes, scopes, shapes, tables, tree.links if tree else model.links)
    graph.has_cliques = tree is not None
    return graph


class GaussianLoopyBP(LoopyBP):
    """A message whose integral diverges, as a factor's may until it has heard enough, is held."""

    def __init__(self, model: GaussianGraph, kind: NumberType, settings: Settings) -> None:
        super().__init__(Forest(clusters_of(model, kind)), semiring_of(kind), settings)
        self.damping = kind.array([settings.damping]).item()

    def normalised(self, messages: Table) -> Table:
        messages = messages.copy()
        messages[:, -1, -1] *= 0
        return messages

    def changes(self, batch: Batch, fresh: Table) -> Floats:
        """How far each would move its recipient's belief, at most 1.

        That is the larger of the share by which the precision changes and the number of standard
        deviations by which the mean does, so it is the same wherever 0 is.
        """
        if fresh.shape[1] == 1:
            return np.zeros(len(fresh))
        change = (fresh - self.messages[batch])[:, 0]
        precision, information = (fresh + self.messages.opposite(batch))[:, 0].T
        pull = change[:, 1] - change[:, 0] * information / precision
        scale = abs(as_floats(precision))
        shares = np.maximum(abs(as_floats(change[:, 0])) / scale, abs(as_floats(pull)) / scale**0.5)
        shares[(change == 0).all(axis=1)] = 0
        return np.where(self.sendable(fresh), np.fmin(shares, 1.0), 1.0)

    def sendable(self, messages: Table) -> NDArray[np.bool_]:
        largest: Floats = abs(as_floats(messages)).max(axis=(1, 2))
        return largest < limits.GAUSSIAN_ENTRY**2
