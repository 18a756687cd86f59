"""The questions on a factor tree: every message, the beliefs, Z and, in max mode, the MAP."""

from dataclasses import replace

import numpy as np

from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.cluster_sums import ClusterSum, belief_sum, message_sum
from bpviz.explain.markup import name, names, phrase
from bpviz.explain.worked_sum import Operand
from bpviz.inference.engine import infer
from bpviz.model.graph import FactorGraph
from bpviz.practice.questions import Decoding, Exercise, Question, total_question

_LARGEST_FACTOR_BELIEF = 9


def graph_exercise(model: FactorGraph, mode: str) -> Exercise:
    """The exercise on two passes over a tree, where `mode` is "sum" or "max"."""
    result = infer(model, mode, method="tree")
    trace, arithmetic = result.trace, Arithmetic(float(mode == "sum"))
    # An observed variable's belief has one entry that is not 0, so any answer would be right.
    free = {v: states for v, states in model.variables.items() if not model.is_observed(v)}
    variables = [model.number[model.node(f"variable:{v}")] for v in free] or [0]
    factors = [
        number
        for number, factor in enumerate(model.factors, start=len(model.variables))
        if len(factor.scope) > 1 and factor.table.size <= _LARGEST_FACTOR_BELIEF
    ]
    count = len(trace.run.schedule.edge)
    questions = [
        _message(message_sum(trace, arithmetic, n, count, brief=False), inward=2 * n < count)
        for n in range(count)
    ]
    beliefs = [belief_sum(trace, arithmetic, n, brief=False) for n in (*variables, *factors[:1])]
    questions += [*map(_belief, beliefs), _total(beliefs[0])]
    if not ((best := result.map) and free):
        return Exercise(model, trace, arithmetic, questions)
    rule = (
        "Take the largest entry of each belief. Where entries tie, fix one, and choose its "
        "neighbours’ states to go with it."
    )
    decoding = Decoding(
        ["MAP"],
        ["Which assignment has the greatest weight?"],
        [rule],
        free,
        {variable: best[variable] for variable in free},
        lambda chosen: model.log_weight({**best, **chosen}),
        [belief.result.key for belief in beliefs[: len(variables)]],
    )
    return Exercise(model, trace, arithmetic, questions, decoding)


def _message(work: ClusterSum, inward: bool) -> Question:
    part = "inward" if inward else "outward"
    _, sender, recipient = ([name(text)] for text in work.result.name)
    if work.node.kind == "variable":
        said = (
            "A variable multiplies, state by state, its evidence if it has any and what it heard "
            "from everyone but {}. With nothing to multiply, it sends ones."
        )
        rule = phrase(said, recipient)
    elif work.summed:
        said = (
            "A factor multiplies its table by what it heard from everyone but {}, and then {} {}."
        )
        rule = phrase(said, recipient, work.arithmetic.words.eliminates, names(work.summed))
    else:
        rule = ["A factor with one neighbour has no one else to listen to: only its table."]
    asks = phrase("You are the {} {}. What do you tell {}?", work.node.kind, sender, recipient)
    # With `back`, the way back is not struck out, which here would read as a mistake.
    return Question(work, "message", part, asks, rule, work.focus() | {"back": True}, work.edge)


def _belief(work: ClusterSum) -> Question:
    asks = [f"You are the {work.node.kind} ", name(work.node.name), ". What is your belief?"]
    own = "its table" if work.node.kind == "factor" else "its evidence if it has any"
    rule = f"A belief leaves no one out, and sums nothing: multiply {own} and every message."
    return Question(work, "belief", "beliefs", asks, [rule], work.focus())


def _total(belief: ClusterSum) -> Question:
    trace = belief.trace
    asks = "What is the best weight?" if belief.arithmetic.selects else "What is Z?"
    question = total_question(belief, trace.total, asks, {"node": belief.cluster})
    if len(trace.totals) == 1:
        return question
    rest = np.delete(trace.totals, trace.forest.piece[belief.cluster]).sum()
    inputs = [*question.worked.inputs, Operand(("other pieces",), (), np.array(rest), "in1")]
    rule = [*question.rule, " Then multiply by what the graph’s other pieces come to."]
    return replace(question, worked=replace(question.worked, inputs=inputs), rule=rule)
