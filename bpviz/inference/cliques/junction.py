"""Trees of cliques: the bucket tree of an elimination order, and the junction tree within it.

The model's own nodes keep their numbers, and each is a leaf on one clique. So the rule itself
multiplies factors together, in the run's semiring, and every node still has its belief.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Axes, all_axes
from bpviz.inference.cliques.orderings import Bucket, fixed_states
from bpviz.inference.clusters import ClusterGraph, Scope, with_variables
from bpviz.model.graph import FactorGraph

_CLIQUES_TRIED = 16


class CliqueTree:
    """In the bucket tree, each bucket hands its result to that of the next of its variables to go.

    To make the junction tree, `merge` each clique that lies inside a child's into that child.
    """

    def __init__(self, buckets: Sequence[Bucket], merge: bool) -> None:
        self.buckets, self._turn = buckets, {b.variable: turn for turn, b in enumerate(buckets)}
        parents = [min(map(self._turn.__getitem__, b.rest)) if b.rest else None for b in buckets]
        self.cliques: list[Bucket] = []
        """The buckets that remain, in the order of elimination."""
        self._clique_of: dict[int, int] = {}
        for turn, (bucket, parent) in enumerate(zip(buckets, parents, strict=True)):
            if turn not in self._clique_of:
                self._clique_of[turn] = len(self.cliques)
                self.cliques.append(bucket)
            if merge and parent is not None and len(buckets[parent].clique) == len(bucket.rest):
                self._clique_of.setdefault(parent, self._clique_of[turn])
        self.links: list[tuple[int, int]] = []
        """A child and its parent, by their places in `cliques`."""
        self.separators: list[Scope] = []
        """For each link, the variables that its two cliques share."""
        self.roots: list[int] = []
        # From the roots down, a clique may join any that is already there and has what it shares.
        self._smallest: defaultdict[str, list[tuple[int, int, set[str]]]] = defaultdict(list)
        for turn, parent in reversed([*enumerate(parents)]):
            place = self._clique_of[turn]
            if parent is None:
                self.roots.append(place)
            elif self._clique_of[parent] == place:
                continue
            else:
                self.links.append(
                    (place, self._smaller(buckets[turn].rest, self._clique_of[parent]))
                )
                self.separators.append(buckets[turn].rest)
            if merge:
                clique = self.cliques[place]
                offer = clique.entries, place, set(clique.clique)
                for variable in clique.clique:
                    insort(self._smallest[variable], offer)
                    del self._smallest[variable][_CLIQUES_TRIED:]
        self.links.reverse()
        self.separators.reverse()
        self.roots.sort(reverse=True)

    def home(self, scope: Sequence[str]) -> int:
        """The clique in which the first of a factor's variables is eliminated. It has them all."""
        return self._clique_of[min(map(self._turn.__getitem__, scope))]

    def clique_for(self, scope: Sequence[str]) -> int:
        """Their `home` or, in a junction tree, a smaller clique that has all these variables."""
        return self._smaller(scope, self._clique_of[min(map(self._turn.__getitem__, scope))])

    def smallest_with(self, variable: str) -> int:
        """`clique_for` one variable."""
        return self._smaller((variable,), self._clique_of[self._turn[variable]])

    def _smaller(self, scope: Sequence[str], home: int) -> int:
        most = self.cliques[home].entries
        for entries, place, variables in self._smallest[scope[0]]:
            if entries >= most:
                break
            if variables.issuperset(scope):
                return place
        return home


def clusters_on(model: FactorGraph, tree: CliqueTree) -> ClusterGraph:
    """The model's nodes and then the cliques. Edge 2k runs from the child of `tree.links[k]`."""
    fixed, first = fixed_states(model), len(model.variables) + len(model.factors)
    place = {name: number for number, name in enumerate(model.variables)}
    scopes: list[Scope] = []
    tables: list[Floats] = []
    for factor in model.factors:
        # Slice it at the fixed states, and put its axes in the model's order, as a clique's are.
        free, table = factor.scope, factor.table
        if fixed and not fixed.keys().isdisjoint(free):
            table = table[(*[fixed.get(name, slice(None)) for name in free], ...)]
            free = tuple([name for name in free if name not in fixed])
        scopes.append(scope := tuple(sorted(free, key=place.__getitem__)))
        tables.append(table if scope == free else table.transpose([*map(free.index, scope)]))
    cliques = [bucket.clique for bucket in tree.cliques]
    links = [(first + child, first + parent) for child, parent in tree.links]
    axes: list[Axes] = [
        tuple(map(cliques[end].index, separator))
        for link, separator in zip(tree.links, tree.separators, strict=True)
        for end in link
    ]
    for leaf, name in enumerate(place):
        if name not in fixed:
            links.append((leaf, first + (clique := tree.smallest_with(name))))
            axes += (0,), (cliques[clique].index(name),)
    for leaf, scope in enumerate(scopes, len(place)):
        if scope:
            links.append((leaf, first + (clique := tree.clique_for(scope))))
            axes += all_axes(len(scope)), tuple(map(cliques[clique].index, scope))
    return with_variables(model, scopes + cliques, tables + [None] * len(cliques), links, axes)
