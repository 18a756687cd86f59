"""Forward-backward or Viterbi on paper, in either convention for α."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats, log_of
from bpviz.caching import cached_property
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Rich, joined, mark
from bpviz.inference.result import Result
from bpviz.inference.trellis import trellis
from bpviz.worksheets.document import Grid, Grids, Heading, Item, Lattice, Paragraph, Part
from bpviz.worksheets.sheet import BLANK, MOST_COLUMNS, MOST_ROWS, Sheet, parts_of
from bpviz.worksheets.solution import Sum, added, equation, name, number, symbol

# With more, the lines of a picture run together.
_MOST_STATES_DRAWN = 6


class TrellisSheet(Sheet):
    """If `folded`, α includes its own column's ψ, as most textbooks have it."""

    methods = ("Forward-backward", "Viterbi")
    backtrack = "Follow the backpointers to a best path."

    def __init__(self, result: Result, answered: bool, folded: bool) -> None:
        super().__init__(result, answered)
        self.trellis, self.folded = trellis(result.model, result.mode), folded
        self.chain = chain = self.trellis.chain
        self.letter, self.last = "δ" if self.maximises else "α", len(chain) - 1
        self.log_alpha = self.trellis.log_forward if folded else self.trellis.log_alpha
        one_pass = sum(chain.crossing(gap).size for gap in range(len(chain) + 1))
        self.terms = one_pass * (1 if self.maximises else 2)
        limits.refuse_above(limits.WORKSHEET_TERMS, self.terms, "The solution has", "terms")

    def parts(self) -> Iterator[Part]:
        positions = range(len(self.chain))
        yield from self._statement()
        yield Heading("Forward")
        yield from map(self._forward_item, positions)
        if self.maximises:
            yield Heading("The best path")
            yield self._best_weight()
            yield self._best_path()
            return
        yield Heading("Backward")
        yield from (self.item(self._backward(t)) for t in reversed(positions))
        yield Heading("Beliefs")
        beliefs = {self.chain.variables[t]: self._belief(t) for t in positions}
        yield from map(self.item, beliefs.values())
        yield Heading("Z and the posteriors")
        terms = self.arithmetic.write(self._belief(self.last).calculation.result.values)
        total = self.arithmetic.write(self.trace.total)[0]
        working = [added(self.arithmetic, [[number(n)] for n in terms])] * (len(terms) > 1)
        yield self.total(equation(["Z"], working, total, all(n.exact for n in (total, *terms))))
        yield from self.marginals(beliefs)

    def _statement(self) -> Iterator[Part]:
        chain, psi = self.chain, mark("math", "ψ")
        yield Paragraph(
            [
                "A path takes one state at each position. Its weight is the product of the tables "
                "below: those for the steps that it takes, and ",
                psi,
                ", a state’s own weight given what was seen at that position.",
                " Where the symbol was not seen (?), that is summed over every symbol."
                * bool(chain.unseen),
            ]
        )
        if max(len(chain.states(t)) for t in range(len(chain))) <= _MOST_STATES_DRAWN:
            yield Lattice(chain)
        distinct = {str(o.symbol): o for gap in range(len(chain) + 1) for o in self._crossing(gap)}
        grids = [grid for crossing in distinct.values() for grid in self._crossing_grids(crossing)]
        yield Grids([*grids, *self._own_grids()])
        letter, what = mark("math", self.letter), "best" if self.maximises else "total"
        said = [
            letter,
            f" is the {what} weight of the paths from the start into a state, ",
            "with its " if self.folded else "without its ",
            psi,
            ".",
        ]
        if self.maximises:
            said += [" Its backpointer is the state before it on that best path."]
        else:
            belief = mark("math", "α·β" if self.folded else "α·ψ·β")
            onward = " is that of the paths from it to the end, without its "
            said += [" ", mark("math", "β"), onward, psi, ". A belief is ", belief, "."]
        yield Paragraph([*said, f"{self.asks} Nothing is normalised."])

    def _crossing_grids(self, crossing: Operand) -> Iterator[Grid]:
        *before, after = (self.model.variables[variable] for variable in crossing.scope)
        rows = [[name(state)] for states in before for state in states]
        header = [["to " * bool(before), name(state)] for state in after]
        return self._grids(crossing.symbol, "from", rows, header, crossing.values)

    def _own_grids(self) -> Iterator[Grid]:
        """Positions that have the same states share a table."""
        for states, run in groupby(range(len(self.chain)), self.chain.states):
            positions, labels = list(run), self.chain.labels
            header = [[str(t + 1), ": " * bool(labels[t]), name(labels[t])] for t in positions]
            logs = np.transpose([self.trellis.log_psi[t] for t in positions])
            yield from self._grids(["ψ"], "position", [[name(s)] for s in states], header, logs)

    def _grids(
        self, label: Rich, corner: str, stubs: list[Rich], header: list[Rich], logs: Floats
    ) -> Iterator[Grid]:
        cells = [
            [[mark("math", number(weight))] for weight in self.arithmetic.write(row)]
            for row in logs.reshape(-1, len(header))
        ]
        lead: list[Rich] = [[corner]] if stubs else []
        for rows in parts_of(len(cells), MOST_ROWS):
            for across in parts_of(len(header), MOST_COLUMNS):
                body = [[*stubs[r : r + 1], *cells[r][across]] for r in range(len(cells))[rows]]
                yield Grid([mark("math", *label)], [*lead, *header[across]], body, len(lead))

    def _forward_item(self, t: int) -> Item:
        inputs = [*(self._prefixes(t - 1) if t else ()), *self._crossing(t)]
        inputs += [self._psi(t)] if self.folded else []
        item = self.item(self._sum(t - 1, t, inputs, self._alpha(t)))
        if self.maximises and t:
            winners, before = self.trellis.winners(t), self.chain.states(t - 1)
            for state, line in enumerate(item.lines):
                best = joined((name(before[s]) for s, into in winners if into == state), " or ")
                pointer = (best or ["nowhere"]) if self.answered else [mark("blank", "short")]
                line += [", from ", *pointer]
        return item

    def _backward(self, t: int) -> Sum:
        onward = [self._psi(t + 1), self._beta(t + 1)] if t < self.last else []
        return self._sum(t, t + 1, [*self._crossing(t + 1), *onward], self._beta(t))

    def _belief(self, t: int) -> Sum:
        belief = self._vector("b", t, self.trellis.log_forward[t] + self.trellis.log_beta[t])
        return self._sum(t, t, [*self._prefixes(t), self._beta(t)], belief)

    def _best_weight(self) -> Item:
        best = Operand([mark("name", "best weight")], (), self.trace.total.reshape(()), "")
        inputs = [*self._prefixes(self.last), *self._crossing(self.last + 1)]
        return self.item(self._sum(self.last, self.last, inputs, best))

    def _best_path(self) -> Item:
        best, variables = self.result.map or {}, self.chain.variables
        lines: list[Rich] = [
            [mark("math", name(v), *([" = ", name(best[v])] if self.answered else BLANK))]
            for v in reversed(variables)
        ]
        if self.answered:
            tied = any(
                c.ties > 1 and not {*c.chosen}.isdisjoint(variables) for c in self.trace.choices
            )
            path = joined((name(best[v]) for v in variables), ", ")
            others = " Other paths tie with it; any will do." * tied
            lines.append([mark("strong", "A best path:"), " ", *path, f".{others}"])
        return self.numbered([self.backtrack], lines)

    def _prefixes(self, t: int) -> list[Operand]:
        """The weight of the paths up to and including a column."""
        return [self._alpha(t)] if self.folded else [self._alpha(t), self._psi(t)]

    def _alpha(self, t: int) -> Operand:
        return self._vector(self.letter, t, self.log_alpha[t])

    def _psi(self, t: int) -> Operand:
        return self._vector("ψ", t, self.trellis.log_psi[t])

    def _beta(self, t: int) -> Operand:
        return self._vector("β", t, self.trellis.log_beta[t])

    def _vector(self, letter: str, t: int, logs: Floats) -> Operand:
        return Operand(symbol(letter, str(t + 1)), (self.chain.variables[t],), logs, "")

    def _crossing(self, gap: int) -> list[Operand]:
        """The table in a gap, if there is one."""
        if not self.chain.crossings[gap]:
            return []
        scope, logs = self._between(gap - 1, gap), log_of(self.chain.crossing(gap))
        if len(scope) == 1:
            return [Operand([name("stop" if gap else "start")], scope, logs.ravel(), "")]
        return [
            Operand(["A"] if self._one_transition else symbol("A", str(gap + 1)), scope, logs, "")
        ]

    @cached_property
    def _one_transition(self) -> bool:
        chain, gaps = self.chain, range(1, len(self.chain))
        return (
            len({(chain.states(g - 1), chain.states(g), chain.crossing(g).tobytes()) for g in gaps})
            == 1
        )

    def _between(self, first: int, last: int) -> tuple[str, ...]:
        return tuple(self.chain.variables[max(first, 0) : last + 1])

    def _sum(self, first: int, last: int, inputs: Sequence[Operand], result: Operand) -> Sum:
        scope = self._between(first, last)
        return Sum(Calculation(self.model.variables, self.arithmetic, scope, inputs, result))
