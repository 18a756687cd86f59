"""What to say while a junction tree is built."""

from collections.abc import Sequence

import networkx as nx

from bpviz.errors import counted
from bpviz.inference.junction import CliqueTree
from bpviz.inference.orderings import Bucket
from bpviz.teaching import markup
from bpviz.teaching.markup import Block, Rich, name, names

Told = tuple[Rich, list[Block]]
"""A sentence, and the blocks under it."""


def called(place: int) -> Rich:
    return name(f"C{place + 1}")


def triangulate(bucket: Bucket) -> Told:
    fill = names([f"{one}\u00a0–\u00a0{other}" for one, other in bucket.fill])
    sentence = [
        "Eliminating ",
        name(bucket.variable),
        " ties its neighbours together: add ",
        *fill,
        ".",
    ]
    why = (
        "Variables that share a factor are neighbours. Fill-in edges cut every longer cycle of "
        "neighbours into triangles, and only then can the cliques be joined in a tree."
    )
    return sentence, [markup.text(why)]


def already_triangulated() -> Told:
    why = "Variables that share a factor are neighbours, and no elimination adds an edge."
    return ["In this order, the graph needs no fill-in edges."], [markup.text(why)]


def find_clique(place: int, bucket: Bucket, factors: Sequence[str]) -> Told:
    sentence = [
        called(place),
        " is ",
        *names(bucket.clique),
        ": all neighbours, and in no larger clique.",
    ]
    size = f"Its table has {counted(bucket.entries, 'entry', 'entries')}"
    holds: Rich = (
        [", and takes in ", *names(factors), "."]
        if factors
        else [", all ones: its factors are in other cliques."]
    )
    return sentence, [markup.text(size, *holds)]


def join(tree: CliqueTree, link: int) -> Told:
    one, other = map(called, tree.links[link])
    sentence = ["Join ", one, " to ", other, ". They share ", *names(tree.separator(link)), "."]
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
    state = "are all joined to each other" if connected else "are NOT all joined"
    sentence = [f"The {len(holding)} cliques that have ", name(variable), f" {state}."]
    why = (
        "That is the running intersection property. Without it, two cliques could settle on "
        "different states for one variable, as two pairs could in the trigram trick."
    )
    return (sentence, [markup.text(why, tone="good" if connected else "warning")]), holding
