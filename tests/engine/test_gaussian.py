"""Gaussian inference against a dense solve that shares no code with it."""

import math

import numpy as np
import pytest
from scipy import stats

import bpviz
from bpviz import InputError
from bpviz.formats.models.model_file import from_document, read_model
from bpviz.formats.models.model_writing import write_model
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph
from tests.engine.test_cases import reference_case


def random_model(seed, cycles):
    """Factors of any arity that are semidefinite or not, over a positive definite total."""
    random = np.random.default_rng(seed)
    names = [f"x{n}" for n in random.permutation(random.integers(1, 9))]
    scopes, joined = [], 1
    while joined < len(names):
        fresh = names[joined : joined + random.integers(1, 3)]
        scopes += [[names[random.integers(joined)], *fresh]] * (random.random() < 0.9)
        joined += len(fresh)
    for _ in range(4 * (cycles and len(names) > 2)):
        scopes.append(list(random.choice(names, random.integers(2, 4), replace=False)))
    factors, load = [], dict.fromkeys(names, 0.0)
    for scope in map(random.permutation, scopes):
        half = random.normal(size=(len(scope),) * 2)
        precision = (half + half.T) * (1 - seed % 2 * np.eye(len(scope)))
        for name, row in zip(scope, precision, strict=True):
            load[name] += abs(row).sum()
        parts = precision, random.normal(size=len(scope)), random.normal()
        factors.append(GaussianFactor(f"f{len(factors)}", map(str, scope), *parts))
    factors += [GaussianFactor(v, [v], own + 0.3, random.normal()) for v, own in load.items()]
    factors.append(GaussianFactor("constant", [], [], [], 0.7))
    evidence = {name: 3 * random.normal() for name in names if random.random() < 0.25}
    return GaussianGraph(sorted(names), factors, evidence)


def dense(model, temperature=1.0):
    names = list(model.variables)
    precision, information = np.zeros((len(names),) * 2), np.zeros(len(names))
    for factor in model.factors:
        at = np.array([names.index(name) for name in factor.scope], int)
        precision[np.ix_(at, at)] += factor.precision / temperature
        information[at] += factor.information / temperature
    free = np.array([name not in model.evidence for name in names])
    mean = np.array([model.evidence.get(name, 0.0) for name in names])
    block, variance = precision[np.ix_(free, free)], np.zeros(len(names))
    mean[free] = np.linalg.solve(block, (information - precision @ mean)[free])
    variance[free] = np.linalg.inv(block).diagonal()
    peak = sum(f.log_constant for f in model.factors) / temperature
    peak += information @ mean - mean @ precision @ mean / 2
    return mean, variance, peak - np.linalg.slogdet(block / math.tau)[1] / 2, peak


def columns(result):
    return np.array(list(result.marginals.values())).T


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("cycles", [False, True])
@pytest.mark.parametrize("method", ["auto", "elimination", "junction"])
def test_random_models_match_a_dense_solve(cycles, method):
    for seed in range(60):
        model, temperature = random_model(seed, cycles), (1.0, 1.0, 0.3)[seed % 3]
        result = bpviz.infer(model, method=method, temperature=temperature)
        mean, variance, log_z, _ = dense(model, temperature)
        assert result.exact
        assert columns(result) == pytest.approx(np.array([mean, variance]), rel=1e-10, abs=1e-12)
        assert result.log_z == pytest.approx(log_z, rel=1e-10)
        assert cycles or method != "auto" or result.method == "tree"


def test_the_map_is_the_mean():
    model = random_model(5, True)
    result, (mean, _, _, peak) = bpviz.infer(model, mode="max"), dense(model)
    assert [*result.map.values(), result.map_log_score] == pytest.approx([*mean, peak])


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
def test_loopy_means_are_exact_and_on_a_tree_so_is_the_rest(schedule):
    wrong = 0
    for seed in range(24):
        model = random_model(seed, cycles=seed % 4 > 1)
        result = bpviz.infer(
            model, method="loopy", schedule=schedule, damping=0.2 * (seed % 3 == 0)
        )
        mean, variance, log_z, _ = dense(model)
        assert result.converged
        assert not result.exact
        assert columns(result)[0] == pytest.approx(mean, abs=1e-7)
        if seed % 4 < 2:
            assert [*columns(result)[1], result.log_z] == pytest.approx([*variance, log_z])
        wrong += columns(result)[1] != pytest.approx(variance, rel=1e-4)
    assert wrong > 3


