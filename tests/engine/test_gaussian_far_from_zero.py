"""Gaussian models far from 0 and with little noise, against exact rational arithmetic."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

import bpviz
from bpviz.formats.models.model_file import from_document, read_model
from bpviz.formats.models.model_writing import to_document, write_model
from bpviz.model import edits
from bpviz.model.gaussian import edits as gaussian_edits
from bpviz.model.gaussian.joint import with_moments

METHODS = ["tree", "elimination", "junction", "loopy"]


def document(*factors, evidence=None):
    names = dict.fromkeys((name for factor in factors for name in factor["scope"]), "real")
    return {"variables": names, "factors": list(factors), "evidence": evidence or {}}


def prior(name, mean, variance):
    return {"scope": [name], "mean": [mean], "covariance": [[variance]]}


def conditional(scope, weights, offset, variance):
    return {"scope": list(scope), "weights": weights, "offset": offset, "variance": variance}


FAR_FROM_ZERO = document(prior("x", 5e6, 100), conditional("xy", [3.28], 0, 0.01))
FAR_OFFSET = document(prior("x", 0, 1), conditional("xy", [0.3], 1e7, 3e-9))


def rational(values):
    return np.frompyfunc(Fraction, 1, 1)(np.array(values, float))


def inverted(matrix):
    """The inverse and the log of the determinant."""
    size, determinant = len(matrix), Fraction(1)
    rows = np.hstack([matrix, rational(np.eye(size))])
    for n in range(size):
        determinant *= rows[n, n]
        pivot_row = rows[n] / rows[n, n]
        rows = rows - np.outer(rows[:, n], pivot_row)
        rows[n] = pivot_row
    return rows[:, size:], math.log(determinant.numerator) - math.log(determinant.denominator)


def exact(given):
    """Means, covariances, log Z and the log of the peak of a model file, by fractions."""
    names, seen = list(given["variables"]), given.get("evidence", {})
    free = [n for n, name in enumerate(names) if name not in seen]
    point = rational([seen.get(name, 0) for name in names])
    precision, pull = rational(np.zeros((len(names),) * 2)), rational(np.zeros(len(names)))
    height, logs = Fraction(0), 0.0
    for factor in given["factors"]:
        at = [names.index(name) for name in factor["scope"]]
        slope, centre = rational(factor.get("information", np.zeros(len(at)))), np.zeros(len(at))
        if "variance" in factor:
            row = rational([*(-w for w in factor["weights"]), 1])
            own, centre[-1] = np.outer(row, row) / Fraction(factor["variance"]), factor["offset"]
            logs -= math.log(math.tau * factor["variance"]) / 2
        elif "covariance" in factor:
            (own, log_det), centre = inverted(rational(factor["covariance"])), factor["mean"]
            logs -= (log_det + len(at) * math.log(math.tau)) / 2
        else:
            own, centre = rational(factor["precision"]), factor.get("origin", centre)
        away = point[at] - rational(centre)
        precision[np.ix_(at, at)] += own
        pull[at] += slope - own @ away
        height += Fraction(factor.get("log_constant", 0)) + slope @ away - away @ own @ away / 2
    covariance, log_det = inverted(precision[np.ix_(free, free)])
    mean = covariance @ pull[free]
    peak = float(height + pull[free] @ mean / 2) + logs
    log_z = peak + (len(free) * math.log(math.tau) - log_det) / 2
    return mean.astype(float), covariance.astype(float), log_z, peak


def tracking(seed, cycle=False):
    """A Kalman chain of time stamps or air pressures, with readings drawn from the model."""
    random = np.random.default_rng(seed)
    level = state = random.choice([-1, 1]) * 10 ** random.uniform(3, 9)
    noise = 10 ** random.uniform(-10, 0)
    pair = 10 ** random.uniform(-2, 6) * np.array([[2, 1], [1, 3]])
    factors = [{"scope": ["bias", "x0"], "mean": [7.1, level], "covariance": pair.tolist()}]
    readings = {}
    for n in range(1, 5):
        weight, drift = random.choice([1, 0.3, -1.7]), level * random.choice([0, 0.37])
        factors.append(conditional([f"x{n - 1}", f"x{n}"], [weight], drift, 3 * noise))
        factors.append(conditional([f"x{n}", f"y{n}"], [1], 0.1, noise))
        state = weight * state + drift + random.normal() * noise**0.5
        readings[f"y{n}"] = state + 0.1 + random.normal() * noise**0.5
    if cycle:
        factors.append(conditional(["x1", "x4", "y5"], [0.2, 0.1], level, 9 * noise))
        readings["y5"] = 0.2 * (readings["y1"] - 0.1) + 0.1 * state + level
    return document(*factors, evidence=readings if seed % 3 else {})


def assert_right(model, given, method="auto", variances=True):
    result, (mean, covariance, log_z, peak) = bpviz.infer(model, "max", method=method), exact(given)
    means, found = np.array([result.marginals[name] for name in model.free]).T
    slack = 1e-8 if method == "loopy" else 1e-13
    assert (abs(means - mean) <= 3e-16 * abs(mean) + slack * covariance.diagonal() ** 0.5).all()
    assert result.map_log_score == pytest.approx(peak, rel=1e-13, abs=1e-11)
    if variances:
        assert found == pytest.approx(covariance.diagonal(), rel=slack, abs=0)
        assert result.log_z == pytest.approx(log_z, rel=1e-13, abs=1e-11)


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("method", METHODS)
def test_two_densities_integrate_to_one(method):
    for given, x in ((FAR_FROM_ZERO, (5e6, 100)), (FAR_OFFSET, (0, 1))):
        result = bpviz.infer(from_document(given), method=method)
        assert result.marginals["x"] == x
        assert result.log_z == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize("method", METHODS)
def test_far_chains_match_fractions_before_and_after_saving(method):
    for seed in range(24):
        cycle = seed % 2 and method != "tree"
        given = tracking(seed, cycle)
        model = from_document(given)
        model = read_model(write_model(model)) if seed % 4 > 1 else model
        assert_right(model, given, method, variances=not (cycle and method == "loopy"))


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
def test_damped_loopy_finds_far_means_to_a_fraction_of_a_deviation(schedule):
    given = tracking(1, cycle=True)
    model, (mean, covariance, _, _) = from_document(given), exact(given)
    result = bpviz.infer(model, method="loopy", schedule=schedule, damping=0.3)
    found = np.array([result.marginals[name].mean for name in model.free])
    assert result.converged
    assert (abs(found - mean) <= 3e-16 * abs(mean) + 1e-7 * covariance.diagonal() ** 0.5).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "given",
    [
        document(prior("x", 0, 1e8), conditional("xy", [0.7], 0, 1e-12)),
        document(prior("x", 1e60, 3), conditional("xy", [1.1], -1e59, 1e-9)),
        document({"scope": ["x", "y"], "precision": [[2, 1], [1, 3]], "information": [1e9, 7]}),
    ],
)
def test_little_noise_and_extreme_sizes(given, method):
    assert_right(from_document(given), given, method)


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [0, 1e9])
def test_a_factor_on_many_variables(method, level):
    parents, weights = "abcdefghij", np.linspace(-1, 2, 10).tolist()
    priors = [prior(name, level + n, 1 + n / 7) for n, name in enumerate(parents)]
    wide = conditional([*parents, "sum"], weights, 0.3, 0.5)
    given = document(*priors, wide, conditional(["sum", "y"], [1], 0, 2), evidence={"c": level})
    given["evidence"]["y"] = 5 * level + 30
    assert_right(from_document(given), given, method)


def test_a_file_keeps_each_factor_as_it_was_given():
    given = tracking(4)
    saved = json.loads(write_model(from_document(given)))
    assert [{k: f[k] for k in f if k != "name"} for f in saved["factors"]] == given["factors"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: edits.rename(model, "x", "z"),
        lambda model: gaussian_edits.make_child(model, "f2", "x"),
        lambda model: gaussian_edits.connect(model, "f1", "y"),
        lambda model: gaussian_edits.connect(
            gaussian_edits.add_variable(model, "w", (0, 0)), "f2", "w"
        ),
    ],
)
def test_edits_that_change_no_value_leave_the_answers(edit):
    for given, x in ((FAR_FROM_ZERO, (5e6, 100)), (FAR_OFFSET, (0, 1))):
        result = bpviz.infer(read_model(write_model(edit(from_document(given)))))
        # Solving for another child divides the offset, which rounds it.
        assert next(iter(result.marginals.values())) == pytest.approx(x, rel=1e-13, abs=1e-8)
        assert result.log_z == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("variable", ["x0", "x2", "y4"])
def test_deleting_an_observed_variable_leaves_the_rest_as_they_were(variable):
    given = tracking(7)
    means = bpviz.infer(from_document(given)).marginals
    model = from_document(given).observing({variable: means[variable].mean})
    before, after = (bpviz.infer(m) for m in (model, gaussian_edits.delete(model, variable)))
    for name, (mean, variance) in after.marginals.items():
        assert mean == pytest.approx(before.marginals[name].mean, rel=1e-14, abs=1e-7)
        assert variance == pytest.approx(before.marginals[name].variance, rel=1e-13)


def test_typed_moments_hold_far_from_zero_and_leave_log_z():
    model = from_document(FAR_OFFSET)
    for mean, covariance in (
        ([1.7e9, 101325.25], model.moments[1]),
        ([1.7e9, 101325.25], [[4, 1], [1, 2]]),
        ([1.7e9, 0.125], [[4e-8, 0], [0, 2e-9]]),
    ):
        model = read_model(write_model(with_moments(model, np.array(mean), np.array(covariance))))
        found = exact(to_document(model))
        assert found[0] == pytest.approx(mean, abs=1e-6)
        assert found[1] == pytest.approx(np.array(covariance), rel=1e-12, abs=0)
        assert found[2] == pytest.approx(0, abs=1e-12)
        assert_right(model, to_document(model))


def test_a_model_made_from_far_moments_has_them():
    mean, covariance = [1e9 / 3, -7.7, 5e8], 0.9 ** abs(np.subtract.outer(range(3), range(3)))
    result = bpviz.infer(bpviz.GaussianGraph.from_standard("abc", mean, covariance))
    assert [found.mean for found in result.marginals.values()] == mean
