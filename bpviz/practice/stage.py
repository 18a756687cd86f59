"""The stage of an exercise. It is given no number that the student has yet to find."""

from functools import lru_cache

from typing_extensions import TypedDict

from bpviz.explain.columns import Columns
from bpviz.explain.markup import Rich
from bpviz.explain.numbers import two_places
from bpviz.practice.progress import Turn
from bpviz.practice.questions import Exercise, Question
from bpviz.stages.graph import bars, carried, graph_stage
from bpviz.stages.trellis import trellis_stage
from bpviz.stages.types import Badge, Column, GraphStage, TrellisStage

_UNKNOWN = "?"


class Signpost(TypedDict):
    """A question, as it is marked on the stage and in the strip below."""

    key: str
    label: Rich
    part: str
    status: str
    edge: int | None


def practice_stage(exercise: Exercise, turn: Turn) -> GraphStage | TrellisStage:
    """Its timeline has two steps, and the answer just given travels on the second."""
    model, arithmetic, known = exercise.model, exercise.arithmetic, turn.known
    # A trellis draws the backpointers of as many columns as there are steps behind it.
    before = len(model.variables)
    messages = [
        (q.edge, before + (q.key == turn.fresh), carried(arithmetic, known[q.key]))
        for q in sorted(exercise.questions, key=lambda q: q.key == turn.fresh)
        if q.edge is not None and q.key in known
    ]
    beliefs: list[list[Badge]] = []
    for number, (name, states) in enumerate(model.variables.items()):
        if (belief := known.get(f"belief:{number}")) is not None:
            beliefs.append([bars(0, arithmetic.shares(belief))])
        else:
            # An observation shows from the start; otherwise this step never comes.
            beliefs.append(
                [bars(0 if model.is_observed(name) else before + 2, [0.0] * len(states))]
            )
    chosen = [
        (number, 0, model.state_number(name, turn.assignment[name]))
        for number, name in enumerate(model.variables)
        if name in turn.assignment
    ]
    stage = _bare(exercise).copy()
    stage["offset"], stage["roots"], stage["messages"] = -before, [], messages
    stage["beliefs"], stage["chosen"] = beliefs, chosen
    if stage["kind"] == "trellis" and exercise.columns:
        return _withheld(stage, exercise.columns, turn)
    return stage


def signposts(exercise: Exercise, turn: Turn) -> list[Signpost]:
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
def _bare(exercise: Exercise) -> GraphStage | TrellisStage:
    if exercise.columns:
        return trellis_stage(exercise.columns, None)
    return graph_stage(exercise.model, "practice")


def _withheld(stage: TrellisStage, columns: Columns, turn: Turn) -> TrellisStage:
    """The trellis with a question mark for each number that is still to be found."""
    arithmetic, shown = columns.arithmetic, list[Column]()
    for t, column in enumerate(stage["columns"]):
        keys = f"alpha:{t}", f"beta:{t}", f"belief:{columns.trellis.clusters[t]}"
        found, blank = [turn.known.get(key) for key in keys], [_UNKNOWN] * len(column["states"])
        alpha, beta, belief = (blank if logs is None else arithmetic.texts(logs) for logs in found)
        steps = [0] if arithmetic.selects else [0, 0]
        cells = column | {
            "alpha": alpha,
            "beta": beta,
            "belief": belief,
            "exact": True,
            "steps": steps,
        }
        if "posterior" in cells:
            del cells["posterior"], cells["bars"], cells["short"]
        if found[2] is not None:
            shares = arithmetic.shares(found[2])
            cells |= {"bars": shares, "short": [*map(two_places, shares)]}
            cells |= {"steps": [*steps, 0], "exact": False}
        shown.append(cells)
    gaps = [
        gap | {"winners": columns.trellis.winners(t)}
        if arithmetic.selects and turn.statuses.get(f"alpha:{t}") in ("right", "helped", "shown")
        else gap
        for t, gap in enumerate(stage["gaps"])
    ]
    return stage | {"columns": shown, "gaps": gaps}
