"""A maximum exists, and only one, when the data's mean features are inside their convex hull."""

from itertools import combinations, product

import numpy as np
import pytest

from bpviz import Factor, FactorGraph
from bpviz.learning.mrf.problem import Problem
from bpviz.learning.mrf.uniqueness import has_one_maximum

CHAIN = FactorGraph(
    {name: ["0", "1"] for name in "abc"},
    [Factor("F", ["a", "b"], np.ones((2, 2))), Factor("G", ["b", "c"], np.ones((2, 2)))],
)
EVERY_ROW = np.array([*product(range(2), repeat=3)])
TERMS = {
    "F(same)": lambda a, b, c: a == b,
    "F(different)": lambda a, b, c: a != b,
    "G(same)": lambda a, b, c: b == c,
    "F(1, _)": lambda a, b, c: a == 1,
    "G(1, 0)": lambda a, b, c: (b == 1) & (c == 0),
    "G(_, _)": lambda a, b, c: a >= 0,
}


def is_inside(points, weights):
    """Whether the mean is on no edge of the points' convex hull, worked in whole numbers."""
    total, summed = weights.sum(), weights @ points
    lines = [
        (p, (q - p) @ [[0, 1], [-1, 0]]) for p, q in combinations(np.unique(points, axis=0), 2)
    ]
    return bool(lines) and not any(
        (summed - total * p) @ normal == 0 and len({*np.sign((points - p) @ normal)} - {0}) < 2
        for p, normal in lines
    )


@pytest.mark.parametrize(("most_copies", "size"), [(1, 1), (10_000, 1), (1, 1e5), (1, 1e-5)])
def test_one_maximum_is_found_exactly_when_the_mean_is_inside_the_hull(most_copies, size):
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(150):
        sums = [rng.choice([*TERMS], rng.integers(1, 3)) for _ in range(2)]
        sized = [[f"{size:f} * {term}" for term in sums[0]], sums[1]]
        features = "\n".join(f"f{n} = {' + '.join(terms)}" for n, terms in enumerate(sized))
        points = np.array([sum(1 * TERMS[t](*EVERY_ROW.T) for t in terms) for terms in sums]).T
        weights = np.bincount(rng.integers(8, size=rng.integers(1, 7)), minlength=8)
        weights[weights.argmax()] *= most_copies
        problem = Problem(CHAIN, EVERY_ROW, "log-linear", features, weights=weights.astype(float))
        verdicts.append(is_inside(points, weights))
        assert has_one_maximum(problem.likelihood) == verdicts[-1], (features, weights)
    assert 30 < sum(verdicts) < 120
