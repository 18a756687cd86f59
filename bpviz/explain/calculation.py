"""A product of tables, summed down to a result: as a formula, and with every term of every sum."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import log_total
from bpviz.algebra.semirings import Axes, Table
from bpviz.caching import cached_property
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Block, Rich, joined, mark, shortened
from bpviz.explain.numbers import Written, write_weight


@dataclass(frozen=True, eq=False)
class Operand:
    symbol: Rich
    scope: tuple[str, ...]
    """In the order in which the calculation's scope has them."""
    values: Table
    role: str
    """Names its colour, which is the same in the graph, the formula and the tables."""


@dataclass(frozen=True, eq=False)
class Calculation:
    """`inputs` hold their values as they are to be shown; `result` holds the run's own."""

    variables: Mapping[str, Sequence[str]]
    arithmetic: Arithmetic
    scope: tuple[str, ...]
    inputs: Sequence[Operand]
    result: Operand
    left_out: Operand | None = None

    @property
    def summed(self) -> list[str]:
        return [name for name in self.scope if name not in self.result.scope]

    def formula(self) -> Block:
        arithmetic = self.arithmetic
        times = f" {arithmetic.symbols(value=False).times.strip()} "
        product = joined(map(self._term, self.inputs), times)
        product = product or [arithmetic.write(arithmetic.semiring.ones((1,)))[0].text]
        if self.left_out:
            product += [" ", mark("struck", times.lstrip(), self._term(self.left_out))]
        if self.summed:
            product = arithmetic.summation(joined(map(shortened, self.summed), ","), product)
        relation = " ∝ " if arithmetic.notation == "normalised" and self.result.scope else " = "
        return markup.formula(self._term(self.result), relation, *product)

    @cached_property
    def terms(self) -> Table:
        """The product of the inputs, as a stack of one table."""
        semiring, rank = self.arithmetic.semiring, len(self.scope)
        lined_up = (semiring.spread(o.values[None], self._axes(o), rank) for o in self.inputs)
        ones = semiring.ones((1, *(len(self.variables[name]) for name in self.scope)))
        return reduce(semiring.times, lined_up, ones)

    @cached_property
    def totals(self) -> Table:
        return self.arithmetic.semiring.project(
            self.terms, self._axes(self.result), len(self.scope)
        )

    def block(self, with_left_out: bool = False, with_product: bool = False) -> Block:
        """The tables, with what the player needs to spell out any entry of the result."""
        entries = math.prod(len(self.variables[name]) for name in self.scope)
        if entries > limits.APP_TABLE_ENTRIES:
            return markup.text(f"The product has {entries:,} entries, which is too many to show.")
        arithmetic, semiring, rank = self.arithmetic, self.arithmetic.semiring, len(self.scope)
        kept, terms, totals = self._axes(self.result), self.terms, self.totals
        result = arithmetic.shown(self.result.values) if kept else totals
        numbers: list[Written] = []

        def shown(operand: Operand, values: Table) -> Block:
            written = arithmetic.write(values)
            numbers.extend(written if operand is not self.left_out else ())
            label, cells = [arithmetic.prefix, *operand.symbol], [n.text for n in written]
            return markup.table(self.variables, label, operand.scope, cells, operand.role)

        block: Block = {
            "type": "working",
            "axes": markup.table(self.variables, [], self.scope, [])["axes"],
            "inputs": [shown(operand, operand.values) for operand in self.inputs],
            "result": shown(self.result, result),
            "symbols": arithmetic.symbols(value=True)._asdict(),
        }
        if self.summed:
            block["terms"] = [number.text for number in arithmetic.write(terms)]
        if with_product and len(self.inputs) > 1:
            block["product"] = markup.table(
                self.variables, ["product"], self.scope, block["terms"], "own"
            )
        if self.summed and arithmetic.selects:
            won = arithmetic.winners(terms, semiring.spread(totals, kept, rank))
            block["winners"] = np.flatnonzero(won).tolist()
        if self.left_out and with_left_out:
            block["leftOut"] = shown(self.left_out, self.left_out.values)
        if arithmetic.notation == "normalised" and kept and np.any(totals > -np.inf):
            numbers.append(write_weight(log_total(totals)))
            block["divisor"] = numbers[-1].text
        # The entry spelled out first is the first that has something in it.
        entry = next((n for n, log in enumerate(arithmetic.logs(totals)) if log > -np.inf), 0)
        return block | {"entry": entry, "exact": all(number.exact for number in numbers)}

    def _axes(self, operand: Operand) -> Axes:
        return tuple(self.scope.index(name) for name in operand.scope)

    def _term(self, operand: Operand) -> Rich:
        return term(operand.role, [self.arithmetic.prefix, *operand.symbol], operand.scope)


def term(role: str, symbol: Rich, scope: Sequence[str]) -> Rich:
    """`ψ_A(x1, x2)`, in its role's colour."""
    arguments = f"({', '.join(map(shortened, scope))})" if scope else ""
    return mark(role, *symbol, mark("arguments", arguments))
