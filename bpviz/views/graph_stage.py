"""The factor graph as the player draws it: a Plotly figure, and what lies over it at each step."""

import numpy as np

from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block
from bpviz.teaching.narrator import Narrator
from bpviz.views.figure import graph_figure
from bpviz.views.geometry import MOST_BADGE_ROWS, RADIUS, bounds, placements

_MOST_VALUES_CARRIED = 5


def graph_stage(model: FactorGraph, narrator: Narrator | None) -> Block:
    places = placements(model)
    box = bounds(places)
    roots = {model.number[model.root]} if model.root else set()
    if narrator:
        roots = set(narrator.trace.forest.roots)
    nodes = []
    for number, place in enumerate(places):
        node = place.node
        seen = model.evidence.get(node.name) if node.kind == "variable" else None
        nodes.append(
            {
                "id": node.id,
                "kind": node.kind,
                "name": node.name,
                "x": place.at[0],
                "y": place.at[1],
                "radius": RADIUS[node.kind],
                "root": number in roots,
                "badge": place.badge,
                "caption": place.caption,
                "states": model.variables[node.name] if node.kind == "variable" else (),
                "observed": seen if isinstance(seen, str) else None,
            }
        )
    stage = {
        "kind": "graph",
        "label": "Factor graph",
        "figure": graph_figure(model, places, box),
        "box": box,
        "nodes": nodes,
        "links": model.links,
    }
    return stage | (_run(narrator) if narrator else {"messages": [], "beliefs": [], "chosen": []})


def arrival_steps(trace: Trace, clusters: range) -> list[list[int]]:
    """For each cluster, the steps at which its belief changes, from step 0."""
    schedule = trace.run.schedule
    steps: list[list[int]] = [[0] for _ in clusters]
    recipients = trace.run.graph.recipient[schedule.edge].tolist()
    for recipient, step in zip(recipients, schedule.step.tolist(), strict=True):
        if recipient in clusters and steps[recipient - clusters.start][-1] != step:
            steps[recipient - clusters.start].append(step)
    return steps


def _run(narrator: Narrator) -> Block:
    trace, arithmetic = narrator.trace, narrator.arithmetic
    schedule = trace.run.schedule
    sent = zip(schedule.edge.tolist(), schedule.step.tolist(), strict=True)
    picks = [
        (taken, trace.picks[step.subject])
        for taken, step in enumerate(narrator.steps)
        if step.kind == "pick"
    ]
    number = {name: place for place, name in enumerate(trace.model.variables)}
    return {
        "messages": [
            [edge, step, _carried(arithmetic.texts(trace.run.message(edge, message)))]
            for message, (edge, step) in enumerate(sent)
        ],
        "beliefs": _beliefs(trace, arithmetic),
        "chosen": [
            [number[name], taken, state]
            for taken, pick in picks
            for name, state in pick.chosen.items()
        ],
    }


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
        shares = arithmetic.shares(belief)
        labels = [_two_places(share) for share in shares] if len(shares) <= MOST_BADGE_ROWS else []
        versions[cluster].append(
            {"step": step, "bars": [round(s, 3) for s in shares], "cells": labels}
        )
    return versions


def _two_places(share: float) -> str:
    if share in (0, 1):
        return f"{share:.0f}"
    return "<.01" if share < 0.005 else ">.99" if share >= 0.995 else f"{share:.2f}"[1:]
