"""A model's graph as the player draws it: its shapes, and what a run lays over them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap

import numpy as np

from bpviz import progress
from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Table
from bpviz.draw.names import typeset
from bpviz.draw.shapes import Box, Shape, around, boxes, circles, enclosing, path, text
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.gaussian.notation import whole
from bpviz.explain.markup import Rich
from bpviz.explain.numbers import two_places, two_places_of_rows
from bpviz.inference.propagation import Propagation
from bpviz.inference.result import Result
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph
from bpviz.stages.edge_numbers import spread_out, stretch_for
from bpviz.stages.pictures import RADIUS, Diagram
from bpviz.stages.placement import (
    MOST_BADGE_ROWS,
    MOST_VALUES_CARRIED,
    Placement,
    bounds,
    placements,
)
from bpviz.stages.types import (
    Badge,
    GraphBase,
    GraphNode,
    GraphStage,
    Picture,
    Redrawn,
    Route,
    RunOnStage,
    Sent,
)

_WIDTH_IN_VIEW = 1040
_SHOWN_WHOLE = ("studio", "cliques", "still", "fit", "pictures", "inward")
_TABLE_NAME_RADIUS = 12
_AT_A_TIME = 5_000
_LARGE_NETWORK, _CANVAS_SHAPE = 30, 1.7

_Bars = tuple[list[float], list[str]]
"""The lengths of a belief's bars, and their labels."""


def graph_stage(
    model: FactorGraph, identity: str, also: Box | None = None, picture: Picture = "factor"
) -> GraphStage:
    """One picture of the model, with no run on it. The player keeps a camera for each `identity`.

    Its box is made large enough for `also`, where something else will be drawn.
    """
    return _stage_of(Diagram(model, picture), identity, also)


def sole_stage(model: FactorGraph, identity: str, picture: Picture) -> GraphStage:
    """As `graph_stage`, for a graph that has the canvas to itself."""
    if (stretch := stretch_to_fill(model)) == 1:
        return graph_stage(model, identity, picture=picture)
    taller = graph_stage(spread_out(model, 1, stretch), identity, picture=picture)
    return taller | {"stretch": stretch}


def stretch_to_fill(model: FactorGraph) -> float:
    """How many times taller to draw a large network, which is laid out to fit above its cliques."""
    if len(model.variables) < _LARGE_NETWORK or not model.is_network:
        return 1
    box = enclosing([around(point, RADIUS["variable"]) for point in model.positions.values()])
    stretch = round(box.width / box.height / _CANVAS_SHAPE, 2)
    # Anything flatter is a chain, which is followed across.
    return stretch if 1.2 < stretch < 2.5 else 1


