import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bpviz
from bpviz import InputError, Semiring
from bpviz.inference.sweep import flips, powered_beliefs
from tests import oracle

GRID = np.linspace(1, 0, 101)


def log(weight):
    return math.log(weight) if weight else -math.inf


BY_LISTING = {
    "sum-product": sum,
    "max-product": max,
    "log-sum": lambda weights: log(sum(weights)),
    "log-max": lambda weights: log(max(weights)),
    "min-sum": lambda weights: -log(max(weights)),
    "boolean": any,
    "counting": lambda weights: sum(map(bool, weights)),
}


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("name", bpviz.SEMIRINGS)
@given(
    model=oracle.forests() | oracle.graphs(),
    schedule=st.sampled_from(["two-pass", "parallel"]),
    data=st.data(),
)
def test_every_semiring_agrees_with_enumeration(name, model, schedule, data):
    joint, root = oracle.joint(model), data.draw(st.sampled_from(model.nodes)).id
    found = bpviz.propagate(model, name, root=root, schedule=schedule)
    close = {"rtol": 1e-12, "atol": 0 if "product" in name else 1e-12}
    np.testing.assert_allclose(float(found.total), float(BY_LISTING[name](joint.values())), **close)
    for variable, belief in found.beliefs.items():
        expected = oracle.marginal(model, joint, [variable], BY_LISTING[name])
        np.testing.assert_allclose(belief.astype(float), expected, **close)


@pytest.mark.usefixtures("every_path")
@given(oracle.forests())
def test_semirings_of_a_users_own(model):
    joint = oracle.joint(model)
    exact = Semiring.of("exact", operator.add, operator.mul, Fraction(0), Fraction(1), Fraction)
    assert bpviz.propagate(model, exact).total == sum(joint.values())
    # Elements that are themselves sequences must not be taken for arrays.
    top_two = Semiring.of(
        "top two",
        plus=lambda a, b: tuple(sorted(a + b)[-2:]),
        times=lambda a, b: tuple(sorted(x * y for x in a for y in b)[-2:]),
        zero=(),
        one=(1,),
        lift=lambda weight: (Fraction(weight),) if weight else (),
    )
    assert bpviz.propagate(model, top_two).total == tuple(sorted(filter(None, joint.values()))[-2:])


@pytest.mark.usefixtures("every_path")
@given(oracle.forests() | oracle.graphs())
def test_only_tables_and_soft_evidence_are_lifted(model):
    """Under (max, min), lifting the 1 of an unobserved variable would cap every answer at 1."""
    widths = [0]
    for states in itertools.product(*(range(len(s)) for s in model.variables.values())):
        at = dict(zip(model.variables, states, strict=True))
        entries = [f.table[tuple(at[name] for name in f.scope)] for f in model.factors]
        for name, seen in model.evidence.items():
            allowed = math.inf if model.variables[name][at[name]] == seen else 0
            entries.append(allowed if isinstance(seen, str) else seen[at[name]])
        widths.append(min(entries, default=math.inf))
    widest = Semiring.of("bottleneck", max, min, 0, math.inf, float)
    assert bpviz.propagate(model, widest).total == max(widths)


def test_counts_are_exact_however_large():
    no_two_in_a_row = oracle.chain(300, [[1, 1], [1, 0]], [0.5, 2])
    before, fibonacci = 1, 2
    for _ in range(299):
        before, fibonacci = fibonacci, before + fibonacci
    assert bpviz.propagate(no_two_in_a_row, "counting").total == fibonacci


def test_plain_floats_refuse_to_underflow_silently():
    long = oracle.chain(400, np.ones((2, 2)), [0.001, 0.004])
    with pytest.raises(InputError, match="Use a log form"):
        bpviz.propagate(long, "sum-product")
    assert bpviz.propagate(long, "log-sum").total == pytest.approx(400 * math.log(0.005))


@pytest.mark.usefixtures("every_path")
@given(oracle.forests() | oracle.graphs(), st.integers(1, 30))
def test_the_best_few_agree_with_enumeration(model, count):
    joint = oracle.joint(model)
    assume(any(joint.values()))
    result = bpviz.infer(model, "max")
    found = result.best(count)
    expected = [
        log(weight) for weight in sorted(filter(None, joint.values()), reverse=True)[:count]
    ]
    assert [score for _, score in found] == pytest.approx(expected, abs=1e-11)
    assert [log(oracle.weight_of(model, joint, at)) for at, _ in found] == pytest.approx(
        expected, abs=1e-11
    )
    assert len({tuple(at.values()) for at, _ in found}) == len(found)
    assert found[0].assignment == result.map


@given(oracle.forests() | oracle.graphs(), st.sampled_from([1, 0.5]))
def test_samples_follow_the_joint_distribution(model, temperature):
    joint = oracle.joint(model)
    assume(any(joint.values()))
    annealed, count = oracle.annealed(joint, temperature), 4000
    table = bpviz.infer(model, temperature=temperature).sample(count, seed=1)
    codes = np.array([table[name].cat.codes for name in model.variables]).T
    for states, weight in annealed.items():
        p, seen = weight / sum(annealed.values()), (codes == states).all(axis=1).sum()
        assert abs(seen - count * p) <= 5 * math.sqrt(count * p * max(1 - p, 0)) + (3 if p else 0)


@given(oracle.forests() | oracle.graphs())
def test_a_sweep_agrees_with_enumeration_at_every_temperature(model):
    joint = oracle.joint(model)
    assume(any(joint.values()))
    swept, best = powered_beliefs(model, np.array([1, 0.6, 0])), float(max(joint.values()))
    for name, rows in zip(model.variables, swept, strict=True):
        expected = [
            oracle.marginal(model, joint, [name]),
            best * oracle.marginal(model, oracle.annealed(joint, 0.6), [name]) ** 0.6,
            oracle.marginal(model, joint, [name], max),
        ]
        np.testing.assert_allclose(np.exp(rows), expected, 1e-10)


def test_day_3_changes_sides_near_0_367_and_ties_are_not_flips():
    model = bpviz.load("umbrella-map-differs")
    (flip,) = flips(model, GRID, powered_beliefs(model, GRID))
    assert (list(model.variables)[flip.variable], flip.hot, flip.cold) == ("R3", 0, 1)
    assert flip.temperature == pytest.approx(0.367, abs=5e-4)
    rain, dry = oracle.marginal(
        model, oracle.annealed(oracle.joint(model), flip.temperature), ["R3"]
    )
    assert rain == pytest.approx(dry, rel=1e-7)
    tied = bpviz.load("tied-map")
    assert flips(tied, GRID, powered_beliefs(tied, GRID)) == []
