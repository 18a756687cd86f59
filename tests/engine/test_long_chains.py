"""The shortcut along a long chain must give every message that sending them one by one gives."""

from itertools import islice

import numpy as np
import pytest

import bpviz
from bpviz import Factor, FactorGraph
from bpviz.algebra.annealing import at_temperature
from bpviz.inference import passes
from bpviz.inference.batched.chains import chain_in
from bpviz.inference.batched.runs import Batched
from bpviz.inference.passes import TwoPasses
from bpviz.inference.structure import structure_of
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph
from tests.engine.test_gaussian import columns, dense


def caterpillar(random):
    """A long row, with branches on its variables and factors, and a second piece."""
    length = int(random.integers(25, 90))
    scopes, fresh = [], iter(range(length, 10**6))
    for place in range(length - 1):
        scopes.append([place, place + 1, *islice(fresh, int(random.random() < 0.15))])
        tip = place
        while random.random() < 0.4:
            scopes.append([tip, tip := next(fresh)])
        scopes += [[tip]] * (random.random() < 0.5)
    scopes.append([next(fresh), next(fresh)])
    names = [f"x{n}" for n in random.permutation(next(fresh))]
    return length, names, [[f"x{n}" for n in random.permutation(scope)] for scope in scopes]


@pytest.mark.parametrize("temperature", [1, 0.2, 0])
def test_every_message_is_the_same(temperature):
    taken = 0
    for seed in range(25):
        random = np.random.default_rng(seed)
        length, names, scopes = caterpillar(random)
        sizes = {
            f"x{n}": 3 if 2 < n < length - 2 else random.integers(1, 5) for n in range(len(names))
        }
        power = 200.0 if seed % 3 == 2 else 1.0
        factors = [
            Factor(
                f"f{n}",
                scope,
                random.integers(seed % 2, 9, [sizes[name] for name in scope]) ** power,
            )
            for n, scope in enumerate(scopes)
        ]
        evidence = {name: "a" for name in names if random.random() < 0.05}
        model = FactorGraph({name: "abcd"[: sizes[name]] for name in names}, factors, evidence)
        forest = structure_of(model, "junction" if seed % 5 == 4 else "tree").forest
        taken += chain_in(forest, 8) is not None
        quick = Batched.two_passes(forest, at_temperature(temperature), None)
        plain = TwoPasses(forest, at_temperature(temperature), None)
        for edge in forest.two_passes:
            np.testing.assert_allclose(quick.message(edge), plain.message(edge), 1e-13, 1e-13)
        np.testing.assert_allclose(quick.belief(0), plain.belief(0), rtol=1e-13, atol=1e-13)
    assert taken > 15


def test_long_gaussian_chains_match_a_dense_solve(monkeypatch):
    monkeypatch.setattr(passes, "MOST_EDGES", 0)
    taken = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        _, names, scopes = caterpillar(random)
        halves = [random.normal(size=(len(scope),) * 2) for scope in scopes]
        factors = [
            GaussianFactor(f"f{n}", scope, half @ half.T + np.eye(len(half)) / 9, half[0])
            for n, (scope, half) in enumerate(zip(scopes, halves, strict=True))
        ]
        model = GaussianGraph(names, factors, dict.fromkeys(names[: seed % 4], 1.5))
        result = bpviz.infer(model)
        taken += isinstance(result.run, Batched) and bool(chain_in(result.run.forest, 1))
        (mean, variance, log_z, _) = dense(model)
        assert columns(result) == pytest.approx(np.array([mean, variance]), rel=1e-9)
        assert result.log_z == pytest.approx(log_z, rel=1e-11)
    assert taken > 6


def test_ties_along_a_long_chain_still_decode_to_a_best_assignment():
    names = [f"x{n}" for n in range(301)]
    factors = [Factor(f"f{n}", names[n : n + 2], [[0.1, 0.3], [0.3, 0.1]]) for n in range(300)]
    result = bpviz.infer(FactorGraph(dict.fromkeys(names, "ab"), factors), mode="max")
    assert "".join(result.map.values()) == "ab" * 150 + "a"
    assert chain_in(result.trace.forest, 2)
    assert result.trace.choices[0].ties == 2
