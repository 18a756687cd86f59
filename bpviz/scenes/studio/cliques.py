"""What to say while a junction tree is built."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from bpviz.algebra.logs import log_of
from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Block, Rich, name, names
from bpviz.explain.numbers import texts
from bpviz.inference.cliques.junction import CliqueTree
from bpviz.inference.cliques.orderings import Bucket, fixed_states
from bpviz.model.graph import FactorGraph

Told = tuple[Rich, list[Block]]
"""A sentence, and the blocks under it."""


def called(place: int) -> Rich:
    """A clique's name on screen: C1 for the first."""
    return name(f"C{place + 1}")


def triangulate(bucket: Bucket) -> Told:
    """The fill-in edges that eliminating one variable adds."""
    fill = names([f"{one}\u00a0–\u00a0{other}" for one, other in bucket.fill])
    sentence = markup.phrase(
        "Eliminating {} makes all its neighbours adjacent. That adds the fill-in {}{}.",
        [name(bucket.variable)],
        "edges " if len(bucket.fill) > 1 else "edge ",
        fill,
    )
    why = (
        "Variables that share a factor are neighbours. Fill-in edges cut every longer cycle of "
        "neighbours into triangles, and only then can the cliques be joined in a tree."
    )
    return sentence, [markup.text(why)]


def already_triangulated() -> Told:
    """What to say when no elimination adds an edge."""
    why = "Variables that share a factor are neighbours, and no elimination adds an edge."
    return ["In this order, the graph needs no fill-in edges."], [markup.text(why)]


def about_fixed_variables(model: FactorGraph, arithmetic: Arithmetic) -> list[Block]:
    """Why a variable with only one state left is in no clique, and what becomes of its tables."""
    fixed = [*fixed_states(model).items()]
    if not fixed:
        return []
    one, states = len(fixed) == 1, dict(fixed)
    why = "observed" if all(map(model.is_observed, states)) else "down to one state"
    said = [
        *names([*states]),
        f" {'is' if one else 'are'} {why}, so each table keeps only the matching entries, and ",
        "no longer depends on it." if one else "no longer depends on them.",
    ]
    constants = {
        factor.name: factor.table[tuple(states[v] for v in factor.scope)]
        for factor in model.factors
        if all(v in states for v in factor.scope)
    }
    if constants:
        numbers = texts(log_of(np.array([*constants.values()])))
        single = len(constants) == 1
        scaled = "the best weight" if arithmetic.selects else "Z"
        changed = "the best assignment" if arithmetic.selects else "any marginal"
        said += [
            " ",
            *names([*constants]),
            " shrinks to one number, " if single else " shrink to one number each: ",
            *markup.prose(numbers),
            f". That scales {scaled}, and does not change {changed}.",
        ]
    return [markup.text(*said)]


def find_clique(place: int, bucket: Bucket, tables: Sequence[str]) -> Told:
    """A clique's variables and size, and the tables that it takes in."""
    sentence = [
        "The clique ",
        called(place),
        " is ",
        *names(bucket.clique),
        ". Every two of them are neighbours, and no larger clique has them all."
        if len(bucket.clique) > 1
        else " alone, which has no neighbour.",
    ]
    size = f"Its table has {counted(bucket.entries, 'entry', 'entries')}"
    holds: Rich = (
        [", and takes in ", *names(tables), "."]
        if tables
        else [", all ones, because no factor is assigned to it."]
    )
    return sentence, [markup.text(size, *holds)]


def join(tree: CliqueTree, link: int) -> Told:
    """One link of the tree, and what its two cliques share."""
    one, other = map(called, tree.links[link])
    sentence = ["Join ", one, " to ", other, ". They share ", *names(tree.separators[link]), "."]
    why = (
        "What two cliques share is their separator, and their messages are tables over it. Links "
        "go in with the largest separators first, and never close a cycle."
    )
    return sentence, [markup.text(why)]


def running_intersection(tree: CliqueTree, variable: str) -> tuple[Told, list[int]]:
    """Also the cliques that have the variable."""
    holding = [place for place, bucket in enumerate(tree.cliques) if variable in bucket.clique]
    network = nx.Graph(tree.links)
    connected = nx.is_connected(network.subgraph(holding))
    state = "form one connected part of the tree" if connected else "are NOT connected"
    sentence = [f"The {len(holding)} cliques that have ", name(variable), f" {state}."]
    why = (
        "That is the running intersection property. Without it, two cliques could settle on "
        "different states for one variable, as two pairs could in the trigram trick."
    )
    return (sentence, [markup.text(why, tone="good" if connected else "warning")]), holding
