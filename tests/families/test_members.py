"""Every family against scipy.stats, and against integrals of its own density."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, stats

import bpviz
from bpviz import InputError
from bpviz.families import (
    ChiSquare,
    Conjugate,
    Dirichlet,
    Exponential,
    Gamma,
    Gaussian,
    Geometric,
    LogLinear,
    Multinomial,
    Poisson,
    Weibull,
)

CHAIN = LogLinear((2, 3, 2), {"first": lambda x: x[0], "same": lambda x: x[1] == x[2]})
PEERS = [
    (Gaussian(), [(-5, 5), (0.1, 4)], stats.norm),
    (Poisson(), [(0.1, 30)], stats.poisson),
    (Exponential(), [(0.1, 9)], lambda rate: stats.expon(scale=1 / rate)),
    (Gamma(), [(0.6, 12), (0.2, 6)], lambda k, rate: stats.gamma(k, scale=1 / rate)),
    (Weibull(1.7), [(0.2, 6)], lambda scale: stats.weibull_min(1.7, scale=scale)),
    (ChiSquare(), [(1.2, 20)], stats.chi2),
    (Geometric(), [(0.1, 0.9)], stats.geom),
    (Multinomial(7), [(0.05, 0.45)] * 2, lambda *p: stats.multinomial(7, [*p, 1 - sum(p)])),
    (Dirichlet(4), [(0.6, 9)] * 4, lambda *a: stats.dirichlet(a)),
]
CASES = [
    pytest.param(family.member(*usual), peer(*usual), id=f"{family.name}-{seed}")
    for family, ranges, peer in PEERS
    for seed in range(4)
    for usual in [np.random.default_rng(seed).uniform(*np.transpose(ranges))]
]
MEMBERS = [pytest.param(case.values[0], id=case.id) for case in CASES]
MEMBERS.append(pytest.param(CHAIN.member(0.5, 3), id="log-linear"))


def log_density(peer, x):
    return peer.logpmf(x) if hasattr(peer, "logpmf") else peer.logpdf(x.T)


def moments_by_scipy(member, peer):
    family = member.family
    if family.name == "Dirichlet":
        # Each share is a beta variable. The covariances are left to the test of the Hessian.
        shares = [stats.beta(a, member.usual.sum() - a) for a in member.usual]
        means = np.array([share.expect(np.log) for share in shares])
        return means, [share.expect(lambda x: np.log(x) ** 2) for share in shares] - means**2
    if family.name == "multinomial":
        return peer.mean()[:-1], np.diag(peer.cov())[:-1]

    def expect(part, power):
        def statistic(x):
            return family.statistics(np.atleast_1d(x).astype(float))[:, part].squeeze() ** power

        return peer.expect(statistic)

    means, squares = np.array([[expect(n, k) for n in range(len(member.w))] for k in (1, 2)])
    return means, squares - means**2


@pytest.mark.parametrize(("member", "peer"), CASES)
def test_the_density_is_scipys(member, peer):
    x = peer.rvs(40, random_state=0)
    np.testing.assert_allclose(member.log_density(x), log_density(peer, x), 1e-10, 1e-11)


@pytest.mark.parametrize(("member", "peer"), CASES[::2])
def test_the_slope_and_curvature_of_a_are_the_moments_that_scipy_integrates(member, peer):
    derivatives = [member.family.derivatives(member.w, n) for n in range(len(member.w))]
    np.testing.assert_allclose(np.transpose(derivatives), moments_by_scipy(member, peer), 2e-6)


@pytest.mark.parametrize("member", MEMBERS)
def test_the_gradient_and_hessian_of_a_are_the_mean_and_covariance(member):
    a, steps = member.family.log_partition, 1e-4 * np.diag(np.minimum(1, abs(member.w)) + 1e-2)

    def slopes(w):
        return np.array([(a(w + step) - a(w - step)) / (2 * step.sum()) for step in steps])

    hessian = [(slopes(member.w + s) - slopes(member.w - s)) / (2 * s.sum()) for s in steps]
    np.testing.assert_allclose(slopes(member.w), member.mean, 1e-5, 1e-7)
    np.testing.assert_allclose(hessian, member.covariance, 1e-3, 1e-4)


@pytest.mark.parametrize("member", MEMBERS)
def test_parameters_and_moments_lead_back_to_the_member(member):
    family = member.family
    for same in (family.at(*member.w), family.member(*member.usual), family.match(*member.mean)):
        np.testing.assert_allclose(same.w, member.w, 1e-8, 1e-9)


@pytest.mark.parametrize("member", MEMBERS)
def test_a_fit_matches_the_moments_and_beats_its_neighbours(member):
    data = member.sample(4000, seed=1)
    fit, seen = member.family.fit(data), member.family.statistics(data).mean(axis=0)
    np.testing.assert_allclose(fit.mean, seen, 1e-9, 1e-10)
    assert (abs(seen - member.mean) < 5 * np.sqrt(np.diag(member.covariance) / 4000)).all()
    for factor in (0.999, 1.001):
        assert (
            member.family.at(*fit.w * factor).log_density(data).sum() < fit.log_density(data).sum()
        )


def test_fits_are_scipys():
    data = [0.4, 1.1, 2.5, 0.9, 3.8, 1.6]
    shape, _, scale = stats.gamma.fit(data, floc=0)
    assert Gamma().fit(data).usual == pytest.approx([shape, 1 / scale], rel=1e-8)
    assert Gaussian().fit(data).usual == pytest.approx(stats.norm.fit(data))
    assert Gaussian().fit([1e9 + 1, 1e9 + 3]).usual == pytest.approx([1e9 + 2, 1], rel=1e-12)


def test_a_log_linear_network_is_the_factor_graph_with_its_potentials():
    same = [[3 if b == c else 1 for c in range(2)] for b in range(3)]
    factors = [bpviz.Factor("first", "a", [1, 0.5]), bpviz.Factor("same", "bc", same)]
    result = bpviz.infer(bpviz.FactorGraph({"a": "01", "b": "012", "c": "01"}, factors))
    member = CHAIN.member(0.5, 3)
    assert member.log_partition == pytest.approx(result.log_z)
    expected = [result.marginals["a"][1], np.trace(result.factor_marginals["same"])]
    assert member.mean == pytest.approx(expected)
    assert member.density(list(itertools.product(*map(range, (2, 3, 2))))).sum() == pytest.approx(1)


def test_the_density_is_zero_outside_the_support():
    assert Poisson().member(2).density([-1, 0.5, math.nan, 0]).tolist() == [0, 0, 0, math.exp(-2)]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Gaussian().member(0, -1), "σ is out of range: it must be above 0, not −1"),
        (lambda: Gaussian().member(math.nan, 1), "μ is out of range"),
        (lambda: Gaussian().member(1), r"takes 2 numbers \(μ and σ\), not 1"),
        (lambda: Gamma().at(2, 0), "w₂ is out of range: it must be below 0"),
        (lambda: Geometric().member(1), "above 0 and below 1"),
        (lambda: Multinomial(5).member(0.7, 0.3), "they sum to 1"),
        (lambda: Multinomial(2.5), "whole number"),
        (lambda: Weibull(0), "shape k is out of range"),
        (lambda: Gaussian().match(-0.5, 2), "cannot be met"),
        (lambda: Gamma().match(1, 2), "cannot be met"),
        (lambda: Geometric().match(0.5), "cannot be met"),
        (lambda: Dirichlet().match(-1, -1, -1), "cannot be met"),
        (lambda: CHAIN.match(1.2, 0.5), "cannot be met"),
        (lambda: Gaussian().fit([0.1] * 3), "all alike"),
        (lambda: Gamma().fit([0.7] * 7), "all alike"),
        (lambda: Poisson().fit([0, 0]), "all 0"),
        (lambda: Multinomial(3).fit([[1, 2, 0], [2, 1, 0], [2, 1, 0]]), "never occurs"),
        (lambda: CHAIN.fit([[1, 0, 0], [1, 2, 1]]), "very edge"),
        (lambda: Poisson().fit([1, 2.5]), "Observation 2 is 2.5"),
        (lambda: Poisson().fit([]), "no observations"),
        (lambda: Dirichlet().fit([0.5, 0.5]), "3 numbers above 0"),
        (lambda: LogLinear((2,), {"on": sum, "off": lambda x: 1 - x[0]}), "linear function"),
        (lambda: Conjugate.around(Poisson().member(1), 0), "β is out of range"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize(
    ("family", "guess", "textbook"),
    [
        (Poisson(), 2, lambda a, b, w: stats.gamma.pdf(np.exp(w), a, scale=1 / b) * np.exp(w)),
        (Exponential(), 2, lambda a, b, w: stats.gamma.pdf(-w, b + 1, scale=1 / a)),
        (Weibull(2), 2, lambda a, b, w: stats.gamma.pdf(-w, b + 1, scale=1 / a)),
        (Geometric(), 0.4, lambda a, b, w: stats.beta.pdf(-np.expm1(w), b + 1, a - b) * np.exp(w)),
    ],
)
def test_posteriors_are_the_textbooks(family, guess, textbook):
    posterior = Conjugate.around(family.member(guess), 3).updated([1, 4, 2])
    w, density = posterior.curve()
    np.testing.assert_allclose(density, textbook(posterior.alpha[0], 6, w), 1e-3)
    assert integrate.trapezoid(density, w) == pytest.approx(1)


def test_the_multinomials_prior_is_a_dirichlet():
    family = Multinomial(5)
    prior = Conjugate.around(family.member(0.2, 0.5), 2)
    w = np.random.default_rng(0).normal(size=(6, 2))
    p = np.column_stack([family.to_usual(w), 1 - family.to_usual(w).sum(axis=1)])
    # The product of the chances is the Jacobian from w to p.
    textbook = stats.dirichlet.logpdf(p.T, [2, 5, 3]) + np.log(p).sum(axis=1)
    assert np.ptp(prior.log_weight(w) - textbook) < 1e-12


@pytest.mark.parametrize("member", MEMBERS[::4])
def test_the_posterior_is_the_prior_times_the_likelihood(member):
    prior, data = Conjugate.around(member, 2), member.sample(6, seed=2)
    posterior, stepwise = prior.updated(data), prior
    for row in data:
        stepwise = stepwise.updated([row])
    assert stepwise.alpha == pytest.approx(posterior.alpha)
    loop = posterior.contours([0.5, 2])
    peak = posterior.log_weight(posterior.mode.w)
    assert (
        pytest.approx(np.tile([0.5, 2], (loop.shape[1], 1)), rel=2e-3)
        == (peak - posterior.log_weight(loop)).T
    )
    w = np.vstack(loop[:, :3])
    likelihood = [member.family.at(*at).log_density(data).sum() for at in w]
    assert np.ptp(posterior.log_weight(w) - prior.log_weight(w) - likelihood) < 1e-8
