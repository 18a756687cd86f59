"""An exercise: questions in an order in which each needs only the answers before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from bpviz.algebra.logs import Floats
from bpviz.caching import cached_property
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.columns import Columns
from bpviz.explain.markup import Focus, Rich
from bpviz.explain.worked_sum import Operand, WorkedSum
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph


class Distractor(NamedTuple):
    """A table that is at hand, but has no place in the product."""

    slip: str
    operand: Operand
    why: Rich


@dataclass(frozen=True, eq=False)
class Question:
    """Asks for the result of a worked sum."""

    worked: WorkedSum
    kind: Literal["message", "belief", "total"]
    part: str
    """The heading that it comes under."""
    asks: Rich
    rule: Rich
    """How to work it out, in words."""
    focus: Focus
    edge: int | None = None
    """Where it travels, if it is a message."""
    distractor: Distractor | None = None

    @property
    def key(self) -> str:
        """What the student's answers are saved under."""
        return self.worked.result.key

    @property
    def sources(self) -> list[str]:
        """The keys of the questions whose answers are its inputs."""
        return [operand.key for operand in self.worked.inputs if operand.key]

    @property
    def symbol(self) -> Rich:
        """The name of what it asks for."""
        return self.worked.result.symbol

    @property
    def truth(self) -> Floats:
        """The logs of the right answer."""
        return self.worked.result.values


@dataclass(frozen=True, eq=False)
class Decoding:
    """Asks for a best assignment. Any of those that tie will do."""

    symbol: Rich
    asks: Rich
    rule: Rich
    states: Mapping[str, Sequence[str]]
    """Of the variables to choose for."""
    best: Mapping[str, str]
    log_weight: Callable[[Mapping[str, str]], float]
    sources: Sequence[str]
    """The answers to decode it from."""
    key: str = "map"
    part: str = "MAP"


@dataclass(frozen=True, eq=False)
class Exercise:
    """The questions on one run of a model."""

    model: FactorGraph
    trace: Trace
    arithmetic: Arithmetic
    questions: Sequence[Question]
    decoding: Decoding | None = None
    columns: Columns | None = None
    """Set if the exercise is on a trellis."""

    @cached_property
    def by_key(self) -> dict[str, Question]:
        """Each question, by its key."""
        return {question.key: question for question in self.questions}

    @property
    def items(self) -> list[Question | Decoding]:
        """Everything that is asked, in order."""
        return [*self.questions, *([self.decoding] if self.decoding else [])]


def total_question(belief: WorkedSum, total: Floats, asks: str, focus: Focus) -> Question:
    """Asks for Z or the best weight, which is `total`, from a variable's belief."""
    arithmetic = belief.arithmetic
    result = Operand((arithmetic.words.total,), (), total.reshape(()), "out", "total")
    work = replace(belief, inputs=[replace(belief.result, role="in0")], result=result)
    rule = "Each entry is the total weight of the assignments with that state. Add them up."
    if arithmetic.selects:
        rule = "Each entry is the weight of the best assignment with that state. Take the largest."
    return Question(work, "total", "best" if arithmetic.selects else "Z", [asks], [rule], focus)
