"""What every scene gives the player: stages on one timeline, and panels on request."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from pydantic_core import to_json

from bpviz import limits, progress
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Block
from bpviz.explain.numbers import Notation
from bpviz.scenes.family_settings import FamilySettings

_BYTES_AT_A_TIME = 200_000

Order = Annotated[tuple[str, ...], Field(max_length=limits.APP_NODES)]


class View(FamilySettings):
    """How a model is being looked at. A link holds this, the model and the step."""

    model_config = ConfigDict(frozen=True)

    page: Literal["studio", "trellis", "compare", "gaussians", "families", "learning"] = "studio"
    mode: Literal["sum", "max", "anneal"] = "sum"
    temperature: Annotated[float, Field(ge=0, le=limits.HOTTEST)] = 0.5
    notation: Notation = "raw"
    method: Literal["two-pass", "parallel", "elimination", "junction", "loopy"] = "two-pass"
    heuristic: Literal["min-fill", "min-degree"] = "min-fill"
    order: Order = ()
    """The variables to eliminate first; the heuristic takes the rest."""
    rival: Order = ()
    """A whole order, kept for comparison."""
    sweep: Literal["parallel", "sequential", "residual"] = "parallel"
    damping: Annotated[float, Field(ge=0, le=0.99)] = 0.0
    alpha: Literal["lecture", "textbook"] = "lecture"
    topic: Literal["beside", "temperature", "semirings", "underflow", "samples"] = "beside"
    semiring: Literal[
        "sum-product", "max-product", "log-sum", "log-max", "min-sum", "boolean", "counting"
    ] = "counting"
    subject: Annotated[str, Field(max_length=limits.NAME_LENGTH)] = ""
    """The variable to plot."""
    angle: Literal["forms", "pair", "multiply", "elimination", "messages", "loopy"] = "forms"
    """How a Gaussian model is looked at."""
    given: Annotated[str, Field(max_length=limits.NAME_LENGTH)] = ""
    """The variable that `subject` is conditioned on."""
    lesson: Literal["fit", "race", "surface", "tagger", "hmm", "bayes", "graphs"] = "fit"
    learner: Literal["inspection", "ipf", "gis", "gradient", "cg", "lbfgs", "sgd", "pseudo"] = "ipf"
    potentials: Literal["table", "log-linear", "neural"] = "table"
    sigma: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    """Of the prior; 0 for none."""
    rows: Annotated[int, Field(ge=1, le=10_000)] = 200
    corpus: Literal["parts-of-speech", "names", "uploaded"] = "parts-of-speech"
    templates: Annotated[tuple[str, ...], Field(max_length=50)] | None = None
    neural: bool = False
    sentence: Annotated[str, Field(max_length=5_000)] = ""
    task: Literal["tree", "grid"] = "tree"
    upload: str = ""
    tagger: str = ""
    """A corpus and a saved tagger, in base 64. They are left out of links and autosaves."""

    @property
    def arithmetic(self) -> Arithmetic:
        temperature = {"sum": 1.0, "max": 0.0, "anneal": self.temperature}[self.mode]
        return Arithmetic(temperature, self.notation)


class Scene(ABC):
    phases: Sequence[tuple[str, int]] = ()
    """The stretches of the timeline: a label and a number of steps for each."""

    @property
    def steps(self) -> int:
        return sum(length for _, length in self.phases)

    def kicker(self, taken: int) -> str:
        ends = accumulate(length for _, length in self.phases)
        label = next(
            label for (label, _), end in zip(self.phases, ends, strict=True) if taken <= end
        )
        return f"Step {taken} of {self.steps} · {label or 'results'}"

    @abstractmethod
    def outline(self) -> Block:
        """The stages and the headline figure, and whatever else the page's controls need."""

    @abstractmethod
    def step(self, taken: int) -> Block:
        """The panel to show once so many steps are taken."""

    def detail(self, kind: str, subject: str) -> Block | None:
        """Any other panel, such as that of something clicked."""
        return None

    def panel(self, kind: str, subject: str) -> Block | None:
        """The panel whose key is `kind:subject`, or None if there is none."""
        if kind != "step":
            return self.detail(kind, subject)
        taken = number_below(self.steps + 1, subject)
        return None if taken is None else self.step(taken)

    def panels(self, keys: Sequence[str]) -> dict[str, Block | None]:
        """As many of the panels as make a quick reply, from the first. The player asks again."""
        found: dict[str, Block | None] = {}
        size = 0
        for key in progress.each("Explaining", keys):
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
