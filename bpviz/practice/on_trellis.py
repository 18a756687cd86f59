"""The questions on a trellis: α, β and the beliefs by the column, or Viterbi's δ and its path."""

import math

from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.columns import Columns
from bpviz.explain.markup import Focus, Rich, name, phrase
from bpviz.explain.worked_sum import WorkedSum
from bpviz.inference.trellis import Trellis, trellis
from bpviz.model.graph import FactorGraph
from bpviz.practice.questions import Decoding, Distractor, Exercise, Question, total_question


def trellis_exercise(model: FactorGraph, mode: str, folded: bool) -> Exercise:
    """The exercise on forward-backward or, in max mode, Viterbi. If `folded`, α includes ψ."""
    run = trellis(model, mode)
    columns = Columns(run, Arithmetic(float(mode == "sum")), folded)
    positions = range(len(run.chain))
    questions = [_alpha(columns, t) for t in positions]
    if mode == "sum":
        questions += [_beta(columns, t) for t in reversed(positions)]
        questions += [_belief(columns, t) for t in positions]
    questions.append(_total(columns))
    decoding = _path(run) if mode == "max" else None
    return Exercise(run.trace.model, run.trace, columns.arithmetic, questions, decoding, columns)


def _alpha(columns: Columns, t: int) -> Question:
    work, letter, folded = columns.alpha(t), columns.letter, columns.folded
    gather = "take the largest" if columns.arithmetic.selects else "add up"
    how = (
        f"For each state, go through the edges into it: multiply the edge’s weight by the "
        f"{letter}{'' if folded else ' and ψ'} where it starts, and {gather} these products."
        if t
        else "The first column has only the start before it."
    )
    rule = [how, " Then multiply by" if folded else " Leave out", " this column’s own ψ."]
    why = (
        f"Here {letter} leaves out its own column’s ψ. Most textbooks fold it in: "
        "if yours does, choose “with ψ” above."
    )
    distractor = None if folded else Distractor("own-psi", columns.psi(t), [why])
    focus, edge = columns.focus(t, "forward"), columns.alpha_edge(t)
    return Question(work, "message", "forward", _asks(work), rule, focus, edge, distractor)


def _beta(columns: Columns, t: int) -> Question:
    how = (
        "The last column has only the stop after it."
        if t == columns.last
        else "For each state, go through the edges out of it: multiply the edge’s weight by "
        "the ψ and β where it ends, and add up these products."
    )
    work, rule = columns.beta(t), [how, " Leave out this column’s own ψ."]
    distractor = Distractor(
        "own-psi", columns.psi(t), ["β is only about what comes after a state."]
    )
    focus, edge = columns.focus(t, "backward"), columns.trellis.edge_in(t, t + 1)
    return Question(work, "message", "backward", _asks(work), rule, focus, edge, distractor)


def _asks(work: WorkedSum) -> Rich:
    column = [name(work.result.scope[0])]
    return phrase("What is {}, in each cell of the column {}?", work.result.symbol, column)


def _belief(columns: Columns, t: int) -> Question:
    work, here = columns.belief(t), [name(columns.chain.variables[t])]
    asks = phrase("What is the belief at {}: the weight of the paths through each state?", here)
    rule = ["A path through a state is a prefix, the state’s own ψ (counted once) and a suffix."]
    twice = Distractor(
        "psi-twice", columns.psi(t), ["This α has it already, so the belief is α·β."]
    )
    distractor = twice if columns.folded else None
    return Question(
        work, "belief", "beliefs", asks, rule, columns.focus(t, "both"), distractor=distractor
    )


def _total(columns: Columns) -> Question:
    focus: Focus = {"column": columns.last, "shadeColumn": True}
    if not columns.arithmetic.selects:
        asks, total = "What is Z, the weight of all paths?", columns.trellis.trace.total
        return total_question(columns.belief(columns.last), total, asks, focus)
    asks = "What does the best path weigh?"
    rule = "Finish each of the last column’s paths, up to the stop, and take the largest."
    return Question(columns.best(), "total", "best", [asks], [rule], focus)


def _path(run: Trellis) -> Decoding:
    variables, best = run.chain.variables, run.result.map or {}
    return Decoding(
        ["best path"],
        ["Which path is the best? Click its states, or choose them here."],
        ["Start from the state that gave the best weight, and follow the backpointers."],
        {variable: run.chain.model.variables[variable] for variable in variables},
        {variable: best[variable] for variable in variables},
        lambda chosen: math.fsum(run.path_logs(run.path_of(dict(chosen)))),
        sources=[],
        part="path",
    )
