"""The arithmetic of one message or belief: its inputs, its formula and every term of its sums."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from bpviz.algebra.logs import log_total
from bpviz.algebra.semirings import Axes, Table
from bpviz.inference.propagation import UNSENT
from bpviz.inference.trace import Trace
from bpviz.teaching import markup
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block, Rich, joined, mark
from bpviz.teaching.numbers import Written, write_weight

_MOST_INPUTS = 6
_COLOURS = 5


@dataclass(frozen=True, eq=False)
class Operand:
    symbol: Rich
    scope: tuple[str, ...]
    values: Table
    role: str
    """Names its colour, which is the same in the graph, the formula and the tables."""
    edges: tuple[int, ...] = ()


def message_symbol(trace: Trace, edge: int) -> Rich:
    graph, nodes = trace.run.graph, trace.model.nodes
    sender, recipient = nodes[graph.sender[edge]], nodes[graph.recipient[edge]]
    return ["μ", mark("sub", f"{sender.name}→{recipient.name}")]


def table(trace: Trace, label: Rich, scope: tuple[str, ...], cells: list[str], role: str) -> Block:
    axes = [{"name": name, "states": trace.model.variables[name]} for name in scope]
    return {"label": label, "axes": axes, "cells": cells, "role": role}


class Working:
    """What a cluster works out from the messages of the first `step` steps.

    That is its belief or, given an `edge`, the message that it sends along that edge.
    """

    def __init__(
        self, trace: Trace, arithmetic: Arithmetic, cluster: int, step: int, edge: int | None = None
    ) -> None:
        self.trace, self.arithmetic, self.cluster, self.edge = trace, arithmetic, cluster, edge
        graph = trace.run.graph
        self.node = trace.model.nodes[cluster]
        self.scope = graph.scopes[cluster]
        self.kept: Axes = tuple(range(len(self.scope))) if edge is None else graph.axes(edge)
        incoming = [out ^ 1 for out in graph.outgoing(cluster)]
        numbers = trace.run.newest(np.array(incoming, np.intp), step).tolist()
        self.heard = dict(zip(incoming, numbers, strict=True))
        self._left_out = UNSENT if edge is None else self.heard.pop(edge ^ 1)
        self.inputs = [*self._potential(), *self._messages()]

    @property
    def summed(self) -> list[str]:
        return [name for axis, name in enumerate(self.scope) if axis not in self.kept]

    @property
    def senders(self) -> list[str]:
        graph, nodes = self.trace.run.graph, self.trace.model.nodes
        return [nodes[graph.sender[edge]].name for edge in self.heard]

    @property
    def has_evidence(self) -> bool:
        return self.node.kind == "variable" and self.node.name in self.trace.model.evidence

    def focus(self) -> Block:
        inputs = [[edge, operand.role] for operand in self.inputs for edge in operand.edges]
        return {"node": self.cluster, "edge": self.edge, "inputs": inputs}

    def formula(self) -> Block:
        times = f" {self.arithmetic.symbols('T').times.strip()} "
        factors = [
            self._term(operand.symbol, operand.scope, operand.role) for operand in self.inputs
        ]
        product = joined(factors, times) or [self.arithmetic.write(self._one)[0].text]
        if self.edge is not None:
            back = self._term(message_symbol(self.trace, self.edge ^ 1), self._result_scope, "left")
            product += [" ", mark("struck", times.lstrip(), back)]
        if self.summed:
            product = self.arithmetic.summation(joined(self.summed, ","), product)
        relation = " ∝ " if self.arithmetic.notation == "normalised" else " = "
        return markup.formula(
            self._term(self._symbol, self._result_scope, "out"), relation, *product
        )

    def block(self, result: Table) -> Block:
        """The tables, with what the player needs to spell out any entry of `result`."""
        arithmetic, semiring, rank = self.arithmetic, self.arithmetic.semiring, len(self.scope)
        lined_up = [
            semiring.spread(operand.values[None], self._axes_of(operand), rank)
            for operand in self.inputs
        ]
        ones = semiring.ones((1, *self.trace.run.graph.weights[self.cluster].shape))
        terms = reduce(semiring.combine, lined_up, ones)
        totals = semiring.project(terms, self.kept, rank)
        numbers: list[Written] = []

        def shown(symbol: Rich, scope: tuple[str, ...], values: Table, role: str) -> Block:
            written = arithmetic.write(values)
            numbers.extend(written if role != "left" else ())
            label = [arithmetic.prefix, *symbol]
            return table(self.trace, label, scope, [number.text for number in written], role)

        block: dict[str, Any] = {
            "type": "working",
            "axes": table(self.trace, [], self.scope, [], "")["axes"],
            "inputs": [shown(o.symbol, o.scope, o.values, o.role) for o in self.inputs],
            "result": shown(self._symbol, self._result_scope, arithmetic.shown(result), "out"),
            "symbols": arithmetic.symbols(f"{arithmetic.temperature:g}")._asdict(),
        }
        if self.summed:
            block["terms"] = [number.text for number in arithmetic.write(terms)]
        if self.summed and arithmetic.selects:
            won = arithmetic.winners(terms, semiring.spread(totals, self.kept, rank))
            block["winners"] = np.flatnonzero(won).tolist()
        if self.edge is not None and self._left_out != UNSENT:
            back = arithmetic.shown(self.trace.run.message(self.edge ^ 1, self._left_out))
            symbol = message_symbol(self.trace, self.edge ^ 1)
            block["leftOut"] = shown(symbol, self._result_scope, back, "left")
        if arithmetic.notation == "normalised" and np.any(totals > -np.inf):
            numbers.append(write_weight(log_total(totals)))
            block["divisor"] = numbers[-1].text
        return block | {"exact": all(number.exact for number in numbers)}

    @property
    def _symbol(self) -> Rich:
        if self.edge is None:
            return ["b", mark("sub", self.node.name)]
        return message_symbol(self.trace, self.edge)

    @property
    def _result_scope(self) -> tuple[str, ...]:
        return tuple(self.scope[axis] for axis in self.kept)

    @property
    def _one(self) -> Table:
        return self.arithmetic.semiring.ones((1,))

    def _axes_of(self, operand: Operand) -> Axes:
        return tuple(self.scope.index(name) for name in operand.scope)

    def _term(self, symbol: Rich, scope: tuple[str, ...], role: str) -> Rich:
        arguments = mark("arguments", f"({', '.join(scope)})" if scope else "")
        return mark(role, self.arithmetic.prefix, *symbol, arguments)

    def _potential(self) -> list[Operand]:
        if self.node.kind == "variable" and not self.has_evidence:
            return []
        symbol = ["e" if self.has_evidence else "ψ", mark("sub", self.node.name)]
        return [Operand(symbol, self.scope, self.trace.run.potential(self.cluster), "own")]

    def _messages(self) -> list[Operand]:
        run, edges = self.trace.run, list(self.heard)
        # A hub's many messages are all about one variable, so the tail can stand as one product.
        crowded = self.node.kind == "variable" and len(edges) > _MOST_INPUTS
        listed = edges[: _MOST_INPUTS - 2] if crowded else edges
        operands = [
            Operand(
                message_symbol(self.trace, edge),
                run.graph.separator(edge),
                self.arithmetic.shown(run.message(edge, self.heard[edge])),
                f"in{place % _COLOURS}",
                (edge,),
            )
            for place, edge in enumerate(listed)
        ]
        if rest := edges[len(listed) :]:
            stack = run.message(rest[0], np.array([self.heard[edge] for edge in rest]))
            product = self.arithmetic.shown(run.semiring.combine_all(stack[None])[0])
            symbol = ["μ", mark("sub", f"{len(rest)} others")]
            operands.append(Operand(symbol, self.scope, product, f"in{len(listed)}", tuple(rest)))
        return operands
