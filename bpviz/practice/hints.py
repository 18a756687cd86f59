"""Hints in stages: the rule in words, its formula, and then one entry with the numbers put in."""

import numpy as np

from bpviz import limits
from bpviz.explain import markup
from bpviz.explain.beliefs import assignment
from bpviz.explain.markup import Block, Rich, joined, mark
from bpviz.explain.numbers import write_weight
from bpviz.explain.worked_sum import WorkedSum
from bpviz.practice.questions import Decoding, Exercise, Question

FORMULA = 2
"""The stage that says which inputs to use."""


def clue(*parts: object) -> Block:
    """A hint in words."""
    return markup.text(*parts, tone="clue")


def hints_for(exercise: Exercise, question: Question, work: WorkedSum) -> list[Block]:
    """A question's hints, in order. `work` is its sum on the student's own numbers."""
    hints = [clue(*question.rule), work.formula()]
    return [*hints, clue(*_one_entry(exercise, work))] if work.summed or work.inputs[1:] else hints


def hints_for_decoding(decoding: Decoding) -> list[Block]:
    """The hints towards a best assignment, in order."""
    weight = write_weight(decoding.log_weight(decoding.best)).text
    last = dict(list(decoding.best.items())[-1:])
    return [
        clue(*decoding.rule),
        clue(f"The weights of a best assignment multiply to {weight}."),
        clue("There is one with ", *assignment(last), "."),
    ]


def _one_entry(exercise: Exercise, work: WorkedSum) -> Rich:
    """`At x3=0, work out 3·1 + 6·8`"""
    entry, signs = work.first_entry, work.arithmetic.symbols(value=True)
    terms = []
    for factors in work.entry(entry).factors:
        coloured = (mark(o.role, n.text) for o, n in zip(work.inputs, factors, strict=True))
        terms.append([mark("term", *joined(coloured, signs.times))])
    terms = markup.cut_short(terms, limits.SHOWN_TERMS, [mark("term", "…")])
    kept, cell = work.result.scope, np.unravel_index(entry, work.totals.shape)
    where = f"At {exercise.model.cell_name(kept, cell)}, work" if kept else "Work"
    return [f"{where} out ", mark("symbol", *(signs.sum(terms) if work.summed else terms[0])), "."]
