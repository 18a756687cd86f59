"""Each slip is planted in random trees and chains, and must be recognised and named."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpviz
from bpviz.practice.exercises import exercise_on
from bpviz.practice.generate import generated
from bpviz.practice.homework import mark_paper
from bpviz.practice.marking import Paper
from bpviz.practice.slips import TITLES
from tests.practice.student import Student, alike, trees, typed

modes = st.sampled_from(["sum", "max"])


def messages_of(exercise):
    return [question for question in exercise.questions if question.kind == "message"]


def names(verdict):
    return [slip.name for slip in verdict.slips]


@given(trees(), modes, st.sampled_from([1, 3, 0.5]), st.data())
def test_a_planted_slip_is_named_at_any_scale(model, mode, scale, data):
    exercise, student = exercise_on(model, mode), Student(model, mode)
    for question in data.draw(st.permutations(messages_of(exercise)))[:3]:
        slips = list(student.slips(*student.ends(question)))
        for name, message in slips:
            if alike(message, student.answer(question)):
                continue
            verdict = Paper(exercise).judge(question, typed(scale * message))
            assert verdict.status == "wrong"
            # Numbers that are exactly another slip's are put down to that one.
            rivals = {n for n, other in slips if np.allclose(other, scale * message)}
            assert name in names(verdict) or (scale != 1 and verdict.slips)
            assert rivals <= set(names(verdict))
            assert TITLES[names(verdict)[0]] in str(verdict.said)


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_in_generated_trees_the_planted_slip_is_usually_the_first_named(level):
    first = Counter()
    for seed in range(6):
        for mode in ("sum", "max"):
            model = generated(seed, level)
            exercise, student = exercise_on(model, mode), Student(model, mode)
            for question in messages_of(exercise):
                for name, message in student.slips(*student.ends(question)):
                    if not alike(message, student.answer(question)):
                        found = names(Paper(exercise).judge(question, typed(message)))
                        assert name in found
                        first[name, found[0] == name] += 1
    for name in ("echo", "no-message", "no-potential", "wrong-variable", "sum-for-max"):
        assert first[name, True] > 3 * first[name, False]


@given(st.integers(0, 10_000), st.sampled_from(["easy", "medium", "hard"]))
def test_slips_on_a_trellis(seed, level):
    model = generated(seed, level, chain=True)
    start, moves = model.factor("start").table, model.factor("t12").table
    psi = [model.factor(f"w{t + 1}").table for t in range(len(model.variables))]
    alpha, beta = (start * psi[0]) @ moves, np.ones(len(start))
    for later in psi[:1:-1]:
        beta = moves @ (later * beta)
    belief, best = alpha * psi[1] * beta, ((start * psi[0])[:, None] * moves).max(0)
    planted = [
        ("sum", False, "belief:1", belief, "no-psi", alpha * beta),
        ("sum", True, "belief:1", belief, "psi-twice", belief * psi[1]),
        ("sum", False, "alpha:1", alpha, "own-psi", alpha * psi[1]),
        ("sum", True, "alpha:1", alpha * psi[1], "no-potential", alpha),
        ("sum", False, "alpha:1", alpha, "wrong-variable", moves @ (start * psi[0])),
        ("sum", False, "beta:1", beta, "own-psi", beta * psi[1]),
        ("max", False, "alpha:1", best, "sum-for-max", alpha),
    ]
    mode, folded, key, right, name, slipped = planted[seed % len(planted)]
    exercise = exercise_on(model, mode, on_trellis=True, folded=folded)
    paper, question = Paper(exercise), exercise.by_key[key]
    assert paper.judge(question, typed(right)).status == "right"
    assert alike(slipped, right) or name in names(paper.judge(question, typed(slipped)))


@given(trees(), modes, st.data())
def test_homework_tells_new_errors_from_those_that_follow(model, mode, data):
    exercise, student = exercise_on(model, mode), Student(model, mode)
    truth = {q.key: student.answer(q) for q in exercise.questions}
    asked = messages_of(exercise)
    chosen = data.draw(st.sets(st.sampled_from(range(len(asked))), min_size=1, max_size=2))
    planted = set()
    for question in (asked[place] for place in sorted(chosen)):
        right = student.answer(question)
        wrong = student.written[student.ends(question)] = (
            right + 7 * right.max() * (right == right.max()).cumsum()[::-1]
        )
        if alike(wrong, right) or alike(wrong, truth[question.key]):
            del student.written[student.ends(question)]
        else:
            planted.add(question.key)
    answers = {q.key: student.answer(q) for q in exercise.questions if q.kind != "total"}
    verdicts = mark_paper(Paper(exercise), {key: typed(a) for key, a in answers.items()})
    for key, answer in answers.items():
        if key in planted:
            assert verdicts[key].status == "wrong"
        elif alike(answer, truth[key], 1e-12):
            assert verdicts[key].status == "right"
        elif alike(answer, truth[key], 0.05):
            assert verdicts[key].status in ("right", "follows")
        else:
            assert verdicts[key].status == "follows"


def test_an_error_is_followed_through_rows_that_were_left_out():
    model = bpviz.load("edinburgh-tree")
    exercise, student = exercise_on(model), Student(model, "sum")
    (slipped,) = (q for q in messages_of(exercise) if student.ends(q) == ("E", "x3"))
    student.written["E", "x3"] = np.array([48.0, 24.0])
    rows = [slipped, exercise.by_key["belief:0"], exercise.by_key["total"]]
    verdicts = mark_paper(Paper(exercise), {q.key: typed(student.answer(q)) for q in rows})
    assert [verdicts[q.key].status for q in rows] == ["wrong", "follows", "follows"]
    assert names(verdicts[slipped.key]) == ["max-for-sum"]


@pytest.mark.parametrize(
    ("example", "slip"), [("tied-map", "broken-tie"), ("likeliest-is-not-map", "likeliest")]
)
def test_decoding_variable_by_variable_is_named(example, slip):
    model = bpviz.load(example)
    exercise, marginals = exercise_on(model, "max"), bpviz.infer(model).marginals
    states = [model.variables[v][marginals[v].argmax()] for v in exercise.decoding.states]
    assert slip in names(Paper(exercise).judge(exercise.decoding, states))
