"""The sums of an exact run, each with every term, in the order that a student works them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from bpviz import limits
from bpviz.caching import cached_property
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Rich, joined, mark
from bpviz.explain.numbers import Written
from bpviz.explain.working import Working
from bpviz.inference.result import Result
from bpviz.model.graph import Node

_LONGEST_NAME = 24


def name(text: str) -> Rich:
    return markup.name(markup.shortened(text, _LONGEST_NAME))


def number(written: Written) -> Rich:
    return mark("number", written.text)


def symbol(letter: str, *of: str) -> Rich:
    return [letter, mark("sub", *joined(map(name, of), "→"))]


def applied(function: Rich, arguments: Sequence[str]) -> Rich:
    return [*function, "(", *joined(map(name, arguments), ", "), ")"] if arguments else function


@dataclass(frozen=True)
class Sum:
    """A message or a belief."""

    calculation: Calculation

    @property
    def left_side(self) -> Rich:
        return applied(self.calculation.result.symbol, self.calculation.result.scope)

    @property
    def formula(self) -> Rich:
        work = self.calculation
        operands = [applied(operand.symbol, operand.scope) for operand in work.inputs]
        factors = [part for operand in operands for part in ("·", *operand)][1:] or ["1"]
        limit = joined(map(name, work.summed), ", ")
        operator = [mark("max" if work.arithmetic.selects else "sum", *limit)] if limit else []
        return [*self.left_side, " = ", *operator, *factors]

    @property
    def entries(self) -> list[Rich]:
        """The left side at each of its states."""
        result, states = self.calculation.result, self.calculation.variables
        return [applied(result.symbol, at) for at in product(*(states[v] for v in result.scope))]

    def lines(self) -> Iterator[Rich]:
        """`μ(0) = 3·1 + 6·8 = 3 + 48 = 51`, for each entry."""
        work, arithmetic = self.calculation, self.calculation.arithmetic
        results, terms = work.result.values.ravel(), self._by_entry(work.terms[0], work.scope)
        inputs = [self._by_entry(operand.values, operand.scope) for operand in work.inputs]
        for place, entry in enumerate(self.entries):
            result, values = arithmetic.write(results[place])[0], arithmetic.write(terms[place])
            columns = [arithmetic.write(table[place]) for table in inputs]
            won = arithmetic.winners(terms[place], results[place]) & arithmetic.selects
            stages = []
            if len(columns) > 1:
                products = [joined(map(number, row), "·") for row in zip(*columns, strict=True)]
                stages.append(added(arithmetic, products))
            if len(values) > 1:
                marked = zip(map(number, values), won, strict=True)
                stages.append(
                    added(arithmetic, [[mark("winner", n) if w else n] for n, w in marked])
                )
            shown = [result, *values, *(n for column in columns for n in column)]
            yield equation(entry, stages, result, all(n.exact for n in shown))

    def _by_entry(self, table: np.ndarray, scope: Sequence[str]) -> np.ndarray:
        """A table's part in each term: a row for each entry of the result."""
        work = self.calculation
        order, sizes = [*work.result.scope, *work.summed], work.variables
        lined_up = table.transpose([scope.index(v) for v in order if v in scope])
        spread = lined_up.reshape([len(sizes[v]) if v in scope else 1 for v in order])
        whole = np.broadcast_to(spread, [len(sizes[v]) for v in order])
        return whole.reshape(work.result.values.size, -1)


def added(arithmetic: Arithmetic, terms: Sequence[Rich]) -> Rich:
    if len(terms) == 1:
        return terms[0]
    signs = arithmetic.symbols(value=True)
    return [*signs.open, *[p for term in terms for p in (signs.plus, *term)][1:], *signs.close]


def equation(left: Rich, stages: Sequence[Rich], result: Written, exact: bool) -> Rich:
    relation = " = " if exact else " ≈ "
    steps = (part for stage in stages for part in (relation, *stage))
    return [*left, *steps, relation, mark("strong", number(result))]


