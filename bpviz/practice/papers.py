"""The tables that an exercise gives, and the blanks that it leaves."""

from collections.abc import Sequence

from bpviz.explain import markup
from bpviz.explain.calculation import Calculation, Operand
from bpviz.explain.markup import Block
from bpviz.model.graph import Node
from bpviz.practice.questions import Decoding, Exercise, Question, potential_of


def table_of(exercise: Exercise, operand: Operand) -> Block:
    cells = exercise.arithmetic.texts(operand.values)
    return markup.table(
        exercise.model.variables, operand.symbol, operand.scope, cells, operand.role
    )


def worked(work: Calculation) -> list[Block]:
    return [work.formula(), work.block()]


def blanks_for(exercise: Exercise, item: Question | Decoding, entries: Sequence[bool]) -> Block:
    """What the browser needs to take an answer. `entries` says which of the last were right."""
    if isinstance(item, Decoding):
        table = markup.table(item.states, item.symbol, list(item.states), [""] * len(item.states))
    else:
        scope, cells = item.calculation.result.scope, [""] * item.truth.size
        table = markup.table(exercise.model.variables, item.symbol, scope, cells, "out")
    chooses = isinstance(item, Decoding)
    return {"key": item.key, "table": table, "chooses": chooses, "entries": entries}


def given_tables(exercise: Exercise) -> list[Block]:
    """The numbers that the stage does not show, and that are needed to work on paper."""
    model = exercise.model
    if not exercise.columns:
        soft = [Node("variable", v) for v in model.evidence if not model.is_observed(v)]
        nodes = [*model.nodes[len(model.variables) :], *soft]
        return [table_of(exercise, potential_of(exercise.trace, node)) for node in nodes]
    chain, shown = exercise.columns.chain, []
    moves = range(1, len(chain))
    shared = len(moves) > 1 and len({repr(chain.crossing(gap).tolist()) for gap in moves}) == 1
    for gap, factor in enumerate(chain.crossings):
        if factor and not (shared and gap in moves[1:]):
            table = table_of(exercise, potential_of(exercise.trace, Node("factor", factor.name)))
            shown.append(table | {"label": ["every step"]} if shared and gap == 1 else table)
    return shown
