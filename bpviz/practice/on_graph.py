"""The questions on a factor tree: every message, the beliefs, Z and, in max mode, the MAP."""

from collections.abc import Mapping

import numpy as np

from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Rich, name, names, symbol
from bpviz.explain.working import message_symbol
from bpviz.inference.clusters import reverse
from bpviz.inference.engine import infer
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph
from bpviz.practice.questions import Decoding, Exercise, Question, potential_of, total_rule

COLOURS = 5
_LARGEST_FACTOR_BELIEF = 9


def graph_exercise(model: FactorGraph, mode: str) -> Exercise:
    result = infer(model, mode, method="tree")
    trace, arithmetic = result.trace, Arithmetic(float(mode == "sum"))
    setter = _Setter(trace, arithmetic)
    # An observed variable's belief has one entry that is not 0, so any answer would be right.
    free = {v: states for v, states in model.variables.items() if not model.is_observed(v)}
    variables = [model.number[model.node(f"variable:{v}")] for v in free] or [0]
    factors = [
        number
        for number, factor in enumerate(model.factors, start=len(model.variables))
        if len(factor.scope) > 1 and factor.table.size <= _LARGEST_FACTOR_BELIEF
    ]
    beliefs = [setter.belief(cluster) for cluster in (*variables, *factors[:1])]
    messages = [setter.message(edge) for edge in trace.run.schedule.edge.tolist()]
    questions = [*messages, *beliefs, setter.total(variables[0], beliefs[0])]
    if not (result.map and free):
        return Exercise(model, trace, arithmetic, questions)
    best = result.map

    def log_weight(chosen: Mapping[str, str]) -> float:
        return model.log_weight({**best, **chosen})

    decoding = Decoding(
        ["MAP"],
        ["Which assignment has the greatest weight?"],
        [
            "Take the largest entry of each belief. Where entries tie, fix one, and choose its "
            "neighbours’ states to go with it."
        ],
        free,
        {variable: best[variable] for variable in free},
        log_weight,
        [belief.key for belief in beliefs[: len(variables)]],
    )
    return Exercise(model, trace, arithmetic, questions, decoding)


def message_key(edge: int) -> str:
    return f"message:{edge}"


class _Setter:
    def __init__(self, trace: Trace, arithmetic: Arithmetic) -> None:
        self.trace, self.run, self.arithmetic = trace, trace.run, arithmetic
        self.number = trace.run.schedule.edge.argsort().tolist()

    def message(self, edge: int) -> Question:
        graph, nodes = self.run.graph, self.trace.nodes
        cluster = int(graph.sender[edge])
        sender, recipient = nodes[cluster], name(nodes[graph.recipient[edge]].name)
        heard = [reverse(out) for out in graph.outgoing[cluster] if out != edge]
        calculation, sources = self._product(
            cluster, heard, self._operand(edge, "out"), self._operand(reverse(edge), "left")
        )
        if sender.kind == "variable":
            rule = [
                "A variable multiplies, state by state, its evidence if it has any and what it "
                "heard from everyone but ",
                recipient,
                ". With nothing to multiply, it sends ones.",
            ]
        elif calculation.summed:
            rule = [
                "A factor multiplies its table by what it heard from everyone but ",
                recipient,
                f", and then {self.arithmetic.words.eliminates} ",
                *names(calculation.summed),
                ".",
            ]
        else:
            rule = ["A factor with one neighbour has no one else to listen to: only its table."]
        return Question(
            message_key(edge),
            "inward" if 2 * self.number[edge] < len(self.number) else "outward",
            "message",
            [
                f"You are the {sender.kind} ",
                name(sender.name),
                ". What do you tell ",
                recipient,
                "?",
            ],
            rule,
            calculation,
            sources,
            # With `back`, the way back is not struck out, which here would read as a mistake.
            {"node": cluster, "edge": edge, "inputs": _roles(heard), "back": True},
            edge,
            message_key(reverse(edge)),
        )

    def belief(self, cluster: int) -> Question:
        node, graph = self.trace.nodes[cluster], self.run.graph
        heard = graph.incoming(cluster)
        values = self.run.belief(cluster)
        result = Operand(symbol("b", node.name), graph.scopes[cluster], values, "out")
        own = "its table" if node.kind == "factor" else "its evidence if it has any"
        return Question(
            f"belief:{cluster}",
            "beliefs",
            "belief",
            [f"You are the {node.kind} ", name(node.name), ". What is your belief?"],
            [f"A belief leaves no one out, and sums nothing: multiply {own} and every message."],
            *self._product(cluster, heard, result),
            {"node": cluster, "inputs": _roles(heard)},
        )

    def total(self, cluster: int, belief: Question) -> Question:
        trace, words, scope = self.trace, self.arithmetic.words, belief.calculation.scope
        inputs, rule = (
            [Operand(belief.symbol, scope, belief.truth, "in0")],
            total_rule(self.arithmetic),
        )
        if len(trace.totals) > 1:
            rest = np.delete(trace.totals, trace.forest.piece[cluster]).sum()
            inputs.append(Operand(["other pieces"], (), np.array(rest), "in1"))
            rule.append(" Then multiply by what the graph’s other pieces come to.")
        result = Operand([words.total], (), np.array(trace.total[0]), "out")
        calculation = Calculation(trace.model.variables, self.arithmetic, scope, inputs, result)
        asks: Rich = ["What is the best weight?" if self.arithmetic.selects else "What is Z?"]
        part = "best" if self.arithmetic.selects else "Z"
        return Question(
            "total", part, "total", asks, rule, calculation, {0: belief.key}, {"node": cluster}
        )

    def _product(
        self, cluster: int, heard: list[int], result: Operand, left_out: Operand | None = None
    ) -> tuple[Calculation, dict[int, str]]:
        node, model = self.trace.nodes[cluster], self.trace.model
        scope, inputs = self.run.graph.scopes[cluster], []
        if node.kind == "factor" or node.name in model.evidence:
            inputs.append(potential_of(self.trace, node))
        sources = dict(enumerate(map(message_key, heard), start=len(inputs)))
        inputs += [self._operand(edge, role) for edge, role in _roles(heard)]
        return (
            Calculation(model.variables, self.arithmetic, scope, inputs, result, left_out),
            sources,
        )

    def _operand(self, edge: int, role: str) -> Operand:
        values = self.run.message(edge)
        return Operand(
            message_symbol(self.trace, edge), self.run.graph.separator(edge), values, role
        )


def _roles(edges: list[int]) -> list[tuple[int, str]]:
    return [(edge, f"in{place % COLOURS}") for place, edge in enumerate(edges)]