class Solution:
    """On a tree of cliques, the messages are those between cliques."""

    def __init__(self, result: Result) -> None:
        self.result, self.trace, self.model = result, result.trace, result.model
        self.arithmetic = Arithmetic(float(result.mode == "sum"))
        self.on_cliques = self.trace.structure.cliques is not None
        run = self.trace.run
        self._sent = self._routes()
        self._believers = dict(self._find_believers())
        clusters = [*(sender for _, sender, _ in self._sent), *self._believers.values()]
        scopes = (run.graph.scopes[cluster] for cluster in clusters)
        self.terms = sum(math.prod(len(self.model.variables[v]) for v in s) for s in scopes)
        limits.refuse_above(limits.WORKSHEET_TERMS, self.terms, "The solution has", "terms")

    def messages(self, inward: bool) -> list[Sum]:
        up = self.trace.forest.up
        return [
            self._sum(sender, n, self._message(n))
            for n, sender, edge in self._sent
            if (up[sender] == edge) == inward
        ]

    @cached_property
    def beliefs(self) -> dict[str, Sum]:
        def belief(variable: int) -> Operand:
            named = self.trace.nodes[variable].name
            return Operand(symbol("b", named), (named,), self.trace.run.belief(variable), "")

        return {
            self.trace.nodes[variable].name: self._sum(cluster, None, belief(variable))
            for variable, cluster in self._believers.items()
        }

    def total(self) -> tuple[list[Rich], Written, bool]:
        """Z or the best weight: its working, its value, and whether nothing is rounded."""
        arithmetic, forest = self.arithmetic, self.trace.forest
        speaker = {int(forest.piece[v]): v for v in reversed(self._believers)}
        speaker |= {n: root for n, root in enumerate(forest.roots) if root in self._believers}
        pieces = [
            arithmetic.write(self.trace.run.belief(speaker[n]) if n in speaker else total)
            for n, total in enumerate(self.trace.totals)
            if n in speaker or total != 0
        ]
        sums = [added(arithmetic, [[number(n)] for n in piece]) for piece in pieces]
        if len(sums) > 1 and not arithmetic.selects:
            sums = [["(", *piece, ")"] if len(piece) > 1 else piece for piece in sums]
        working = [part for piece in sums for part in ("·", *piece)][1:]
        value = arithmetic.write(self.trace.total)[0]
        exact = value.exact and all(n.exact for piece in pieces for n in piece)
        return [working] * (len(working) > 1), value, exact

    def _routes(self) -> list[tuple[int, int, int]]:
        """The number, sender and edge of each message to be worked out."""
        run, cliques = self.trace.run, self.trace.structure.cliques
        return [
            (n, int(run.graph.sender[edge]), edge)
            for n, edge in enumerate(run.schedule.edge.tolist())
            if cliques is None or edge < 2 * len(cliques.links)
        ]

    def _find_believers(self) -> Iterator[tuple[int, int]]:
        """Each variable, and the cluster whose product gives its belief."""
        graph = self.trace.run.graph
        for variable in range(len(self.model.variables)):
            if not self.on_cliques:
                yield variable, variable
            else:
                yield from ((variable, graph.recipient[e]) for e in graph.outgoing[variable])

    def _sum(self, cluster: int, sent: int | None, result: Operand) -> Sum:
        working, run = Working(self.trace, self.arithmetic, cluster, sent), self.trace.run
        scope, node = run.graph.scopes[cluster], working.node
        inputs = [self._message(n) for n in working.heard.values() if n is not None]
        if node.kind == "factor" or working.has_evidence:
            own = symbol("e" if working.has_evidence else "ψ", node.name)
            inputs.insert(0, Operand(own, scope, run.potential(cluster), ""))
        # Tables before messages, as a formula has them.
        inputs.sort(key=lambda operand: operand.symbol[0] in "μτ")
        return Sum(Calculation(self.model.variables, self.arithmetic, scope, inputs, result))

    def _message(self, sent: int) -> Operand:
        message = self.trace.message(sent)
        label = self._label(message.sender, message.recipient)
        return Operand(label, message.scope, message.elements, "")

    def _label(self, sender: Node, recipient: Node) -> Rich:
        if recipient.kind == "clique" != sender.kind:
            return symbol("ψ" if sender.kind == "factor" else "e", sender.name)
        return symbol("μ", sender.name, recipient.name)
