"""The stage of an exercise. It is given no number that the student has yet to find."""

from functools import lru_cache

from bpviz.draw.graph_stage import bars, carried, graph_stage
from bpviz.draw.trellis_stage import trellis_stage
from bpviz.explain.columns import Columns
from bpviz.explain.markup import Block
from bpviz.explain.numbers import two_places
from bpviz.practice.progress import Turn
from bpviz.practice.questions import Exercise, Question

_UNKNOWN = "?"


def practice_stage(exercise: Exercise, turn: Turn) -> Block:
    """Its timeline has two steps, and the answer just given travels on the second."""
    model, arithmetic, known = exercise.model, exercise.arithmetic, turn.known
    # A trellis draws the backpointers of as many columns as there are steps behind it.
    before = len(model.variables)
    messages = [
        [q.edge, before + (q.key == turn.fresh), carried(arithmetic, known[q.key])]
        for q in sorted(exercise.questions, key=lambda q: q.key == turn.fresh)
        if q.edge is not None and q.key in known
    ]
    beliefs: list[list[Block]] = []
    for number, (name, states) in enumerate(model.variables.items()):
        if (belief := known.get(f"belief:{number}")) is not None:
            beliefs.append([bars(0, arithmetic.shares(belief))])
        else:
            # An observation shows from the start; otherwise this step never comes.
            beliefs.append(
                [bars(0 if model.is_observed(name) else before + 2, [0.0] * len(states))]
            )
    chosen = [
        [number, 0, model.state_number(name, turn.assignment[name])]
        for number, name in enumerate(model.variables)
        if name in turn.assignment
    ]
    stage = _bare(exercise) | {"offset": -before, "roots": []}
    stage |= {"messages": messages, "beliefs": beliefs, "chosen": chosen}
    return stage | _lattice(stage, exercise.columns, turn) if exercise.columns else stage


def signposts(exercise: Exercise, turn: Turn) -> list[Block]:
    """For each question, how it stands and where it lies."""
    return [
        {
            "key": item.key,
            "label": item.symbol,
            "part": item.part,
            "status": turn.statuses[item.key],
            "edge": item.edge if isinstance(item, Question) else None,
        }
        for item in exercise.items
        if item.key in turn.statuses
    ]


@lru_cache(maxsize=32)
def _bare(exercise: Exercise) -> Block:
    if exercise.columns:
        return trellis_stage(exercise.columns, None)
    return graph_stage(exercise.model, "practice")


def _lattice(stage: Block, columns: Columns, turn: Turn) -> Block:
    arithmetic, known, shown = columns.arithmetic, turn.known, []
    for t, column in enumerate(stage["columns"]):
        keys = {"alpha": t, "beta": t, "belief": columns.trellis.clusters[t]}
        found = {part: known.get(f"{part}:{number}") for part, number in keys.items()}
        cells = {part: column[part] for part in ("name", "label", "states", "psi", "x", "ys")}
        for part, logs in found.items():
            cells[part] = (
                [_UNKNOWN] * len(column["states"]) if logs is None else arithmetic.texts(logs)
            )
        cells |= {"exact": True, "alphaStep": 0} | ({} if arithmetic.selects else {"betaStep": 0})
        if found["belief"] is not None:
            shares = arithmetic.shares(found["belief"])
            cells |= {"posteriorStep": 0, "bars": shares, "short": [*map(two_places, shares)]}
            cells["exact"] = False
        shown.append(cells)
    gaps = [
        gap | {"winners": columns.trellis.winners(t)}
        if arithmetic.selects and turn.statuses.get(f"alpha:{t}") in ("right", "helped", "shown")
        else gap
        for t, gap in enumerate(stage["gaps"])
    ]
    return {"columns": shown, "gaps": gaps}
