"""An exercise: questions in an order in which each needs only the answers before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bpviz.algebra.logs import Floats
from bpviz.caching import cached_property
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.columns import Columns
from bpviz.explain.markup import Block, Rich, symbol
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph, Node


class Stray(NamedTuple):
    """A table that is at hand, but has no place in the product."""

    slip: str
    operand: Operand
    why: Rich


@dataclass(frozen=True, eq=False)
class Question:
    """Asks for the result of a calculation."""

    key: str
    part: str
    kind: Literal["message", "belief", "total"]
    asks: Rich
    rule: Rich
    """How to work it out, in words."""
    calculation: Calculation
    sources: Mapping[int, str]
    """The inputs that are the answers to other questions: a place, and that question's key."""
    focus: Block = field(default_factory=dict)
    edge: int | None = None
    """Where it travels, if it is a message."""
    back: str | None = None
    """The key of the message that comes the other way."""
    stray: Stray | None = None

    @property
    def symbol(self) -> Rich:
        return self.calculation.result.symbol

    @property
    def truth(self) -> Floats:
        return self.calculation.result.values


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
    model: FactorGraph
    trace: Trace
    arithmetic: Arithmetic
    questions: Sequence[Question]
    decoding: Decoding | None = None
    columns: Columns | None = None
    """Set if the exercise is on a trellis."""

    @cached_property
    def by_key(self) -> dict[str, Question]:
        return {question.key: question for question in self.questions}

    @property
    def items(self) -> list[Question | Decoding]:
        return [*self.questions, *([self.decoding] if self.decoding else [])]


def total_rule(arithmetic: Arithmetic) -> Rich:
    if arithmetic.selects:
        return [
            "Each entry is the weight of the best assignment with that state. Take the largest."
        ]
    return ["Each entry is the total weight of the assignments with that state. Add them up."]


def potential_of(trace: Trace, node: Node) -> Operand:
    """A factor's table, or a variable's evidence."""
    label = symbol("ψ" if node.kind == "factor" else "e", node.name)
    values = trace.run.potential(trace.model.number[node])
    return Operand(label, trace.model.scope(node), values, "own")