def test_loopy_says_so_when_a_proper_model_defeats_it():
    model = GaussianGraph.from_canonical("abcd", 0.4 * np.eye(4) + 0.6, [1, 0, 0, 0])
    assert not bpviz.infer(model, method="loopy").converged


@pytest.mark.parametrize("method", ["auto", "junction", "loopy"])
def test_the_kalman_example_has_the_published_figures(method):
    # KFAS's smoother, as shipped with statsmodels' tests.
    found = bpviz.infer(bpviz.load("kalman-local-level"), method=method).marginals
    assert found["X1"] == pytest.approx((8.69269189482201, 1.65936477978876), rel=1e-9)
    assert found["X5"] == pytest.approx((1.00604138771061, 1.42141506687939), rel=1e-9)


def test_the_reference_case():
    case = reference_case("kalman-local-level")
    means, variances = columns(bpviz.infer(from_document(case["model"])))[:, :10]
    assert means == pytest.approx(case["published"]["smoothed_mean"], rel=1e-13)
    assert variances == pytest.approx(case["published"]["smoothed_variance"], rel=1e-13)


def test_densities_as_factors_make_log_z_the_likelihood_of_the_evidence():
    model = from_document(
        {
            "variables": {"a": "real", "b": "Real", "y": "real"},
            "factors": [
                {"scope": ["a", "b"], "Mean": [1, "-1/2"], "covariance": [[2, 1], [1, 3]]},
                {"scope": ["b", "a", "y"], "weights": [2, -1], "offset": 4, "variance": "0,5"},
            ],
            "evidence": {"y": 3},
        }
    )
    expected = stats.norm(2 * -0.5 - 1 + 4, math.sqrt(4 * 3 + 2 - 4 * 1 + 0.5)).logpdf(3)
    assert bpviz.infer(model).log_z == pytest.approx(expected)
    assert bpviz.infer(model, evidence={"y": None}).log_z == pytest.approx(0, abs=1e-12)


def test_written_files_read_back_the_same():
    for model in [*(random_model(seed, True) for seed in range(10)), GaussianGraph([], [])]:
        again = read_model(write_model(model))
        assert again.gaussian
        assert again.evidence == model.evidence
        assert [f.table.tolist() for f in again.factors] == [
            f.table.tolist() for f in model.factors
        ]


def test_the_standard_form_keeps_the_zeros_of_its_inverse():
    covariance = 0.7 ** abs(np.subtract.outer(range(5), range(5)))
    result = bpviz.infer(GaussianGraph.from_standard("abcde", range(5), covariance))
    assert result.method == "tree"
    assert columns(result) == pytest.approx(np.array([range(5), [1] * 5]))


@pytest.mark.parametrize("method", ["auto", "elimination", "junction", "loopy"])
def test_what_is_not_positive_definite_is_refused(method):
    refused = 0
    for seed in range(40):
        half = np.random.default_rng(seed).normal(size=(4, 4))
        matrix = half + half.T + 4 * np.eye(4)
        matrix = np.triu(np.tril(matrix, 1), -1) if seed % 2 else matrix
        model = GaussianGraph.from_canonical("abcd", matrix)
        if np.linalg.eigvalsh(matrix)[0] > 0:
            bpviz.infer(model, method=method)
            continue
        refused += 1
        with pytest.raises(InputError, match="not positive definite"):
            bpviz.infer(model, method=method)
    assert 5 < refused < 35


