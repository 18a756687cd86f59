"""Every mean and variance of a Gaussian model, beside inverting Λ with LAPACK."""

from dataclasses import replace

import networkx as nx
import numpy as np
import scipy.linalg

import bpviz
from benchmarks.common import SEED, beside, ms, print_table, race
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph

LARGEST_INVERTED = 10_000


def gaussian_model(shape: str, variables: int) -> GaussianGraph:
    """A spring of random strength on every edge, and a random prior on every variable."""
    side = round(variables**0.5)
    network = nx.path_graph(variables) if shape == "chain" else nx.grid_2d_graph(side, side)
    rng, name = np.random.default_rng(SEED), {node: f"x{n}" for n, node in enumerate(network)}
    spring = np.array([[1, -1], [-1, 1]])
    factors = [GaussianFactor(v, [v], rng.uniform(0.1, 1), rng.normal()) for v in name.values()]
    factors += [
        GaussianFactor(f"f{n}", [name[one], name[other]], rng.uniform(1, 9) * spring)
        for n, (one, other) in enumerate(network.edges)
    ]
    return GaussianGraph(list(name.values()), factors)


def compare(shape: str, variables: int) -> list[str]:
    model, rounds = gaussian_model(shape, variables), 7 if variables <= 1_000 else 1
    copies = [replace(model) for _ in range(rounds)]
    answers = {}

    def with_bpviz() -> None:
        answers["ours"] = np.array(list(bpviz.infer(copies.pop()).marginals.values())).T

    def by_inverting() -> None:
        covariance = scipy.linalg.inv(joint.precision, assume_a="pos", check_finite=False)
        answers["theirs"] = covariance @ joint.information, covariance.diagonal()

    if variables > LARGEST_INVERTED:
        return [shape, f"{variables:,}", ms(race(with_bpviz, rounds=rounds)[0]), ""]
    joint = model.joint
    ours, theirs = race(with_bpviz, by_inverting, rounds=rounds)
    np.testing.assert_allclose(answers["ours"], answers["theirs"], atol=1e-9)
    return [shape, f"{variables:,}", ms(ours), beside(theirs, ours)]


def run() -> None:
    cases = [*(("chain", n) for n in (100, 1_000, 10_000, 100_000)), ("grid", 100), ("grid", 2_500)]
    header = ["Shape", "Variables", "bpviz", "Inverting Λ"]
    print_table("Gaussian models", header, [compare(*case) for case in cases])
