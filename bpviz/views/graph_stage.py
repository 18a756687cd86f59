"""The factor graph as the player draws it: a Plotly figure, and what lies over it at each step."""

from collections.abc import Iterable

import numpy as np

from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block
from bpviz.teaching.numbers import two_places
from bpviz.views.figure import graph_figure
from bpviz.views.geometry import MOST_BADGE_ROWS, RADIUS, Box, bounds, placements

_MOST_VALUES_CARRIED = 5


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
                "states": model.variables[node.name] if is_variable else (),
                "observed": seen if isinstance(seen, str) else None,
            }
        )
    return {
        "kind": "graph",
        "id": identity,
        "label": "Factor graph",
        "figure": graph_figure(model, places, box),
        "box": box,
        "nodes": nodes,
        "links": model.links,
        "roots": [model.number[model.root]] if model.root else [],
        "messages": [],
        "beliefs": [],
        "chosen": [],
    }


def run_on_stage(
    trace: Trace, arithmetic: Arithmetic, chosen: Iterable[tuple[str, int, int]] = ()
) -> Block:
    """What a run adds to a graph's stage. `chosen` stars a variable's state from some step on."""
    run, number = trace.run, {name: place for place, name in enumerate(trace.model.variables)}
    sent = zip(run.schedule.edge.tolist(), run.schedule.step.tolist(), strict=True)
    return {
        "roots": trace.forest.roots,
        "messages": [
            [edge, step, _carried(arithmetic.texts(run.message(edge, n), _MOST_VALUES_CARRIED + 1))]
            for n, (edge, step) in enumerate(sent)
        ],
        "beliefs": _beliefs(trace, arithmetic),
        "chosen": [[number[name], step, state] for name, step, state in chosen],
    }


def bars(step: int, shares: list[float]) -> Block:
    """A variable's bars from one step on."""
    labels = [two_places(share) for share in shares] if len(shares) <= MOST_BADGE_ROWS else []
    return {"step": step, "bars": [round(share, 3) for share in shares], "cells": labels}


def arrival_steps(trace: Trace, clusters: range) -> list[list[int]]:
    """For each cluster, the steps at which its belief changes, from step 0."""
    schedule = trace.run.schedule
    steps: list[list[int]] = [[0] for _ in clusters]
    recipients = trace.run.graph.recipient[schedule.edge].tolist()
    for recipient, step in zip(recipients, schedule.step.tolist(), strict=True):
        if recipient in clusters and steps[recipient - clusters.start][-1] != step:
            steps[recipient - clusters.start].append(step)
    return steps


def _carried(values: list[str]) -> list[str]:
    return (
        values
        if len(values) <= _MOST_VALUES_CARRIED
        else [*values[: _MOST_VALUES_CARRIED - 1], "⋮"]
    )


def _beliefs(trace: Trace, arithmetic: Arithmetic) -> list[list[Block]]:
    """For each variable, its bars from each step at which they change."""
    steps = arrival_steps(trace, range(len(trace.model.variables)))
    clusters = np.repeat(np.arange(len(steps)), [len(when) for when in steps]).astype(np.intp)
    when = np.array([step for changes in steps for step in changes], np.intp)
    versions: list[list[Block]] = [[] for _ in steps]
    beliefs = trace.run.beliefs_at(clusters, when)
    for cluster, step, belief in zip(clusters.tolist(), when.tolist(), beliefs, strict=True):
        versions[cluster].append(bars(step, arithmetic.shares(belief)))
    return versions