@pytest.mark.parametrize("length", [2, 7, 500])
@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_a_walk_with_nothing_to_hold_it_is_refused_in_any_units(length, unit):
    names, noise = [f"x{n}" for n in range(length)], np.random.default_rng(0).random(length) + 0.1
    steps = [
        GaussianFactor.conditional(f"f{n}", names[n : n + 2], [1], 0, unit * noise[n])
        for n in range(length - 1)
    ]
    model = GaussianGraph(names, steps)
    with pytest.raises(InputError, match="not positive definite"):
        bpviz.infer(model)
    held = bpviz.infer(model, evidence={"x0": 2}).marginals[names[-1]]
    assert held == pytest.approx((2, unit * noise[:-1].sum()), rel=1e-9)


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        ({"precision": [[1, 2], [3, 1]]}, r"not symmetric: it has 2 at \(a, b\) but 3"),
        ({"precision": [1, 2]}, "must be a 2×2 matrix"),
        ({"precision": [[1, 0], [0, "x"]]}, "not a number"),
        ({"precision": [[1, 0], [0, 1e200]]}, "must be finite"),
        ({"precision": [[1, 0], [0, 1]], "information": [1]}, "list of 2 numbers"),
        ({"mean": [0, 0], "covariance": [[1, 2], [2, 1]]}, "not positive definite"),
        ({"weights": [1], "variance": 0}, "above 0"),
        ({"table": [[1, 2], [3, 4]]}, 'needs "precision"'),
    ],
)
def test_a_bad_factor_is_named(factor, cause):
    variables = {"a": "real", "b": "real"}
    with pytest.raises(InputError, match=cause):
        from_document({"variables": variables, "factors": [{"scope": ["a", "b"]} | factor]})


def test_jobs_for_tables_refuse_a_gaussian_model(tmp_path):
    model = bpviz.load("kalman-local-level")
    for job in (
        *(bpviz.trellis, bpviz.to_pandas, bpviz.to_networkx, bpviz.merge_pairs),
        lambda model: bpviz.propagate(model, "counting"),
        lambda model: bpviz.fit(model, tmp_path / "data.csv"),
        lambda model: bpviz.save(model, tmp_path / "model.uai"),
    ):
        with pytest.raises(InputError, match="Gaussian"):
            job(model)
    with pytest.raises(InputError, match="all discrete or all Gaussian"):
        from_document({"variables": {"a": "real", "b": ["y", "n"]}, "factors": []})


@pytest.mark.parametrize("method", ["auto", "junction", "loopy"])
def test_log_z_does_not_depend_on_where_the_origin_is(method):
    model = bpviz.load("kalman-gap")
    moved = model.observing({name: value + 2**30 for name, value in model.evidence.items()})
    for heat in (1, 2):
        near, far = (bpviz.infer(m, "max", heat, method=method) for m in (model, moved))
        assert far.log_z == pytest.approx(near.log_z, abs=1e-7)
        assert far.map_log_score == pytest.approx(near.map_log_score, abs=1e-6)
    assert bpviz.infer(bpviz.load("kalman-local-level")).log_z == pytest.approx(-23.0163, abs=1e-4)


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
def test_a_message_that_must_wait_holds_up_no_other(schedule):
    sums = [GaussianFactor.conditional(s, s, [1, 1], 0, 1) for s in ("cde", "abc")]
    model = GaussianGraph("abcde", [*sums, *(GaussianFactor.standard(v, v, 1, 1) for v in "abd")])
    result = bpviz.infer(model, method="loopy", schedule=schedule)
    assert result.converged
    assert result.marginals["e"] == pytest.approx((3, 5))


@pytest.mark.parametrize("method", ["tree", "elimination", "junction"])
def test_a_conditional_with_no_prior_is_refused_however_it_rounds(method):
    for weight, variance in [(7.3, 4.7), *np.random.default_rng(0).uniform(0.1, 9, (300, 2))]:
        model = GaussianGraph("ab", [GaussianFactor.conditional("f", "ab", weight, 0, variance)])
        with pytest.raises(InputError, match="not positive definite"):
            bpviz.infer(model, method=method)


@pytest.mark.parametrize("method", ["elimination", "junction"])
def test_a_clique_may_have_more_variables_than_an_array_may_have_axes(method, monkeypatch):
    monkeypatch.setattr("bpviz.inference.passes.MOST_NEIGHBOURS", 0)
    random = np.random.default_rng(0)
    names, root = [f"x{n}" for n in range(70)], random.normal(size=(70, 70))
    precision, information = root @ root.T + np.eye(70), random.normal(size=70)
    priors = [GaussianFactor(f"p{n}", [names[n % 70]], 1.0, 0.0) for n in range(210)]
    model = GaussianGraph(names, [GaussianFactor("f", names, precision, information), *priors])
    found = bpviz.infer(model, method=method).marginals
    means = np.linalg.solve(precision + 3 * np.eye(70), information)
    np.testing.assert_allclose([found[name].mean for name in names], means, 1e-9)
