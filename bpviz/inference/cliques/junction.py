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
        self.buckets = buckets
        self._turn_of = {b.variable: turn for turn, b in enumerate(buckets)}.__getitem__
        self.cliques: list[Bucket] = []
        """The buckets that remain, in the order of elimination."""
        self._clique_of = clique_of = [-1] * len(buckets)
        # For each clique, the last bucket that is merged into it, and that bucket's parent.
        last: list[tuple[int, Scope, int]] = []
        for turn, bucket in enumerate(buckets):
            if clique_of[turn] < 0:
                clique_of[turn] = len(self.cliques)
                self.cliques.append(bucket)
            parent = min(map(self._turn_of, rest)) if (rest := bucket.rest) else -1
            inside = merge and rest and len(buckets[parent].clique) == len(rest)
            if inside and clique_of[parent] < 0:
                clique_of[parent] = clique_of[turn]
            else:
                last.append((clique_of[turn], rest, parent))
        self.links: list[tuple[int, int]] = []
        """A child and its parent, by their places in `cliques`."""
        self.separators = [rest for _, rest, _ in last if rest]
        """For each link, the variables that its two cliques share."""
        self.roots = sorted([place for place, rest, _ in last if not rest], reverse=True)
        # From the roots down, a clique may join any that is already there and has what it shares.
        self._smallest: defaultdict[str, list[tuple[int, int, set[str]]]] = defaultdict(list)
        for place, rest, parent in reversed(last):
            if rest:
                self.links.append((place, self.clique_for(rest, clique_of[parent])))
            _, clique, _, entries, _ = self.cliques[place]
            offer = entries, place, set(clique)
            for variable in clique if merge else ():
                insort(offers := self._smallest[variable], offer)
                if len(offers) > _CLIQUES_TRIED:
                    offers.pop()
        self.links.reverse()

    def home(self, scope: Sequence[str]) -> int:
        """The clique in which the first of a factor's variables is eliminated. It has them all."""
        return self._clique_of[min(map(self._turn_of, scope))]

    def smallest_with(self, variable: str) -> int:
        """`clique_for` one variable."""
        home, offers = self._clique_of[self._turn_of(variable)], self._smallest[variable]
        return offers[0][1] if offers and offers[0][0] < self.cliques[home].entries else home

    def clique_for(self, scope: Sequence[str], home: int) -> int:
        """Their `home` or, in a junction tree, a smaller clique that has all these variables."""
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
    cliques, place_of = [bucket.clique for bucket in tree.cliques], place.__getitem__
    links: list[tuple[int, int]] = []
    axes: list[Axes] = []
    for (child, parent), shared in zip(tree.links, tree.separators, strict=True):
        links.append((first + child, first + parent))
        axes += tuple(map(cliques[child].index, shared)), tuple(map(cliques[parent].index, shared))
    for name, leaf in place.items():
        if name not in fixed:
            clique = tree.smallest_with(name)
            links.append((leaf, first + clique))
            axes += (0,), (cliques[clique].index(name),)
    scopes: list[Scope] = []
    tables: list[Floats] = []
    untouched = set(fixed).isdisjoint
    for leaf, factor in enumerate(model.factors, len(place)):
        # Slice it at the fixed states, and put its axes in the model's order, as a clique's are.
        free, table = factor.scope, factor.table
        if not untouched(free):
            table = table[(*[fixed.get(name, slice(None)) for name in free], ...)]
            free = tuple([name for name in free if name not in fixed])
        scopes.append(scope := tuple(sorted(free, key=place_of)) if len(free) > 1 else free)
        tables.append(table if scope == free else table.transpose(*map(free.index, scope)))
        if scope:
            clique = tree.clique_for(scope, tree.home(scope))
            links.append((leaf, first + clique))
            axes += all_axes(len(scope)), tuple(map(cliques[clique].index, scope))
    return with_variables(model, scopes + cliques, tables + [None] * len(cliques), links, axes)
