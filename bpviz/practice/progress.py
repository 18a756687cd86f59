"""What a student has done, which the browser keeps, and what an activity makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NotRequired, TypeVar

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.explain import markup
from bpviz.explain.cluster_sums import potential
from bpviz.explain.markup import Block, Focus, Panel, Table
from bpviz.model.graph import Node
from bpviz.practice.questions import Decoding, Exercise, Question

_Value = TypeVar("_Value")
_ByQuestion = Annotated[dict[str, _Value], Field(max_length=4 * limits.PRACTICE_NODES)]
_Cell = Annotated[str, Field(max_length=limits.NUMBER_CHARACTERS)]
_Try = Annotated[list[_Cell], Field(max_length=limits.PRACTICE_ENTRIES)]


class Progress(BaseModel):
    """All that a student has done on one exercise. The dictionaries go by a question's key."""

    at: str = ""
    """The key of the question on show; by default, the first that is open."""
    tries: _ByQuestion[Annotated[list[_Try], Field(max_length=limits.PRACTICE_TRIES)]] = {}
    hints: _ByQuestion[Annotated[int, Field(ge=0)]] = {}
    shown: Annotated[list[str], Field(max_length=4 * limits.PRACTICE_NODES)] = []
    """The questions whose answers were asked for."""
    clicks: Annotated[list[int], Field(max_length=limits.PRACTICE_CLICKS)] = []
    """The edges that the scheduler chose, whether they were ready or not."""


class Blanks(TypedDict):
    """What the browser needs to take an answer."""

    key: str
    table: Table
    chooses: bool
    """Whether it takes a state for each variable, and not numbers."""
    entries: Sequence[bool]
    """Which cells of the last try were right, where that helps."""


class Row(Blanks):
    """One question of the homework, with what is said about its answer."""

    part: str
    blocks: list[Block]
    focus: Focus
    shown: bool


class Controls(TypedDict):
    """What the student can do next."""

    at: str
    blanks: NotRequired[Blanks]
    rows: NotRequired[list[Row]]
    tables: NotRequired[list[Table]]
    hints: NotRequired[int]
    """How many more there are."""
    next: NotRequired[str]
    done: NotRequired[bool]


@dataclass(frozen=True, eq=False)
class Turn:
    """An activity's reply. `known` holds the only numbers that the stage may show."""

    panel: Panel
    known: Mapping[str, Floats]
    statuses: Mapping[str, str]
    """Of each question that the activity asks."""
    tally: str
    controls: Controls
    fresh: str = ""
    """The answer that has just been given."""
    assignment: Mapping[str, str] = field(default_factory=dict)


def blanks_for(exercise: Exercise, item: Question | Decoding, entries: Sequence[bool]) -> Blanks:
    """The empty table for an item's answer. `entries` says which cells of the last were right."""
    if isinstance(item, Decoding):
        table = markup.table(item.states, item.symbol, list(item.states), [""] * len(item.states))
    else:
        scope, cells = item.worked.result.scope, [""] * item.truth.size
        table = markup.table(exercise.model.variables, item.symbol, scope, cells, "out")
    chooses = isinstance(item, Decoding)
    return {"key": item.key, "table": table, "chooses": chooses, "entries": entries}


def given_tables(exercise: Exercise) -> list[Table]:
    """The numbers that the stage does not show, and that are needed to work on paper."""
    model = exercise.model

    def table_of(node: Node) -> Table:
        operand = potential(exercise.trace, model.number[node])
        return operand.table(model.variables, exercise.arithmetic)

    if not exercise.columns:
        soft = [Node("variable", v) for v in model.evidence if not model.is_observed(v)]
        return [*map(table_of, [*model.nodes[len(model.variables) :], *soft])]
    chain, shown = exercise.columns.chain, []
    moves = range(1, len(chain))
    shared = len(moves) > 1 and len({repr(chain.crossing(gap).tolist()) for gap in moves}) == 1
    for gap, factor in enumerate(chain.crossings):
        if factor and not (shared and gap in moves[1:]):
            shown.append(table_of(Node("factor", factor.name)))
            if shared and gap == 1:
                shown[-1]["label"] = ["every step"]
    return shown
