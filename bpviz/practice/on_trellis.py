"""The questions on a trellis: α, β and the beliefs by the column, or Viterbi's δ and its path."""

import math
from collections.abc import Mapping

import numpy as np

from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import Operand
from bpviz.explain.columns import FORWARD, Columns
from bpviz.explain.markup import Block, Rich, name, symbol
from bpviz.inference.trellis import trellis
from bpviz.model.graph import FactorGraph
from bpviz.practice.questions import Decoding, Exercise, Question, Stray, total_rule


def trellis_exercise(model: FactorGraph, mode: str, folded: bool) -> Exercise:
    run = trellis(model, mode)
    setter = _Setter(run, Arithmetic(float(mode == "sum")), folded)
    positions = range(len(run.chain))
    questions = [setter.alpha(t) for t in positions]
    if mode == "sum":
        questions += [*map(setter.beta, reversed(positions)), *map(setter.belief, positions)]
    questions.append(setter.total())
    decoding = setter.path() if mode == "max" else None
    return Exercise(run.trace.model, run.trace, setter.arithmetic, questions, decoding, setter)


class _Setter(Columns):
    def alpha(self, t: int) -> Question:
        calculation = self._forward(t)
        gather = "take the largest" if self.arithmetic.selects else "add up"
        factors = f"{self.letter}{'' if self.folded else ' and ψ'} where it starts"
        rule = (
            f"For each state, go through the edges into it: multiply the edge’s weight by the "
            f"{factors}, and {gather} these products."
            if t
            else "The first column has only the start before it."
        )
        own = " Then multiply by" if self.folded else " Leave out"
        edge = self.trellis.edge_in(t, t + self.folded)
        why = [f"Here {self.letter} leaves out its own column’s ψ. Most textbooks fold it in: "]
        return Question(
            f"alpha:{t}",
            "forward",
            "message",
            self._asks(calculation.result.symbol, t),
            [rule, f"{own} this column’s own ψ."],
            calculation,
            {0: f"alpha:{t - 1}"} if t else {},
            self._looking(t, t, "forward"),
            None if edge is None else edge ^ self.folded,
            stray=None
            if self.folded
            else Stray("own-psi", self._psi(t), [*why, "if yours does, choose “with ψ” above."]),
        )

    def beta(self, t: int) -> Question:
        variables, last = self.chain.variables, t + 1 == len(self.chain)
        inputs = [self._crossing(t + 1), *([] if last else [self._psi(t + 1), self._beta(t + 1)])]
        result = Operand(symbol("β", str(t + 1)), (variables[t],), self.trellis.log_beta[t], "out")
        rule = (
            "The last column has only the stop after it."
            if last
            else "For each state, go through the edges out of it: multiply the edge’s weight by "
            "the ψ and β where it ends, and add up these products."
        )
        return Question(
            f"beta:{t}",
            "backward",
            "message",
            self._asks(result.symbol, t),
            [rule, " Leave out this column’s own ψ."],
            self._calculation(variables[t : t + 2], inputs, result),
            {} if last else {2: f"beta:{t + 1}"},
            self._looking(t, t + 1, "backward"),
            self.trellis.edge_in(t, t + 1),
            stray=Stray("own-psi", self._psi(t), ["β is only about what comes after a state."]),
        )

    def belief(self, t: int) -> Question:
        variable, inputs = self.chain.variables[t], [*self._prefixes(t), self._beta(t)]
        result = Operand(symbol("b", str(t + 1)), (variable,), self._through(t), "out")
        twice = Stray("psi-twice", self._psi(t), ["This α has it already, so the belief is α·β."])
        return Question(
            f"belief:{self.trellis.clusters[t]}",
            "beliefs",
            "belief",
            [
                "What is the belief at ",
                name(variable),
                ": the weight of the paths through each state?",
            ],
            ["A path through a state is a prefix, the state’s own ψ (counted once) and a suffix."],
            self._calculation([variable], inputs, result),
            {0: f"alpha:{t}", len(inputs) - 1: f"beta:{t}"},
            {"column": t, "node": self.trellis.clusters[t], "pass": "both"},
            stray=twice if self.folded else None,
        )

    def total(self) -> Question:
        t, selects = len(self.chain) - 1, self.arithmetic.selects
        variable = self.chain.variables[t]
        if selects:
            inputs, source = [*self._prefixes(t), self._crossing(t + 1)], f"alpha:{t}"
            rule = ["Finish each of the last column’s paths, up to the stop, and take the largest."]
        else:
            inputs = [self._vector("b", t, self._through(t), FORWARD)]
            source, rule = f"belief:{self.trellis.clusters[t]}", total_rule(self.arithmetic)
        total = np.array(self.trellis.trace.total[0])
        result = Operand([self.arithmetic.words.total], (), total, "out")
        return Question(
            "total",
            "best" if selects else "Z",
            "total",
            [
                "What does the best path weigh?"
                if selects
                else "What is Z, the weight of all paths?"
            ],
            rule,
            self._calculation([variable], inputs, result),
            {0: source},
            {"column": t, "shadeColumn": True},
        )

    def path(self) -> Decoding:
        run, variables, best = self.trellis, self.chain.variables, self.trellis.result.map or {}

        def log_weight(chosen: Mapping[str, str]) -> float:
            return math.fsum(run.path_logs(run.path_of(dict(chosen))))

        return Decoding(
            ["best path"],
            ["Which path is the best? Click its states, or choose them here."],
            ["Start from the state that gave the best weight, and follow the backpointers."],
            {variable: self.chain.model.variables[variable] for variable in variables},
            {variable: best[variable] for variable in variables},
            log_weight,
            [],
            part="path",
        )

    def _through(self, t: int) -> np.ndarray:
        return self.trellis.log_forward[t] + self.trellis.log_beta[t]

    def _asks(self, label: Rich, t: int) -> Rich:
        return [
            "What is ",
            *label,
            ", in each cell of the column ",
            name(self.chain.variables[t]),
            "?",
        ]

    def _looking(self, t: int, gap: int, direction: str) -> Block:
        return self._focus(t, gap, direction, None, [])
