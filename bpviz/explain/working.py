"""What one node works out from the messages that it has heard."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bpviz.algebra.semirings import Table
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Block, Rich, mark, symbol
from bpviz.inference.clusters import reverse
from bpviz.inference.trace import Trace

_COLOURS = 5


def message_symbol(trace: Trace, edge: int) -> Rich:
    """What a factor or a variable sends its clique is just its own table, and goes by that name."""
    graph = trace.run.graph
    sender, recipient = trace.nodes[graph.sender[edge]], trace.nodes[graph.recipient[edge]]
    if recipient.kind == "clique" != sender.kind:
        return symbol("ψ" if sender.kind == "factor" else "e", sender.name)
    return symbol("μ", sender.name, recipient.name)


class Working:
    """A cluster's final belief or, given its `number`, one of the messages that it sends.

    With `after`, the message is worked out afresh, from those numbered below that.
    """

    def __init__(
        self,
        trace: Trace,
        arithmetic: Arithmetic,
        cluster: int,
        number: int | None = None,
        naming: Callable[[Trace, int], Rich] = message_symbol,
        after: int | None = None,
    ) -> None:
        self.trace, self.arithmetic, self.cluster, self._naming = trace, arithmetic, cluster, naming
        run, self.node = trace.run, trace.nodes[cluster]
        scope = run.graph.scopes[cluster]
        self.edge = None if number is None else int(run.schedule.edge[number])
        schedule, self._before = run.schedule, len(run.schedule.edge)
        if number is not None:
            # A message reads those of earlier steps; in loopy BP, some of its own round too.
            step = int(schedule.step[number])
            self._before = (
                schedule.sent_by(step - 1) if after is None else min(after, schedule.sent_by(step))
            )
        incoming = filter(self._says_something, run.graph.incoming(cluster))
        self.heard = {edge: schedule.last_on(edge, self._before) for edge in incoming}
        """The number of the message on each edge into the cluster, or None if none has come."""
        self._roles: dict[int, str] = {}
        self._answered = self.edge is not None and self.heard[reverse(self.edge)] is not None
        if number is None or self.edge is None:
            left_out = None
            result = Operand(symbol("b", self.node.name), scope, run.belief(cluster), "out")
        else:
            left_out = self._message(reverse(self.edge), "left")
            del self.heard[reverse(self.edge)]
            sent = run.sent(number)
            result = Operand(message_symbol(trace, self.edge), left_out.scope, sent, "out")
        inputs = [*self._potential(), *self._messages()]
        self.calculation = Calculation(
            trace.model.variables, arithmetic, scope, inputs, result, left_out
        )
        if after is not None:
            fresh = replace(result, values=self.calculation.totals[0])
            self.calculation = replace(self.calculation, result=fresh)

    @property
    def senders(self) -> list[str]:
        graph, nodes = self.trace.run.graph, self.trace.nodes
        return [nodes[graph.sender[edge]].name for edge in self.heard]

    @property
    def has_evidence(self) -> bool:
        return self.node.kind == "variable" and self.node.name in self.trace.model.evidence

    def blocks(self) -> list[Block]:
        return [self.calculation.formula(), self.calculation.block(with_left_out=self._answered)]

    def focus(self) -> Block:
        return {"node": self.cluster, "edge": self.edge, "inputs": list(self._roles.items())}

    def _says_something(self, edge: int) -> bool:
        """A variable with no evidence sends its clique nothing but ones."""
        sender = self.trace.nodes[self.trace.run.graph.sender[edge]]
        silent = sender.kind == "variable" and sender.name not in self.trace.model.evidence
        return not (silent and self.node.kind == "clique")

    def _potential(self) -> list[Operand]:
        if self.node.kind != "factor" and not self.has_evidence:
            return []
        run, letter = self.trace.run, "e" if self.has_evidence else "ψ"
        scope, values = run.graph.scopes[self.cluster], run.potential(self.cluster)
        return [Operand(symbol(letter, self.node.name), scope, values, "own")]

    def _message(self, edge: int, role: str) -> Operand:
        run = self.trace.run
        values = self.arithmetic.shown(run.before(edge, self._before))
        return Operand(self._naming(self.trace, edge), run.graph.separator(edge), values, role)

    def _messages(self) -> list[Operand]:
        edges = list(self.heard)
        # A hub's many messages are all about one variable, so the tail can stand as one product.
        crowded = self.node.kind == "variable" and len(edges) > _COLOURS
        listed = edges[: _COLOURS - 1] if crowded else edges
        self._roles = {edge: f"in{place % _COLOURS}" for place, edge in enumerate(listed)}
        operands = [self._message(edge, role) for edge, role in self._roles.items()]
        if rest := edges[len(listed) :]:
            role = f"in{len(listed)}"
            self._roles |= dict.fromkeys(rest, role)
            label = ["μ", mark("sub", f"{len(rest)} others")]
            operands.append(Operand(label, (self.node.name,), self._product(rest), role))
        return operands

    def _product(self, edges: list[int]) -> Table:
        run = self.trace.run
        stack = np.stack([run.before(edge, self._before) for edge in edges])
        return self.arithmetic.shown(run.semiring.product(stack))
