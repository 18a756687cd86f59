"""What a student has done, which the browser keeps, and what an activity makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from bpviz.algebra.logs import Floats
from bpviz.explain.markup import Block
from bpviz.practice.exercises import MOST_ENTRIES, MOST_NODES

_Value = TypeVar("_Value")
_ByQuestion = Annotated[dict[str, _Value], Field(max_length=4 * MOST_NODES)]
Cells = Annotated[list[Annotated[str, Field(max_length=400)]], Field(max_length=MOST_ENTRIES)]


class Progress(BaseModel):
    at: str = ""
    """The key of the question on show; by default, the first that is open."""
    tries: _ByQuestion[Annotated[list[Cells], Field(max_length=20)]] = {}
    hints: _ByQuestion[Annotated[int, Field(ge=0)]] = {}
    shown: Annotated[list[str], Field(max_length=4 * MOST_NODES)] = []
    """The questions whose answers were asked for."""
    clicks: Annotated[list[int], Field(max_length=10_000)] = []
    """The edges that the scheduler chose, whether they were ready or not."""


@dataclass(frozen=True, eq=False)
class Turn:
    """`known` holds the only numbers that the stage may show."""

    panel: Block
    known: Mapping[str, Floats]
    statuses: Mapping[str, str]
    """Of each question that the activity asks."""
    tally: str
    controls: Block
    fresh: str = ""
    """The answer that has just been given."""
    assignment: Mapping[str, str] = field(default_factory=dict)
