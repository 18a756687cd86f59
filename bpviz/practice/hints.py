"""Hints in stages: the rule in words, its formula, and then one entry with the numbers put in."""

from itertools import islice

import numpy as np

from bpviz.explain import markup
from bpviz.explain.beliefs import assignment
from bpviz.explain.calculation import Calculation
from bpviz.explain.markup import Block, Rich, joined, mark
from bpviz.explain.numbers import write_weight
from bpviz.practice.questions import Decoding, Exercise, Question

FORMULA = 2
"""The stage that says which inputs to use."""
_MOST_TERMS = 9


def clue(*parts: object) -> Block:
    return markup.text(*parts, tone="clue")


def hints_for(exercise: Exercise, question: Question, work: Calculation) -> list[Block]:
    hints = [clue(*question.rule), work.formula()]
    return [*hints, clue(*_one_entry(exercise, work))] if work.summed or work.inputs[1:] else hints


def hints_for_decoding(decoding: Decoding) -> list[Block]:
    weight = write_weight(decoding.log_weight(decoding.best)).text
    last = dict(islice(reversed(list(decoding.best.items())), 1))
    return [
        clue(*decoding.rule),
        clue(f"The weights of a best assignment multiply to {weight}."),
        clue("There is one with ", *assignment(last), "."),
    ]


def _one_entry(exercise: Exercise, work: Calculation) -> Rich:
    """`At x3=0, work out 3·1 + 6·8`"""
    kept, totals = work.result.scope, np.asarray(work.totals[0])
    entry = np.unravel_index(int((totals > -np.inf).argmax()), totals.shape)
    symbols, terms = work.arithmetic.symbols(value=True), []
    for rest in islice(np.ndindex(*(len(work.variables[v]) for v in work.summed)), _MOST_TERMS + 1):
        at = dict(zip((*kept, *work.summed), (*entry, *rest), strict=True))
        factors = (
            mark(o.role, write_weight(float(o.values[tuple(at[v] for v in o.scope)])).text)
            for o in work.inputs
        )
        terms.append(mark("term", *joined(factors, symbols.times)))
    terms[_MOST_TERMS:] = [["term", "…"]] * (len(terms) > _MOST_TERMS)
    spelled = (
        [*symbols.open, *joined(terms, symbols.plus), *symbols.close] if work.summed else terms
    )
    where = f"At {exercise.model.cell_name(kept, entry)}, work" if kept else "Work"
    return [f"{where} out ", mark("symbol", *spelled), "."]
