"""How a run's numbers and operations are written down."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import ties_with
from bpviz.algebra.semirings import Semiring, Table, at_temperature
from bpviz.teaching.markup import Rich, mark
from bpviz.teaching.numbers import Notation, Written, scaled, write_all


class Symbols(NamedTuple):
    """A sum is written `open`, then its terms parted by `plus`, then `close`.

    A term is `term_open`, then its factors parted by `times`, then `term_close`.
    """

    times: str
    plus: str
    open: Rich
    close: Rich
    term_open: Rich
    term_close: Rich


@dataclass(frozen=True)
class Arithmetic:
    """Sum-product at T = 1, max-product at T = 0 and annealed otherwise, in some notation."""

    temperature: float = 1.0
    notation: Notation = "raw"

    @cached_property
    def semiring(self) -> Semiring:
        return at_temperature(self.temperature)

    @property
    def selects(self) -> bool:
        """Whether a sum is one of its terms, so that there is a winner to mark."""
        return self.temperature == 0

    @property
    def annealed(self) -> bool:
        return self.temperature not in (0, 1)

    @property
    def prefix(self) -> str:
        """Goes before the symbol of every table."""
        return "log " if self.notation == "log" else ""

    @property
    def unit(self) -> str:
        return "zeros" if self.notation == "log" else "ones"

    @property
    def combines(self) -> str:
        return "adds up" if self.notation == "log" else "multiplies"

    @property
    def eliminates(self) -> str:
        return "keeps the best over" if self.selects else "sums out"

    @property
    def total_name(self) -> Rich:
        """What a belief adds up to."""
        if self.annealed:
            return ["Z", mark("sub", "T"), mark("sup", "T")]
        return ["best weight" if self.selects else "Z"]

    def symbols(self, temperature: str) -> Symbols:
        """`temperature` is T as it should be written: the letter, or its value."""
        logs = self.notation == "log"
        times = " + " if logs else "·"
        if self.selects:
            return Symbols(times, ", ", ["max("], [")"], [], [])
        if not self.annealed:
            wrappers = (["log("], [")"], ["exp("], [")"]) if logs else ([], [], [], [])
            return Symbols(times, " + ", *wrappers)
        if logs:
            return Symbols(
                times, " + ", [f"{temperature}·log("], [")"], ["exp(("], [f")/{temperature})"]
            )
        power, root = mark("sup", temperature), mark("sup", f"1/{temperature}")
        return Symbols(times, " + ", ["("], [")", power], ["("], [")", root])

    def summation(self, over: Rich, term: Rich) -> Rich:
        """`term` summed over some variables, as a formula."""
        if self.selects:
            return [mark("under", mark("word", "max"), mark("limit", *over)), *term]
        symbols = self.symbols("T")
        sigma = mark("under", mark("sigma", "Σ"), mark("limit", *over))
        return [
            *symbols.open,
            sigma,
            *symbols.term_open,
            *term,
            *symbols.term_close,
            *symbols.close,
        ]

    def shown(self, message: Table) -> Table:
        """A message or belief as it is displayed, which may be rescaled."""
        return scaled(message, self.notation)

    def write(self, table: Table) -> list[Written]:
        return write_all(table, self.notation)

    def texts(self, message: Table) -> list[str]:
        return [number.text for number in self.write(self.shown(message))]

    def winners(self, terms: Table, totals: Table) -> Table:
        """Which terms are the ones that their sums selected."""
        return ties_with(terms, totals) & (terms > -np.inf)

    def shares(self, belief: Table) -> list[float]:
        """The lengths of a belief's bars."""
        logs = belief.ravel().tolist()
        peak = max(logs)
        weights = [math.exp(log - peak) if peak > -math.inf else 0.0 for log in logs]
        total = sum(weights) or 1.0
        return [weight / total for weight in weights]
