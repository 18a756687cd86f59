"""What every scene gives the player: stages on one timeline, and panels on request."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from bpviz import limits
from bpviz.inference.schedules import ScheduleName
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block
from bpviz.teaching.numbers import Notation

_BYTES_AT_A_TIME = 200_000


class View(BaseModel):
    """How a model is being looked at. A link holds this, the model and the step."""

    model_config = ConfigDict(frozen=True)

    page: Literal["studio"] = "studio"
    mode: Literal["sum", "max", "anneal"] = "sum"
    temperature: Annotated[float, Field(ge=0, le=limits.HOTTEST)] = 0.5
    notation: Notation = "raw"
    schedule: ScheduleName = "two-pass"

    @property
    def arithmetic(self) -> Arithmetic:
        temperature = {"sum": 1.0, "max": 0.0, "anneal": self.temperature}[self.mode]
        return Arithmetic(temperature, self.notation)


class Scene(ABC):
    @abstractmethod
    def outline(self) -> Block:
        """The stages, the phases of the timeline and the headline figure."""

    @abstractmethod
    def panel(self, kind: str, subject: str) -> Block | None:
        """The panel whose key is `kind:subject`, or None if there is none."""

    def panels(self, keys: Iterable[str]) -> dict[str, Block | None]:
        """As many of the panels as make a quick reply, from the first. The player asks again."""
        found: dict[str, Block | None] = {}
        size = 0
        for key in keys:
            kind, _, subject = key.partition(":")
            found[key] = self.panel(kind, subject)
            size += len(to_json(found[key]))
            if size > _BYTES_AT_A_TIME:
                break
        return found


def number_below(count: int, subject: str) -> int | None:
    """The number in a panel's key, if it is in range."""
    number = int(subject) if subject.isdecimal() and len(subject) < 10 else count
    return number if number < count else None
