"""A run as users read it: its steps by name, and any belief at any step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from bpviz.algebra.logs import Floats, weights_of
from bpviz.algebra.semirings import Table
from bpviz.arguments import explains_types
from bpviz.caching import cached_property
from bpviz.inference.cliques.orderings import fixed_states
from bpviz.inference.decoding import Pick, backtrack, outwards
from bpviz.inference.propagation import Propagation
from bpviz.inference.structure import Structure
from bpviz.model.graph import FactorGraph, Node


@dataclass(frozen=True, eq=False)
class Route:
    """When a message is sent, from where to where, and what it is about."""

    step: int
    """From 1. Under the parallel schedule the messages of a round share a step."""
    sender: Node
    recipient: Node
    scope: tuple[str, ...]
    """The variables that it is about, one for each axis."""


@dataclass(frozen=True, eq=False)
class Message(Route):
    """One message of a run, with its numbers."""

    elements: Table
    """As the run's semiring holds them."""

    @property
    def log_values(self) -> Floats:
        """`infer` works in logs, so these are its elements."""
        return self.elements

    @property
    def values(self) -> Floats:
        """For `infer`: unnormalised, as on paper. NaN past the range of a float."""
        return weights_of(self.log_values)


@dataclass(frozen=True)
class Choice:
    """One step of backtracking: at `node`, the best states for `chosen` that go with `given`."""

    step: int
    node: Node
    given: dict[str, str]
    chosen: dict[str, str]
    ties: int


class Trace(Sequence[Message | Choice]):
    """Every message in the order sent and then, in max mode, every choice of the backtracking."""

    def __init__(
        self, model: FactorGraph, run: Propagation, structure: Structure, decode: bool
    ) -> None:
        self.model, self.run, self.structure, self.forest = model, run, structure, structure.forest
        self._decode = decode

    def __len__(self) -> int:
        return len(self.run.schedule.edge) + len(self.picks)

    @overload
    def __getitem__(self, index: int) -> Message | Choice: ...
    @overload
    def __getitem__(self, index: slice) -> list[Message | Choice]: ...
    def __getitem__(self, index: int | slice) -> Message | Choice | list[Message | Choice]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        place, sent = range(len(self))[index], len(self.run.schedule.edge)
        return self.message(place) if place < sent else self.choices[place - sent]

    def __repr__(self) -> str:
        return f"<Trace: {len(self.run.schedule.edge)} messages, {len(self.picks)} choices>"

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """The model's nodes and then any cliques, named C1, C2 and so on."""
        cliques = range(1, len(self.run.graph) - len(self.model.nodes) + 1)
        return (*self.model.nodes, *(Node("clique", f"C{number}") for number in cliques))

    def message(self, number: int) -> Message:
        """One message, counting from 0 in the order sent."""
        graph, schedule = self.run.graph, self.run.schedule
        edge = int(schedule.edge[number])
        return Message(
            step=int(schedule.step[number]),
            sender=self.nodes[graph.sender[edge]],
            recipient=self.nodes[graph.recipient[edge]],
            scope=graph.separator(edge),
            elements=self.run.sent(number).copy(),
        )

    @property
    def messages(self) -> list[Message]:
        """Every message, in the order sent."""
        return [self.message(number) for number in range(len(self.run.schedule.edge))]

    @cached_property
    def picks(self) -> list[Pick]:
        """In max mode, the steps of the backtracking, with clusters and states by number."""
        states, ties = self.best_states
        return [
            Pick(cluster, {v: states[v] for v in met}, {v: states[v] for v in new}, ties[cluster])
            for cluster, met, new in (outwards(self.forest) if self._decode else ())
        ]

    @cached_property
    def best_states(self) -> tuple[dict[str, int], list[int]]:
        """In max mode, each variable's state after backtracking, and the ties by cluster."""
        return backtrack(self.run) if self._decode else ({}, [])

    @cached_property
    def choices(self) -> list[Choice]:
        """The same steps, by name."""

        def named(states: dict[str, int]) -> dict[str, str]:
            return {name: self.model.variables[name][state] for name, state in states.items()}

        return [
            Choice(step, self.nodes[p.cluster], named(p.given), named(p.chosen), p.ties)
            for step, p in enumerate(self.picks, start=self.run.schedule.steps + 1)
        ]

    @cached_property
    def totals(self) -> Table:
        """For each piece of the forest, what every belief there adds up to."""
        pieces = [self.run.total(root)[None] for root in self.forest.roots]
        return np.concatenate(pieces) if pieces else self.run.semiring.ones((0,))

    @cached_property
    def total(self) -> Table:
        """The product of `totals`, as a table of one entry: Z, in the run's semiring."""
        semiring = self.run.semiring
        return semiring.product(np.concatenate([semiring.ones((1,)), self.totals])[:, None])

    @cached_property
    def whole_beliefs(self) -> list[Table]:
        """Each variable's final belief times the other pieces' totals: that of the whole model."""
        semiring, beliefs = self.run.semiring, self.run.beliefs(range(len(self.model.variables)))
        if len(self.forest.roots) < 2:
            return beliefs
        others, pieces = semiring.product_of_others(self.totals[:, None]), self.forest.piece
        return [semiring.times(b, others[piece]) for b, piece in zip(beliefs, pieces, strict=False)]

    def log_belief(self, node: str, step: int | None = None) -> Floats:
        """A variable's or factor's belief once `step` steps are taken; by default, at the end."""
        cluster = self.model.number[self.model.node(node)]
        return self.as_in_model(cluster, self.run.belief(cluster, step), self.run.semiring.zero)

    def as_in_model(self, cluster: int, table: Table, zero: float) -> Table:
        """A copy of a node's table with the axes that the model gives it, undoing any slicing."""
        held, scope = self.run.graph.scopes[cluster], self.model.scope(self.model.nodes[cluster])
        if held == scope:
            return table.copy()
        whole = np.full([len(self.model.variables[name]) for name in scope], zero, table.dtype)
        at = tuple(slice(None) if name in held else self._fixed[name] for name in scope)
        whole[at] = table.transpose([held.index(name) for name in scope if name in held])
        return whole

    @cached_property
    def _fixed(self) -> dict[str, int]:
        return fixed_states(self.model)

    @explains_types
    def belief(self, node: str, step: int | None = None) -> Floats:
        """`log_belief` as unnormalised weights. NaN past the range of a float."""
        return weights_of(self.log_belief(node, step))
