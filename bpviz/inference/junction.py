"""Trees of cliques: the bucket tree of an elimination order, and the junction tree within it.

The model's own nodes keep their numbers and hang from the cliques as leaves. So the rule itself
multiplies factors together, in the run's semiring, and every node still has its belief.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.inference.clusters import ClusterGraph, linking, weighted_nodes
from bpviz.inference.orderings import WAY_OUT, Bucket, TooLargeError, fixed_states
from bpviz.model.graph import Factor, FactorGraph

_HOSTS_TRIED = 16


@dataclass(frozen=True, eq=False)
class CliqueTree:
    buckets: Sequence[Bucket]
    cliques: list[Bucket]
    """The buckets that remain, in the order of elimination."""
    links: list[tuple[int, int]]
    """A child and its parent, by their places in `cliques`."""
    home: dict[str, int]
    """The clique in which each free variable is eliminated."""

    @property
    def roots(self) -> list[int]:
        children = {child for child, _ in self.links}
        return [place for place in reversed(range(len(self.cliques))) if place not in children]

    def separator(self, link: int) -> tuple[str, ...]:
        one, other = (self.cliques[end].clique for end in self.links[link])
        return tuple(name for name in one if name in other)


def bucket_tree(buckets: Sequence[Bucket]) -> CliqueTree:
    """Each bucket hands its result to that of the next of its variables to go."""
    home = {bucket.variable: place for place, bucket in enumerate(buckets)}
    links = [
        (n, min(home[v] for v in bucket.rest)) for n, bucket in enumerate(buckets) if bucket.rest
    ]
    return CliqueTree(buckets, list(buckets), links, home)


def junction_tree(buckets: Sequence[Bucket]) -> CliqueTree:
    """The bucket tree, with each clique that lies inside one of its children's merged into it."""
    tree = bucket_tree(buckets)
    merged_into = list(range(len(buckets)))
    for child, parent in tree.links:
        if merged_into[parent] == parent and len(buckets[parent].clique) == len(
            buckets[child].rest
        ):
            merged_into[parent] = merged_into[child]
    kept = [place for place, into in enumerate(merged_into) if into == place]
    number = dict(zip(kept, range(len(kept)), strict=True))
    # From the roots down, a clique may hang from any that is already there and has what it shares.
    # The smallest is the cheapest to talk to.
    cliques, links = [buckets[place] for place in kept], []
    hosts, parents = _Hosts(cliques), dict(tree.links)
    for place in reversed(range(len(buckets))):
        clique = number[merged_into[place]]
        if place not in parents:
            hosts.add(clique)
        elif merged_into[parents[place]] != merged_into[place]:
            links.append(
                (clique, hosts.smallest(buckets[place].rest, number[merged_into[parents[place]]]))
            )
            hosts.add(clique)
    return CliqueTree(
        buckets, cliques, links[::-1], {v: number[merged_into[n]] for v, n in tree.home.items()}
    )


class _Hosts:
    """For each variable, the few smallest cliques that have it."""

    def __init__(self, cliques: Sequence[Bucket]) -> None:
        self._cliques = cliques
        self._having: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def add(self, place: int) -> None:
        for variable in self._cliques[place].clique:
            insort(self._having[variable], (self._cliques[place].entries, place))
            del self._having[variable][_HOSTS_TRIED:]

    def smallest(self, scope: Sequence[str], otherwise: int) -> int:
        """`otherwise` is a clique that is known to have all of `scope`."""
        most, wanted = self._cliques[otherwise].entries, set(scope)
        fits = (
            place
            for entries, place in self._having[scope[0]]
            if entries < most and wanted.issubset(self._cliques[place].clique)
        )
        return next(fits, otherwise)


def clusters_with(
    model: FactorGraph, tree: CliqueTree, most_entries: int, anywhere: bool
) -> ClusterGraph:
    """The model's nodes and then the cliques. Edge 2k runs from the child of `tree.links[k]`."""
    check_room(tree, most_entries)
    fixed, first = fixed_states(model), len(model.nodes)
    place = {name: number for number, name in enumerate(model.variables)}
    turn = {bucket.variable: number for number, bucket in enumerate(tree.buckets)}
    sliced = [_sliced(factor, fixed, place) for factor in model.factors]
    scopes = [*((name,) for name in model.variables), *(scope for scope, _ in sliced)]
    links = [(first + child, first + parent) for child, parent in tree.links]
    # In a bucket tree a factor belongs to the first of its variables to go; otherwise anywhere.
    hosts = _Hosts(tree.cliques)
    for clique in range(len(tree.cliques) if anywhere else 0):
        hosts.add(clique)
    for leaf, scope in enumerate(scopes):
        if scope and scope[0] not in fixed:
            home = tree.home[min(scope, key=turn.__getitem__)]
            links.append((leaf, first + hosts.smallest(scope, home)))
    scopes += [bucket.clique for bucket in tree.cliques]
    shapes = ([len(model.variables[name]) for name in bucket.clique] for bucket in tree.cliques)
    weights = [
        *map(model.likelihood, model.variables),
        *(table for _, table in sliced),
        *(np.broadcast_to(1.0, shape) for shape in shapes),
    ]
    return ClusterGraph(
        scopes, weights, *linking(scopes, links), weighted_nodes(model, len(scopes))
    )


def _sliced(
    factor: Factor, fixed: dict[str, int], place: dict[str, int]
) -> tuple[tuple[str, ...], Floats]:
    """A table at the fixed states, with its other axes in the model's order, as a clique's are."""
    table = factor.table[(*(fixed.get(name, slice(None)) for name in factor.scope), ...)]
    free = [name for name in factor.scope if name not in fixed]
    scope = tuple(sorted(free, key=place.__getitem__))
    return scope, table.transpose([free.index(name) for name in scope])


def check_room(tree: CliqueTree, most_entries: int) -> None:
    entries = sum(bucket.entries for bucket in tree.cliques)
    if entries > most_entries:
        raise TooLargeError(
            f"Exact inference is out of reach: its tables would hold {entries:,} entries in all, "
            f"and the limit is {most_entries:,}. {WAY_OUT}"
        )
