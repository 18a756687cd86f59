"""What to say about each column of a trellis."""

import numpy as np

from bpviz.algebra.logs import Floats, log_of, ties_with
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import tie_note
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Block, Rich, name, symbol
from bpviz.explain.numbers import probability_texts
from bpviz.explain.working import message_symbol
from bpviz.inference.trellis import Trellis
from bpviz.model.graph import Node

FORWARD, BACKWARD, OWN = "in0", "in1", "in2"
"""The roles, and so the colours, of α, β and ψ."""


class Columns:
    """If `folded`, α includes its own column's ψ, as most textbooks have it."""

    def __init__(self, trellis: Trellis, arithmetic: Arithmetic, folded: bool) -> None:
        self.trellis, self.chain, self.arithmetic, self.folded = (
            trellis,
            trellis.chain,
            arithmetic,
            folded,
        )
        self.letter = "δ" if arithmetic.selects else "α"
        self.log_alpha = trellis.log_forward if folded else trellis.log_alpha

    def forward(self, t: int, kicker: str) -> Block:
        here = name(self.chain.variables[t])
        if self.arithmetic.selects:
            does = "keeps the best way to reach each state of ", here, ", and points back along it."
        else:
            does = "adds up every way to reach each state of ", here, " from the start."
        edge = self.trellis.edge_in(t, t + self.folded)
        edge = None if edge is None else edge ^ self.folded
        alpha = symbol(self.letter, str(t + 1))
        has = "includes" if self.folded else "leaves out"
        blocks = [
            *self._worked(self._forward(t)),
            *self._unseen(t if self.folded else t - 1),
            self._as_message(alpha, edge, has),
        ]
        focus = self._focus(t, t, "forward", edge, alpha)
        return markup.panel(kicker, [*alpha, " ", *does], blocks, focus)

    def backward(self, t: int, kicker: str) -> Block:
        beta, variables = symbol("β", str(t + 1)), self.chain.variables
        inputs = [self._crossing(t + 1)]
        inputs += [self._psi(t + 1), self._beta(t + 1)] if t + 1 < len(self.chain) else []
        result = Operand(beta, (variables[t],), self.trellis.log_beta[t], "out")
        edge = self.trellis.edge_in(t, t + 1)
        sentence = [
            *beta,
            " adds up every way to go on from each state of ",
            name(variables[t]),
            " to the end.",
        ]
        blocks = self._worked(self._calculation(variables[t : t + 2], inputs, result))
        blocks.append(self._as_message(beta, edge, "leaves out"))
        return markup.panel(kicker, sentence, blocks, self._focus(t, t + 1, "backward", edge, beta))

    def posterior(self, t: int, kicker: str) -> Block:
        trellis, variable = self.trellis, self.chain.variables[t]
        belief = trellis.log_forward[t] + trellis.log_beta[t]
        result = Operand(symbol("b", str(t + 1)), (variable,), belief, "out")
        calculation = self._calculation([variable], [*self._prefixes(t), self._beta(t)], result)
        parts = "α·β, since α already has ψ" if self.folded else "α·ψ·β, since α and β leave out ψ"
        sentence = ["The paths through a state of ", name(variable), f" weigh {parts}."]
        shown = [
            markup.table(
                self.chain.model.variables, [label], [variable], probability_texts(shares[t])
            )
            for label, shares in (("filtered", trellis.filtered), ("smoothed", trellis.smoothed))
        ]
        said = (
            f"{self.arithmetic.to_marginal}, that is the smoothed posterior. The filtered one "
            "leaves out β, and so everything after this position."
        )
        blocks = [
            *self._worked(calculation),
            markup.aside("The posterior", markup.text(said), markup.tables(*shown)),
        ]
        focus = {"column": t, "node": trellis.clusters[t], "pass": "both"}
        return markup.panel(kicker, sentence, blocks, focus | self._own_message(t))

    def _unseen(self, t: int) -> list[Block]:
        """Where a column's ψ comes from, if its symbol was not seen."""
        sides = self.chain.sides[t] if t >= 0 else []
        leaves = [self.chain.unseen[side] for side in sides if side in self.chain.unseen]
        said = [*symbol("ψ", str(t + 1)), " sums over every value of the unobserved "]
        return [markup.text(*said, *markup.names(leaves), ".", tone="quiet")] if leaves else []

    def _own_message(self, t: int) -> Block:
        """ψ coming in. Left to itself the graph would show the reply, which is α·β."""
        sides, graph = self.chain.sides[t], self.trellis.trace.run.graph
        if len(sides) != 1:
            return {}
        side = self.chain.model.number[Node("factor", sides[0].name)]
        edge = next(e for e in graph.incoming(self.trellis.clusters[t]) if graph.sender[e] == side)
        is_all_of_psi = self.chain.variables[t] not in self.chain.model.evidence
        tag = symbol("ψ", str(t + 1)) if is_all_of_psi else None
        return {"edge": edge, "back": True, "message": int(self.trellis.number[edge]), "tag": tag}

    def backtrace(self, t: int, path: list[int], kicker: str) -> Block:
        chain, last = self.chain, t == len(self.chain) - 1

        def at(position: int) -> Rich:
            return name(f"{chain.variables[position]} = {chain.states(position)[path[position]]}")

        if last:
            ends = self.trellis.log_forward[t] + self.trellis.log_beta[t]
            scaled = self.arithmetic.notation == "normalised"
            result = Operand(
                ["best, rescaled" if scaled else "best"], (), np.array(ends.max()), "out"
            )
            calculation = self._calculation(
                chain.variables[t:], [*self._prefixes(t), self._crossing(t + 1)], result
            )
            sentence, entry = ["A best path ends at ", at(t), "."], 0
            ties = int(np.count_nonzero(ties_with(ends, float(ends.max()))))
        else:
            calculation, entry = self._forward(t + 1), path[t + 1]
            sentence = ["From ", at(t + 1), ", the backpointer leads to ", at(t), "."]
            ties = sum(target == entry for _, target in self.trellis.winners(t + 1))
        blocks = [calculation.formula(), calculation.block() | {"entry": entry}, *tie_note(ties)]
        focus = {"column": t, "node": self.trellis.clusters[t], "path": [None] * t + path[t:]}
        return markup.panel(kicker, sentence, blocks, focus)

    def _forward(self, t: int) -> Calculation:
        variables = self.chain.variables
        inputs = [*(self._prefixes(t - 1) if t else ()), self._crossing(t)]
        inputs += [self._psi(t)] if self.folded else []
        result = Operand(symbol(self.letter, str(t + 1)), (variables[t],), self.log_alpha[t], "out")
        return self._calculation(variables[max(t - 1, 0) : t + 1], inputs, result)

    def _prefixes(self, t: int) -> list[Operand]:
        """The weight of the paths up to and including a column."""
        alpha = self._vector(self.letter, t, self.arithmetic.shown(self.log_alpha[t]), FORWARD)
        return [alpha] if self.folded else [alpha, self._psi(t)]

    def _psi(self, t: int) -> Operand:
        return self._vector("ψ", t, self.trellis.log_psi[t], OWN)

    def _beta(self, t: int) -> Operand:
        return self._vector("β", t, self.arithmetic.shown(self.trellis.log_beta[t]), BACKWARD)

    def _vector(self, letter: str, t: int, logs: Floats, role: str) -> Operand:
        return Operand(symbol(letter, str(t + 1)), (self.chain.variables[t],), logs, role)

    def _crossing(self, gap: int) -> Operand:
        scope = tuple(self.chain.variables[max(gap - 1, 0) : gap + 1])
        logs = log_of(self.chain.crossing(gap))
        if len(scope) == 2:
            return Operand(["A"], scope, logs, "own")
        return Operand(["stop" if gap else "start"], scope, logs.ravel(), "own")

    def _calculation(self, scope: list[str], inputs: list[Operand], result: Operand) -> Calculation:
        return Calculation(
            self.chain.model.variables, self.arithmetic, tuple(scope), inputs, result
        )

    @staticmethod
    def _worked(calculation: Calculation) -> list[Block]:
        return [calculation.formula(), calculation.block()]

    def _as_message(self, label: Rich, edge: int | None, has: str) -> Block:
        if edge is None:
            said: Rich = [
                "No factor stands at this end, so there is no edge for it to travel along."
            ]
        else:
            message = markup.mark("out", *message_symbol(self.trellis.trace, edge))
            said = [*label, " is ", message, " in the factor graph."]
        return markup.aside(
            f"{label[0]} is a message", markup.text(*said, f" It {has} this column’s own ψ.")
        )

    def _focus(self, t: int, gap: int, direction: str, edge: int | None, tag: Rich) -> Block:
        focus = {"column": t, "gap": gap, "pass": direction, "node": self.trellis.clusters[t]}
        if edge is None:
            return focus
        return focus | {
            "edge": edge,
            "back": True,
            "message": int(self.trellis.number[edge]),
            "tag": tag,
        }
