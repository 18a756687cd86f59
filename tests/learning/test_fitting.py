import json
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import bpviz
from bpviz import Factor, FactorGraph, InputError
from bpviz.learning.mrf.fitting import objective_of
from bpviz.learning.mrf.problem import Problem
from tests import oracle
from tests.test_cli import run

FEATURES = "agree = *(same)\nodd = 2 * AB(0, 1) + CD(_, 1) - 0.5 * BC(different)"
POSITIVE = FEATURES.replace(" - ", " + ")


def ring(scopes=("AB", "BC", "CD", "DA"), seed=0):
    rng = np.random.default_rng(seed)
    factors = [Factor(scope, scope, rng.integers(1, 5, [2] * len(scope))) for scope in scopes]
    return FactorGraph(dict.fromkeys("ABCD", "01"), factors)


def samples(model, count=400):
    return bpviz.infer(model).sample(count, seed=0)


def by_listing(model, data):
    """The log-likelihood, from the exact weight of every assignment."""
    joint = oracle.joint(model)
    z = sum(joint.values())
    return sum(math.log(oracle.weight_of(model, joint, row) / z) for row in data.to_dict("records"))


def assert_gradient(objective, theta):
    steps = 1e-5 * np.eye(len(theta))
    slopes = [
        (objective(theta + step)[0] - objective(theta - step)[0]) / 2e-5 for step in steps[:40]
    ]
    np.testing.assert_allclose(objective(theta)[1][:40], slopes, atol=1e-5)


@pytest.mark.parametrize("potentials", ["table", "log-linear", "neural"])
@pytest.mark.parametrize("method", ["lbfgs", "pseudo"])
@pytest.mark.parametrize("sigma", [None, 0.7])
def test_gradients_match_finite_differences(potentials, method, sigma):
    rng = np.random.default_rng(1)
    problem = Problem(ring(), rng.integers(2, size=(30, 4)), potentials, FEATURES, sigma, ["DA"])
    objective = objective_of(problem, method)
    theta = rng.normal(size=len(objective.parameters.start()))
    assert_gradient(objective, theta)
    assert_gradient(
        lambda t: (lambda value, slope: (value, slope[::-1]))(*objective(t[::-1])), theta[::-1]
    )


@settings(max_examples=40)
@given(oracle.graphs(), st.integers(0, 2**32))
def test_both_objectives_agree_with_enumeration_on_any_graph(model, seed):
    rng = np.random.default_rng(seed)
    sizes = [len(states) for states in model.variables.values()]
    rows = rng.integers(sizes, size=(7, len(sizes)))
    problem = Problem(model, rows)
    theta = rng.normal(size=len(problem.base))
    joint = oracle.joint(problem.model_at(theta))
    listed = sum(math.log(joint[tuple(row)] / sum(joint.values())) for row in rows)
    assert problem.likelihood(theta)[0] == pytest.approx(listed, abs=1e-10)
    conditionals = (
        joint[tuple(row)] / sum(joint[*row[:i], s, *row[i + 1 :]] for s in range(size))
        for row in rows
        for i, size in enumerate(sizes)
    )
    assert objective_of(problem, "pseudo")(theta)[0] == pytest.approx(
        sum(map(math.log, conditionals)), abs=1e-10
    )


@pytest.mark.parametrize("scopes", [("AB", "BC", "CD", "DA"), ("BA", "B", "CBD")])
def test_the_exact_methods_reach_one_likelihood_and_match_the_moments(scopes):
    model = ring(scopes)
    data = samples(model)
    methods = [
        "ipf",
        "gis",
        "gradient",
        "cg",
        "lbfgs",
        *(["inspection"] if len(scopes) == 3 else []),
    ]
    fits = [bpviz.fit(model, data, method) for method in methods]
    for found in fits:
        assert found.converged, found.method
        assert found.log_likelihood == pytest.approx(by_listing(fits[0].model, data), abs=1e-6)
        for factor in model.factors:
            counts = Counter(data[list(factor.scope)].itertuples(index=False))
            shares = [
                counts[tuple(map(str, cell))] / len(data) for cell in np.ndindex(factor.table.shape)
            ]
            fitted = bpviz.infer(found.model).factor_marginals[factor.name]
            np.testing.assert_allclose(fitted.ravel(), shares, atol=2e-6)
    best = fits[0].log_likelihood
    assert bpviz.fit(model, data, potentials="neural").log_likelihood == pytest.approx(
        best, abs=1e-4
    )
    for method in ("sgd", "pseudo"):
        assert best - 1 < bpviz.fit(model, data, method).log_likelihood <= best + 1e-6


