import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from bpviz import InputError
from bpviz.families import max_entropy

CUT = stats.truncnorm(-1 / 2, np.inf, loc=1, scale=2)
KNOWN = [
    ("real", {"mean": -40, "variance": 0.09}, stats.norm(-40, 0.3)),
    ("real", {"mean_abs": 2}, stats.laplace(scale=2)),
    ("positive", {"mean": 3}, stats.expon(scale=3)),
    ("positive", {"mean": 3, "variance": 9}, stats.expon(scale=3)),
    ("positive", {"mean": CUT.mean(), "variance": CUT.var()}, CUT),
    ("positive", {"mean": 5, "mean_log": special.digamma(5)}, stats.gamma(5)),
    ("positive", {"mean": 0.3, "mean_log": special.digamma(0.3)}, stats.gamma(0.3)),
    ("unit", {}, stats.uniform()),
    ("unit", {"mean_log": -0.25}, stats.beta(4, 1)),
    ("counts", {"mean": 3}, stats.geom(0.25, loc=-1)),
    ("die", {}, stats.randint(1, 7)),
]


@pytest.mark.parametrize(("support", "moments", "peer"), KNOWN)
def test_known_maxima(support, moments, peer):
    best, x = max_entropy(support, **moments), peer.ppf([0.01, 0.3, 0.6, 0.99])
    expected = peer.pmf(x) if best.support.discrete else peer.pdf(x)
    np.testing.assert_allclose(best.density(x), expected, 1e-7)
    entropy = -peer.expect(peer.logpdf) if peer is CUT else peer.entropy()
    assert best.entropy == pytest.approx(entropy, abs=1e-7)


def test_a_die_with_a_mean_is_what_a_general_optimiser_finds():
    faces = np.arange(1, 7)
    meets = optimize.LinearConstraint([np.ones(6), faces], [1, 4.5], [1, 4.5])
    found = optimize.minimize(
        lambda p: -stats.entropy(p),
        np.full(6, 1 / 6),
        bounds=[(0, 1)] * 6,
        constraints=meets,
        tol=1e-14,
    )
    np.testing.assert_allclose(max_entropy("die", mean=4.5).density(faces), found.x, atol=1e-6)


@pytest.mark.parametrize(
    ("support", "moments"),
    [
        ("real", {"mean": 0.5, "variance": 1, "mean_abs": 0.85}),
        ("positive", {"mean": 2, "variance": 1.5, "mean_log": 0.48}),
        ("unit", {"mean": 0.35, "variance": 0.12}),
    ],
)
def test_rivals_meet_the_moments_and_fall_short_by_their_divergence(support, moments):
    best = max_entropy(support, **moments)
    low, high = max(best.support.low, -12), min(best.support.high, 14)
    statistics = {
        "mean": lambda x: x,
        "variance": lambda x: (x - moments["mean"]) ** 2,
        "mean_log": math.log,
        "mean_abs": abs,
    }

    def expect(rival, f):
        cuts = np.linspace(low, high, 13)[1:-1]
        return integrate.quad(
            lambda x: rival.density(x)[0] * f(x), low, high, points=cuts, limit=200
        )[0]

    assert len(best.rivals()) == 3
    for rival in best.rivals().values():
        found = {name: expect(rival, statistics[name]) for name in moments}
        assert found == pytest.approx(moments, abs=1e-6)
        divergence = expect(rival, lambda x, q=rival: np.log(q.density(x) / best.density(x))[0])
        assert divergence > 0.01
        assert best.entropy - rival.entropy == pytest.approx(divergence, abs=1e-6)


@pytest.mark.parametrize(
    ("support", "moments", "message"),
    [
        ("die", {"mean": 6.5}, r"cannot be met: .* E\[x\] must be above 1 and below 6, not 6.5"),
        ("die", {"mean": 3.5, "variance": 0.2}, "cannot be met: .* above 0.25 and below 6.25"),
        ("real", {"mean": 0, "variance": -1}, "cannot be met"),
        ("real", {"mean": 2, "mean_abs": 1}, "cannot be met: .* must be above 2"),
        ("unit", {"mean": 0.5, "variance": 0.2, "mean_log": -0.7}, "cannot be met"),
        ("positive", {"mean": 1, "mean_log": 0.1}, "cannot be met: .* must be below 0"),
        ("positive", {"mean": 2, "variance": 4.1}, "at most 4"),
        ("counts", {"mean": 3, "variance": 13}, "at most 12"),
        ("positive", {"mean": 1, "mean_log": -500}, "too sharply peaked"),
        ("real", {"mean": 0}, "grows without end"),
        ("real", {"variance": 1}, "fix the mean too"),
        ("real", {"mean_abs": math.inf}, "cannot be met"),
        ("die", {"skew": 1}, "can be fixed, not skew"),
        ("circle", {}, "The support must be"),
    ],
)
def test_moments_that_cannot_be_met_are_named(support, moments, message):
    with pytest.raises(InputError, match=message):
        max_entropy(support, **moments)
