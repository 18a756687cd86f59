"""The usual slips. Each is recognised by making it, and comparing the numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Floats, ties_with
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Rich, mark, name, names, phrase
from bpviz.explain.trellis_sums import OWN
from bpviz.explain.worked_sum import Operand, WorkedSum
from bpviz.inference.engine import infer
from bpviz.practice.questions import Decoding, Exercise, Question

TITLES = {
    "echo": "Included the recipient’s message",
    "no-message": "Left out a message",
    "no-potential": "Left out the potential",
    "no-evidence": "Left out the evidence",
    "wrong-variable": "Summed over the wrong variable",
    "sum-for-max": "Sum for max",
    "max-for-sum": "Max for sum",
    "no-psi": "α·β without ψ",
    "own-psi": "Included the column’s own ψ",
    "psi-twice": "Counted ψ twice",
    "added": "Added instead of multiplying",
    "reversed": "Entries in the wrong order",
    "scale": "Lost the scale",
    "broken-tie": "Broke the ties one by one",
    "likeliest": "Took each variable’s likeliest state",
    "greedy": "Took each column’s best cell",
}


class Slip(NamedTuple):
    """A kind of mistake, by its key in `TITLES`, and how it was made here."""

    name: str
    why: Rich

    @property
    def said(self) -> Rich:
        """Its title and its explanation."""
        return [mark("strong", f"{TITLES[self.name]}. "), *self.why]


def slips_in(question: Question, work: WorkedSum) -> Iterator[tuple[Slip, Floats]]:
    """Each slip that can be made in `work`, with the logs that it gives. Likelier ones first."""
    inputs = list(work.inputs)
    if work.left_out:
        why = ["You multiplied in ", _named(work.left_out), ". A node never tells a neighbour "]
        slip = Slip("echo", [*why, "what it heard from that neighbour: it would count twice."])
        yield slip, _redone(work, [*inputs, work.left_out])
    if distractor := question.distractor:
        slip = Slip(
            distractor.slip,
            ["You multiplied in ", _named(distractor.operand), ". ", *distractor.why],
        )
        yield slip, _redone(work, [*inputs, distractor.operand])
    if work.summed:
        yield _other_semiring(work)
    for operand in inputs:
        yield _omission(question, operand), _redone(work, [o for o in inputs if o is not operand])
    if len(messages := [operand for operand in inputs if operand.key]) > 1:
        why = ["Your numbers have none of the messages in them, such as ", _named(messages[0]), "."]
        yield Slip("no-message", why), _redone(work, [o for o in inputs if not o.key])
    if work.result.scope:
        yield from _wrong_variables(work)
    if len(inputs) > 1 and all(operand.scope == work.result.scope for operand in inputs):
        added = reduce(np.logaddexp, (operand.values for operand in inputs))
        yield Slip("added", ["What a node has heard is multiplied, state by state."]), added
    if len(work.result.scope) == 1:
        why = ["The numbers are right, but backwards: check them against the states’ names."]
        yield Slip("reversed", why), work.totals[::-1]


def slips_in_decoding(
    exercise: Exercise, decoding: Decoding, chosen: Mapping[str, str]
) -> Iterator[Slip]:
    """The ways of decoding that would lead to `chosen`, which is not a best assignment."""
    model = exercise.model

    def picks(vectors: Sequence[Floats]) -> bool:
        return all(
            ties_with(logs, float(logs.max()))[model.state_number(*choice)]
            for logs, choice in zip(vectors, chosen.items(), strict=True)
        )

    clusters = [model.number[model.node(f"variable:{variable}")] for variable in chosen]
    if picks([exercise.trace.run.belief(cluster) for cluster in clusters]):
        why = "Each of your states is in some best assignment, but not all in the same one."
        yield Slip("broken-tie", [why, " Fix one, and choose its neighbours to go with it."])
    columns = exercise.columns
    if columns and (picks(columns.log_alpha) or picks(columns.trellis.log_forward)):
        why = "The best way into a column need not lie on the best path."
        yield Slip("greedy", [why, " Start at the end, and follow the backpointers."])
    summed = infer(model).trace.run
    if picks([summed.belief(cluster) for cluster in clusters]):
        yield Slip("likeliest", ["States that are likeliest one by one need not be so together."])


def _omission(question: Question, operand: Operand) -> Slip:
    if question.kind == "belief" and operand.role == OWN and not operand.key:
        why = ["Neither α nor β has the state’s own weight, so multiply by ", _named(operand), "."]
        return Slip("no-psi", why)
    without = ["That is what you get without ", _named(operand), "."]
    if operand.key or not operand.scope:
        return Slip("no-message", without)
    return Slip("no-evidence" if operand.name[0] == "e" else "no-potential", without)


def _other_semiring(work: WorkedSum) -> tuple[Slip, Floats]:
    other = replace(work, arithmetic=Arithmetic(float(work.arithmetic.selects))).totals
    over = names(work.summed)
    if work.arithmetic.selects:
        why = ["You added up over ", *over, ". Max-product keeps only the largest term."]
        return Slip("sum-for-max", why), other
    return Slip("max-for-sum", ["You kept the largest term over ", *over, ". Add them all."]), other


def _wrong_variables(work: WorkedSum) -> Iterator[tuple[Slip, Floats]]:
    kept = work.result.scope[0]
    eliminates = work.arithmetic.words.eliminates
    keep = phrase(" Keep {}: the rule {} {}.", [name(kept)], eliminates, names(work.summed))
    for other in work.summed:
        if len(work.variables[other]) != len(work.variables[kept]):
            continue
        why = ["Your entries are one for each state of ", name(other), ".", *keep]
        over_other = replace(work, result=replace(work.result, scope=(other,)))
        yield Slip("wrong-variable", why), over_other.totals
        axes = work.scope.index(kept), work.scope.index(other)
        turned = [
            replace(o, values=o.values.swapaxes(*axes)) if o.scope == work.scope else o
            for o in work.inputs
        ]
        why = ["You read the table with ", name(kept), " and ", name(other), " swapped.", *keep]
        yield Slip("wrong-variable", why), _redone(work, turned)


def _redone(work: WorkedSum, inputs: Sequence[Operand]) -> Floats:
    return replace(work, inputs=inputs).totals


def _named(operand: Operand) -> Rich:
    return mark("symbol", *operand.symbol)
