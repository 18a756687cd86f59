"""The factor graph as the player draws it: a Plotly figure, and what lies over it at each step."""

from collections.abc import Iterable, Sequence

from bpviz import progress
from bpviz.algebra.semirings import Table
from bpviz.draw.figure import Figure, graph_figure
from bpviz.draw.geometry import (
    MOST_BADGE_ROWS,
    MOST_VALUES_CARRIED,
    RADIUS,
    Box,
    bounds,
    placements,
)
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.gaussian.notation import whole
from bpviz.explain.markup import Block
from bpviz.explain.numbers import two_places
from bpviz.inference.propagation import Propagation
from bpviz.inference.result import Result
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph

_WIDTH_IN_VIEW = 1040


def graph_stage(model: FactorGraph, identity: str, also: Box | None = None) -> Block:
    """The graph with no run on it. The player keeps one camera for each `identity`.

    The figure is made large enough for `also`, where something else will be drawn.
    """
    places = placements(model)
    box = bounds(places, also)
    nodes = []
    for place in places:
        node, is_variable = place.node, place.node.kind == "variable"
        seen = model.evidence.get(node.name) if is_variable else None
        seen = whole(seen) if isinstance(seen, float) else seen
        nodes.append(
            {
                "id": node.id,
                "kind": node.kind,
                "name": node.name,
                "x": place.at[0],
                "y": place.at[1],
                "radius": RADIUS[node.kind],
                "badge": place.badge,
                "caption": place.caption,
                "states": model.variables[node.name] if is_variable and not model.gaussian else (),
                "observed": seen if isinstance(seen, str) else None,
            }
        )
    stage = bare_stage(
        identity, "Factor graph", graph_figure(model, places, box), box, nodes, model.links
    )
    return stage | {"roots": [model.number[model.root]] if model.root else []}


def bare_stage(
    identity: str,
    label: str,
    figure: Figure,
    box: Box,
    nodes: list[Block],
    links: Sequence[tuple[int, int]],
) -> Block:
    return {
        "kind": "graph",
        "id": identity,
        "label": label,
        "figure": figure,
        "box": box,
        "home": None if identity in ("studio", "cliques") else _readable_part(box),
        "nodes": nodes,
        "links": links,
        "roots": [],
        "messages": [],
        "beliefs": [],
        "chosen": [],
    }


def _readable_part(box: Box) -> Box | None:
    """The start of a long chain, which would be too small to read as a whole."""
    width = max(_WIDTH_IN_VIEW, 1.4 * (box.bottom - box.top))
    return box._replace(right=box.left + width) if box.right - box.left > 1.2 * width else None


def run_on_stage(
    trace: Trace, arithmetic: Arithmetic, chosen: Iterable[tuple[str, int, int]] = ()
) -> Block:
    """What a run adds to a graph's stage. `chosen` stars a variable's state from some step on."""
    number = {name: place for place, name in enumerate(trace.model.variables)}
    return {
        "roots": trace.forest.roots,
        "messages": in_flight(trace.run, arithmetic),
        "beliefs": _beliefs(trace, arithmetic),
        "chosen": [[number[name], step, state] for name, step, state in chosen],
    }


def bars(step: int, shares: list[float], labels: Iterable[str] | None = None) -> Block:
    """A variable's bars from one step on. Without `labels`, each is labelled with its length."""
    cells = [*(labels or map(two_places, shares))] if len(shares) <= MOST_BADGE_ROWS else []
    return {"step": step, "bars": [round(share, 3) for share in shares], "cells": cells}


def in_flight(run: Propagation, arithmetic: Arithmetic) -> list[list[object]]:
    """Each message's edge, step and values. In rounds, many are the same as one before."""
    known: dict[object, list[str]] = {}
    sent: list[list[object]] = []
    for n, edge in enumerate(progress.each("Drawing the messages", run.schedule.edge.tolist())):
        message = run.sent(n)
        key = tuple(message.ravel().tolist())
        if key not in known:
            known[key] = carried(arithmetic, message)
        sent.append([edge, int(run.schedule.step[n]), known[key]])
    return sent


def carried(arithmetic: Arithmetic, message: Table) -> list[str]:
    """The values that a message wears as it travels."""
    values = arithmetic.texts(message, MOST_VALUES_CARRIED + 1)
    return (
        values if len(values) <= MOST_VALUES_CARRIED else [*values[: MOST_VALUES_CARRIED - 1], "⋮"]
    )


def final_bars(result: Result, arithmetic: Arithmetic, step: int) -> Block:
    """Every variable's belief, and any MAP, appearing together at one step."""
    run, model = result.trace.run, result.model
    chosen = enumerate((result.map or {}).items())
    return {
        "beliefs": [
            [bars(step, arithmetic.shares(run.belief(n)))] for n in range(len(model.variables))
        ],
        "chosen": [[n, step, model.state_number(*choice)] for n, choice in chosen],
    }


def _beliefs(trace: Trace, arithmetic: Arithmetic) -> list[list[Block]]:
    """For each variable, its bars from each step at which they change."""
    histories = trace.run.histories(range(len(trace.model.variables)))
    return [
        [bars(step, *arithmetic.bars(belief)) for step, belief in history.items()]
        for history in progress.each("Drawing the beliefs", histories)
    ]
