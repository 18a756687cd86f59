"""Marking a student's paper. Each answer is judged on the student's own earlier numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from bpviz.algebra.logs import Floats, log_of, log_total, ties_with
from bpviz.errors import InputError, listing
from bpviz.explain.markup import Rich, mark
from bpviz.explain.numbers import write_all, write_weight
from bpviz.explain.worked_sum import Operand, WorkedSum
from bpviz.practice.questions import Decoding, Exercise, Question
from bpviz.practice.slips import Slip, slips_in, slips_in_decoding
from bpviz.practice.typed import Typed, agrees, exact_entries, read_answer, right_entries

# A total that is further off than this, as a log, was rescaled rather than rounded.
_ROUNDING = 0.05
# Inputs are shown to four digits unless they end sooner, and a few are multiplied together.
_FROM_ROUNDED_INPUTS = 2e-3


@dataclass(frozen=True, eq=False)
class Verdict:
    """The mark for one answer, and what is said about it."""

    status: Literal["right", "follows", "wrong", "unclear"]
    """An answer that cannot be read, or is rounded too far, is unclear: it is not a mistake."""
    said: Rich
    slips: Sequence[Slip] = ()
    entries: Sequence[bool] = ()
    """Which are right, where that helps."""
    logs: Floats | None = None


@dataclass(eq=False)
class Paper:
    """A student's answers so far."""

    exercise: Exercise
    own: dict[str, Floats] = field(default_factory=dict)
    """The logs of the student's numbers, rescaled, rounded or wrong as they may be."""
    error_in: dict[str, Question] = field(default_factory=dict)
    """For each wrong answer, the question at which the error was made."""

    def work(self, question: Question) -> WorkedSum:
        """A sum on the student's own inputs; for a total, only if they keep its scale."""
        if question.kind == "total" and self.lost_the_scale(question):
            return question.worked
        return self._on_own_numbers(question)

    def lost_the_scale(self, question: Question) -> bool:
        """Whether the student rescaled the inputs of a total, which then comes out wrong."""
        total = float(self._on_own_numbers(question).result.values)
        return not self.cause(question) and abs(total - float(question.truth)) > _ROUNDING

    def cause(self, question: Question) -> Question | None:
        """The error that has reached a question's inputs, if any has."""
        return next(filter(None, map(self.error_in.get, question.sources)), None)

    def judge(self, item: Question | Decoding, cells: Sequence[str]) -> Verdict:
        """Mark what was typed or chosen in an item's cells."""
        if isinstance(item, Decoding):
            return self._judge_assignment(item, cells)
        try:
            typed = read_answer(cells, self.entry_names(item))
        except InputError as error:
            return Verdict("unclear", [str(error)])
        logs = log_of(typed.values).reshape(item.truth.shape)
        return replace(self._judge_numbers(item, typed), logs=logs)

    def entry_names(self, question: Question) -> list[str]:
        """A name for each cell of an answer, such as `x=0`."""
        scope = question.worked.result.scope
        cells = np.ndindex(question.truth.shape)
        return [self.exercise.model.cell_name(scope, cell) for cell in cells]

    def as_answered(self, operand: Operand) -> Operand:
        """A table with the student's numbers in it, if they have given any."""
        return replace(operand, values=self.own.get(operand.key, operand.values))

    def _on_own_numbers(self, question: Question) -> WorkedSum:
        work = question.worked
        if work.left_out:
            work = replace(work, left_out=self.as_answered(work.left_out))
        if self.own.keys().isdisjoint(question.sources):
            return work
        return work.with_inputs([*map(self.as_answered, work.inputs)])

    def _judge_numbers(self, question: Question, typed: Typed) -> Verdict:
        work, cause, any_scale = self.work(question), self.cause(question), question.kind != "total"
        followed = work.result.values
        if not all(n.exact for o in (*work.inputs, work.result) for n in write_all(o.values)):
            typed = typed._replace(leeway=_FROM_ROUNDED_INPUTS)
        for logs in (question.truth,) if cause else (followed, question.truth):
            if not agrees(typed, logs, any_scale):
                continue
            if question.kind == "message" and np.any((typed.values == 0) & (logs > -np.inf)):
                said = "Nearly. Keep a digit of the small entry: a 0 rules its state out for good."
                return Verdict("unclear", [said])
            return Verdict("right", _remark(typed, logs, question.truth))
        if cause and any(agrees(typed, logs, any_scale) for logs in self._follow_through(question)):
            said = "Worked correctly, but from the error in "
            return Verdict("follows", [said, mark("symbol", *cause.symbol), "."])
        if slips := self._slips(question, work, typed):
            return Verdict("wrong", _diagnosis(slips), slips)
        if agrees(typed, followed, any_scale, digits=1):
            said = "Close, but rounded too far. Give two digits, or a fraction."
            return Verdict("unclear", [said])
        entries = right_entries(typed, followed, any_scale).tolist()
        if not typed.values.any():
            said = "All zeros would rule out every state. A product of nothing is 1, not 0."
            return Verdict("wrong", [said])
        if not any(entries):
            said = "That is not it, nor one of the usual slips. Check the arithmetic."
            return Verdict("wrong", [said])
        wrong = [n for n, ok in zip(self.entry_names(question), entries, strict=True) if not ok]
        named = listing([f"({n})" if "," in n else n for n in wrong])
        return Verdict("wrong", [f"Partly right. Check the arithmetic at {named}."], (), entries)

    def _follow_through(self, question: Question) -> list[Floats]:
        """What follows from wrong inputs. A total may come from a belief before it was rescaled."""
        work = self._on_own_numbers(question)
        if question.kind != "total":
            return [work.result.values]
        source = self._on_own_numbers(self.exercise.by_key[question.sources[0]]).result.values
        unscaled = replace(work, inputs=[replace(work.inputs[0], values=source), *work.inputs[1:]])
        return [work.result.values, unscaled.totals]

    def _slips(self, question: Question, work: WorkedSum, typed: Typed) -> list[Slip]:
        any_scale = question.kind != "total"
        made = list(slips_in(question, work))
        if not any_scale and self.lost_the_scale(question):
            why = (
                "That is the total of your rescaled numbers. Here the scale matters: use raw ones."
            )
            made.insert(0, (Slip("scale", [why]), self._on_own_numbers(question).result.values))
        found = [(slip, logs) for slip, logs in made if agrees(typed, logs, any_scale)]
        # A slip that gives these very numbers is likelier than one that gives their proportions.
        exact = [slip for slip, logs in found if exact_entries(typed, logs).all()]
        return exact or [slip for slip, _ in found]

    def _judge_assignment(self, decoding: Decoding, cells: Sequence[str]) -> Verdict:
        chosen = dict(zip(decoding.states, cells, strict=False))
        if open_ones := [v for v, states in decoding.states.items() if chosen.get(v) not in states]:
            return Verdict("unclear", [f"Choose a state for {listing(open_ones)}."])
        weight, best = decoding.log_weight(chosen), decoding.log_weight(decoding.best)
        written = write_weight(weight).text
        if ties_with(np.array(weight), best):
            tied = any(pick.ties > 1 for pick in self.exercise.trace.picks)
            return Verdict("right", [f"It weighs {written}.", " Others tie with it." * tied])
        if cause := self._misled_into(decoding, chosen):
            said = "It goes with your beliefs, but they carry the error in "
            return Verdict("follows", [said, mark("symbol", *cause.symbol), "."])
        slips = list(slips_in_decoding(self.exercise, decoding, chosen))
        weighs = f"That assignment weighs {written}, and another weighs more."
        return Verdict("wrong", [*_diagnosis(slips), " " * bool(slips), weighs], slips)

    def _misled_into(self, decoding: Decoding, chosen: dict[str, str]) -> Question | None:
        """The error, if there is one, whose beliefs these states are the best of."""
        causes = [self.error_in[key] for key in decoding.sources if key in self.error_in]
        for key, choice in zip(decoding.sources if causes else (), chosen.items(), strict=False):
            logs = self.own[key]
            if not ties_with(logs, float(logs.max()))[self.exercise.model.state_number(*choice)]:
                return None
        return next(iter(causes), None)


def _diagnosis(slips: Sequence[Slip]) -> Rich:
    """Where different slips give the same numbers, there is no telling which was made."""
    other = next((slip for slip in slips if slip.name != slips[0].name), None)
    also = [" Or: ", *other.said] if other else []
    return [*slips[0].said, *also] if slips else []


def _remark(typed: Typed, *expected: Floats) -> Rich:
    if any(exact_entries(typed, logs).all() for logs in expected):
        return []
    if any(right_entries(typed, logs, any_scale=False).all() for logs in expected):
        return ["Your rounding is fine."]
    if math.isclose(log_total(log_of(typed.values)), 0, abs_tol=_ROUNDING / 2):
        return ["You normalised it, which changes no marginal."]
    return ["You rescaled it, which changes no marginal."]