@pytest.mark.parametrize("method", ["gis", "gradient", "cg", "lbfgs", "pseudo", "sgd"])
def test_shared_weights_are_recovered_from_samples(method):
    truth = Problem(ring(), np.zeros((1, 4), int), "log-linear", POSITIVE).model_at(
        np.array([0.8, -0.5])
    )
    found = bpviz.fit(ring(), samples(truth, 40_000), method, features=POSITIVE)
    np.testing.assert_allclose(
        found.moves[-1].theta, [0.8, -0.5], atol=0.06 if method == "sgd" else 0.02
    )


@pytest.mark.parametrize(
    "method", ["inspection", "ipf", "gis", "gradient", "cg", "lbfgs", "sgd", "pseudo"]
)
def test_empty_cells_give_no_nan(method):
    data = pd.DataFrame(
        [list("0000"), list("0000"), list("0011"), list("0110")], columns=list("ABCD")
    )
    found = bpviz.fit(ring(("AB", "BC", "CD")), data, method, iterations=300)
    assert np.isfinite(found.log_likelihoods).all()
    assert found.log_likelihood == pytest.approx(by_listing(found.model, data), abs=1e-8)
    if method not in ("sgd", "pseudo"):
        assert found.log_likelihood == pytest.approx(
            bpviz.fit(found.model, data, "inspection").log_likelihood, abs=0.02
        )


@settings(max_examples=40)
@given(oracle.forests(zeros=False))
def test_inspection_finds_the_maximum_on_any_forest(model):
    assume(model.factors)
    found = bpviz.fit(model, samples(model, 50), "inspection")
    assert (found.converged, len(found.moves) <= len(model.factors) + 1) == (True, True)


def test_a_prior_pulls_the_weights_in_until_it_balances_the_counts():
    found = bpviz.fit(ring(), samples(ring()), sigma=0.1)
    gap = found.problem.likelihood.observed - found.measured(-1)[1]
    np.testing.assert_allclose(gap, found.moves[-1].theta / 0.1**2, atol=1e-4)
    assert abs(gap).max() > 1


def test_the_published_example_of_ipf():
    """ProportionalFitting.jl's documentation."""
    model = bpviz.load("ipf-4x4")
    data = pd.DataFrame(
        [line.split(",") for line in model.about["data"].split()[1:]], columns=list(model.variables)
    )
    fitted = 1000 * bpviz.infer(bpviz.fit(model, data, "ipf").model).factor_marginals["seed"]
    published = [
        [64.5585, 46.2325, 35.3843, 3.82473],
        [49.9679, 68.1594, 156.499, 25.3742],
        [56.7219, 144.428, 145.082, 53.7673],
        [28.7516, 41.18, 63.0347, 17.0337],
    ]
    np.testing.assert_allclose(fitted, published, rtol=4e-6)


@pytest.mark.parametrize(
    ("scopes", "arguments", "cause"),
    [
        (
            None,
            {"method": "inspection"},
            "not decomposable: the cycle . – . – . – . – . has no chord",
        ),
        (
            ("AB", "BC", "CA"),
            {"method": "inspection"},
            "A, B and C are all neighbours, but no one factor",
        ),
        (None, {"method": "ipf", "sigma": 1}, "no place for a prior"),
        (None, {"method": "gis", "potentials": "neural"}, "cannot fit neural"),
        (None, {"method": "gis", "features": FEATURES}, "never negative"),
        (
            None,
            {"features": "\nf = AB(0, 2)"},
            r"line 2: \(0, 2\) fits no entry of AB. It takes 2 states",
        ),
        (None, {"features": "f = XY(0)"}, 'no factor named "XY"'),
        (None, {"features": "f = AB(0,0) BC(0,0)"}, "is not a term"),
        (None, {"sigma": 0}, "σ must be"),
    ],
)
def test_what_cannot_be_done_says_why(scopes, arguments, cause):
    model = ring(scopes) if scopes else ring()
    with pytest.raises(InputError, match=cause):
        bpviz.fit(model, samples(model, 5), **arguments)


def test_the_command(tmp_path):
    data, fitted = tmp_path / "rain.csv", tmp_path / "fitted.json"
    data.write_text("Diary\n\nwet;RAIN\nYes; yes\nno;no\n;\nyes;no\nno;no\n")
    answer = json.loads(
        run("fit", "rain", data, "--method", "inspection", "-o", fitted, "--json").stdout
    )
    assert answer["log_likelihood"] == pytest.approx(2 * math.log(1 / 4) + 2 * math.log(2 / 4))
    assert bpviz.load(fitted).evidence == bpviz.load("rain").evidence
    result = bpviz.infer(bpviz.load(fitted), evidence={"Wet": None})
    assert result.factor_marginals["link"].round(9).tolist() == [
        [0.25, 0],
        [0.25, 0.5],
    ]
    assert "log-likelihood = -4.1588" in run("fit", "rain", data).stdout
    data.write_text("Rain,Wet\nyes,damp\n")
    refused = run("fit", "rain", data)
    assert refused.exit_code == 2
    assert all(word in refused.stderr for word in ("2", "Wet", "damp"))