def _stage_of(diagram: Diagram, identity: str, also: Box | None = None) -> GraphStage:
    model, picture = diagram.model, diagram.picture
    places = placements(diagram)
    shapes, box = list(_shapes(diagram, places)), bounds(places, also)
    curves = (line.points for line in diagram.lines if len(line.points) > 2)
    outer = [
        *(points[len(points) // 2] for points in curves),
        *(diagram.points[n] for n in diagram.named),
    ]
    box = enclosing([box, *(around(point, 20) for point in outer)])
    nodes = [*_nodes(diagram, places)]
    stage: GraphStage = {
        **bare_stage(identity, "Factor graph", shapes, box, nodes, model.links),
        "kind": "graph",
        "picture": picture,
        "edges": diagram.edges,
        "roots": [model.number[model.root]] if model.root else [],
    }
    return stage if picture == "factor" else stage | {"routes": [*_routes(diagram)]}


def redrawn(stage: GraphStage, *others: tuple[GraphStage, Rich, int, int]) -> GraphStage:
    """A stage that shows other pictures of its model: each with a title, from a step until one."""
    pictures = [
        Redrawn(
            during=(first, stop),
            title=title,
            picture=other["picture"],
            shapes=other["shapes"],
            nodes=other["nodes"],
            edges=other["edges"],
        )
        for other, title, first, stop in others
    ]
    box = enclosing([stage["box"], *(other["box"] for other, *_ in others)])
    return stage | {"redrawn": pictures, "box": box}


def messages_stage(
    model: FactorGraph, run: FactorGraph, picture: Picture, numbered: bool = False
) -> GraphStage:
    """The studio's stage, for the messages of a run on `run`.

    That is the model itself, or one with only its pairs, whose messages go along whole edges.
    If they are to be `numbered`, the graph is drawn taller, to suit their columns.
    """
    if numbered and (stretch := stretch_for(model)) > 1:
        taller = spread_out(model, 1, stretch)
        return messages_stage(taller, taller if run is model else run, picture) | {
            "stretch": stretch
        }
    if run is model:
        return _stage_of(Diagram(model, picture, tables=picture == "undirected"), "studio")
    stage = graph_stage(model, "studio", picture=picture)
    bends = {edge["ends"]: edge["bend"] for edge in stage["edges"]}
    bends |= {(other, one): -bend for (one, other), bend in bends.items()}
    links = [(model.number[run.nodes[factor]], variable) for factor, variable in run.links]
    # A factor's message is drawn from its other variable, and a variable's is not drawn.
    ways = ((links[link ^ 1][1], to) for link, (_, to) in enumerate(links))
    routes = [route for way in ways for route in ((*way, bends[way]), (way[1], way[1], 0))]
    return stage | {"links": links, "routes": routes}


def _nodes(diagram: Diagram, places: Sequence[Placement]) -> Iterator[GraphNode]:
    model, named = diagram.model, set(diagram.named)
    for number, (node, (x, y)) in enumerate(zip(model.nodes, diagram.points, strict=True)):
        is_variable, place = node.kind == "variable", places[number : number + 1]
        seen = model.evidence.get(node.name) if is_variable else None
        seen = whole(seen) if isinstance(seen, float) else seen
        drawn: GraphNode = {
            "id": node.id,
            "kind": node.kind,
            "name": node.name,
            "short": typeset(node.name, 14),
            "x": x,
            "y": y,
            "radius": RADIUS[node.kind] if place else _TABLE_NAME_RADIUS * (number in named),
            "badge": place[0].badge if place else None,
            "caption": place[0].caption if place else None,
            "states": model.variables[node.name] if is_variable and not model.gaussian else (),
            "observed": seen if isinstance(seen, str) else None,
        }
        if not place:
            drawn["hidden"] = True
        if not is_variable and (child := model.factors[number - len(model.variables)].child):
            drawn["child"] = child
        yield drawn


def _routes(diagram: Diagram) -> Iterator[Route]:
    """A message to or from a factor that is not drawn goes to or from that factor's host."""
    bends = {edge["ends"]: edge["bend"] for edge in diagram.edges}
    for factor, variable in diagram.model.links:
        host = diagram.hosts[factor]
        bend = bends.get((variable, host), 0)
        yield from ((host, variable, -bend), (variable, host, bend))


def _shapes(diagram: Diagram, places: Sequence[Placement]) -> Iterator[Shape]:
    model = diagram.model
    discs: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)
    for variable, place in zip(model.variables, places, strict=False):
        soft = "soft" if variable in model.evidence else "raised"
        discs["shaded" if model.is_observed(variable) else soft].append(
            (*place.at, RADIUS["variable"])
        )
    colour = "quiet" if diagram.picture == "network" else "edge"
    yield path((line.points for line in diagram.lines), "edge", colour)
    if diagram.picture == "network":
        yield path((line.head for line in diagram.lines), "arrowheads", colour)
    if diagram.spokes:
        yield path(diagram.spokes, "dotted", "edge")
    for number in diagram.named:
        name = typeset(model.nodes[number].name, 14)
        yield text(diagram.points[number], name, "quiet", size=16, weight=600) | {"halo": True}
    yield circles(discs["raised"], "node", "raised")
    yield circles(discs["soft"], "dashed node", "soft")
    yield circles(discs["shaded"], "node", "shaded")
    factors = (p.at for p in places if p.node.kind == "factor")
    yield boxes((around(at, RADIUS["factor"]) for at in factors), "node", "ink")
    for place in places:
        colour = "paper" if place.inside and place.node.kind == "factor" else "ink"
        yield text(place.label_at, place.label, colour, size=place.label_size, weight=600)


def bare_stage(
    identity: str,
    label: str,
    shapes: Sequence[Shape],
    box: Box,
    nodes: list[GraphNode],
    links: Sequence[tuple[int, int]],
) -> GraphBase:
    """Any graph, with no run on it yet."""
    return {
        "id": identity,
        "label": label,
        "shapes": shapes,
        "box": box,
        "home": None if identity in _SHOWN_WHOLE else _readable_part(box),
        "editable": identity == "studio",
        "picture": "factor",
        "edges": [],
        "nodes": nodes,
        "links": links,
        "roots": [],
        "messages": [],
        "beliefs": [],
        "chosen": [],
    }


def _readable_part(box: Box) -> Box | None:
    """The start of a long chain, which would be too small to read as a whole."""
    width = max(_WIDTH_IN_VIEW, 1.4 * box.height)
    return box._replace(right=box.left + width) if box.width > 1.3 * width else None


def run_on_stage(
    trace: Trace, arithmetic: Arithmetic, chosen: Iterable[tuple[str, int, int]] = ()
) -> RunOnStage:
    """What a run adds to a graph's stage. `chosen` stars a variable's state from some step on."""
    number = {name: place for place, name in enumerate(trace.model.variables)}
    return {
        "roots": trace.forest.roots,
        "messages": in_flight(trace.run, arithmetic),
        "beliefs": _beliefs(trace, arithmetic),
        "chosen": [(number[name], step, state) for name, step, state in chosen],
    }


def renumbered(run: RunOnStage, shown: Sequence[int]) -> RunOnStage:
    """A run on a timeline that has only the `shown` steps. Any other joins the next that is."""
    if shown[-1] == len(shown) - 1 >= max((old for _, old, _ in run["messages"]), default=0):
        return run
    step = partial(bisect_left, shown)

    return run | {
        "messages": [(edge, step(old), values) for edge, old, values in run["messages"]],
        "beliefs": [[b | {"step": step(b["step"])} for b in own] for own in run["beliefs"]],
    }


def bars(step: int, shares: list[float], labels: Iterable[str] | None = None) -> Badge:
    """A variable's bars from one step on. Without `labels`, each is labelled with its length."""
    cells = [*(labels or map(two_places, shares))] if len(shares) <= MOST_BADGE_ROWS else []
    return {"step": step, "bars": [round(1000 * share) / 1000 for share in shares], "cells": cells}


def bars_by_step(shares: Floats) -> list[Badge]:
    """A variable's `bars`, from a row of shares for each step."""
    rows = enumerate(_labelled(shares))
    return [{"step": step, "bars": lengths, "cells": cells} for step, (lengths, cells) in rows]


def _labelled(shares: Floats) -> Iterator[_Bars]:
    lengths = ((1000 * shares).round() / 1000).tolist()
    is_labelled = shares.shape[1] <= MOST_BADGE_ROWS
    return zip(lengths, two_places_of_rows(shares if is_labelled else shares[:, :0]), strict=True)


def awaiting(versions: list[Badge]) -> list[Badge]:
    """A variable's bars, which are empty until a message arrives: even odds look like a result."""
    first, *later = versions
    if first["step"] or not later:
        return versions
    states = len(first["bars"])
    return [bars(0, [0.0] * states, ["?"] * states), *later]


def in_flight(run: Propagation, arithmetic: Arithmetic) -> list[Sent]:
    """Each message's edge, step and values."""
    values: dict[int, list[str]] = {}
    for numbers, messages in run.stacked_messages():
        for start in progress.each("Drawing the messages", range(0, len(numbers), _AT_A_TIME)):
            part = slice(start, start + _AT_A_TIME)
            values.update(zip(numbers[part], _carried(arithmetic, messages[part]), strict=True))
    edges, steps = run.schedule.edge.tolist(), run.schedule.step.tolist()
    return [*zip(edges, steps, map(values.__getitem__, range(len(edges))), strict=True)]


def carried(arithmetic: Arithmetic, message: Table) -> list[str]:
    """The values that a message wears as it travels."""
    return _carried(arithmetic, message[None])[0]


def _carried(arithmetic: Arithmetic, messages: Table) -> list[list[str]]:
    if messages.size <= MOST_VALUES_CARRIED * len(messages):
        return arithmetic.texts_of_each(messages, MOST_VALUES_CARRIED)
    return [[*first, "⋮"] for first in arithmetic.texts_of_each(messages, MOST_VALUES_CARRIED - 1)]


def final_bars(result: Result, arithmetic: Arithmetic, step: int) -> RunOnStage:
    """Every variable's belief, and any MAP, appearing together at one step."""
    beliefs = map(result.trace.run.belief, range(len(result.model.variables)))
    return {
        "beliefs": _badges([{step: belief} for belief in beliefs], arithmetic),
        "chosen": chosen_at(result, step),
    }


def chosen_at(result: Result, step: int) -> list[tuple[int, int, int]]:
    """The states of any MAP, starred together from one step on."""
    chosen = enumerate((result.map or {}).items())
    return [(n, step, result.model.state_number(*choice)) for n, choice in chosen]


def _beliefs(trace: Trace, arithmetic: Arithmetic) -> list[list[Badge]]:
    """For each variable, its bars from each step at which they change."""
    histories = trace.run.histories(range(len(trace.model.variables)))
    named = zip(trace.model.variables, _badges(histories, arithmetic), strict=True)
    return [own if name in trace.model.evidence else awaiting(own) for name, own in named]


def _badges(histories: Sequence[dict[int, Table]], arithmetic: Arithmetic) -> list[list[Badge]]:
    """The bars of beliefs that are given by step. Those of one size are worked out together."""
    alike: defaultdict[int, list[Table]] = defaultdict(list)
    for history in histories:
        for belief in history.values():
            alike[belief.size].append(belief)
    drawn = {size: _bars_of_each(beliefs, arithmetic) for size, beliefs in alike.items()}

    def badge(step: int, belief: Table) -> Badge:
        lengths, cells = next(drawn[belief.size])
        return {"step": step, "bars": lengths, "cells": cells}

    each = progress.each("Drawing the beliefs", histories)
    return [[*starmap(badge, history.items())] for history in each]


def _bars_of_each(beliefs: list[Table], arithmetic: Arithmetic) -> Iterator[_Bars]:
    if arithmetic.own_bars:
        badges = (bars(0, *arithmetic.bars(belief)) for belief in beliefs)
        return ((badge["bars"], badge["cells"]) for badge in badges)
    return _labelled(arithmetic.shares_of_each(np.array(beliefs)))
