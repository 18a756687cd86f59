"""Gradients against finite differences, and the CRFs that are not chains."""

import numpy as np
import pytest

import bpviz
from bpviz.learning import other_graphs
from bpviz.learning.tagger import Training
from tests.learning.test_tagger import CORPUS, ONE_WORD


def on_graphs(make):
    rng = np.random.default_rng(0)
    return other_graphs.likelihood_of([make(rng) for _ in range(3)])


OBJECTIVES = {
    "linear": lambda: Training(CORPUS).objective,
    "neural": lambda: Training(CORPUS, ["bias", "suffix1"], neural=True).objective,
    "logistic": lambda: Training(CORPUS, linked=False).objective,
    "one word": lambda: Training(ONE_WORD).objective,
    "one word, neural": lambda: Training(ONE_WORD, ["word"], neural=True).objective,
    "trees": lambda: on_graphs(other_graphs.random_tree),
    "grids": lambda: on_graphs(other_graphs.random_picture),
}


@pytest.mark.parametrize("name", OBJECTIVES)
@pytest.mark.parametrize("spread", [0.5, 100])
def test_gradient(name, spread):
    objective = OBJECTIVES[name]()
    theta = np.random.default_rng(1).normal(0, spread, len(objective.parameters.start()))
    steps = 1e-5 * np.eye(len(theta))
    slopes = [(objective(theta + step)[0] - objective(theta - step)[0]) / 2e-5 for step in steps]
    np.testing.assert_allclose(objective(theta)[1], slopes, rtol=1e-5, atol=1e-5 * spread)


@pytest.mark.parametrize(
    ("make", "width"), [(other_graphs.tree_task, None), (other_graphs.grid_task, 6)]
)
def test_neighbours_help(make, width):
    task = make()
    assert task.width == width
    assert len(task.history) == len(task.objective) == len(task.accuracy) <= 30
    assert not task.history[0].any()
    assert task.objective == sorted(task.objective)
    assert task.accuracy[-1] > task.baseline_accuracy + 0.05


@pytest.mark.parametrize("make", [other_graphs.tree_task, other_graphs.grid_task])
def test_the_example_graph_is_the_model_that_was_trained(make):
    task = make()
    example = other_graphs.Example(task.example_inputs, task.example_truth, task.example_edges)
    objective, theta = other_graphs.likelihood_of([example]), task.history[-1]
    marginals = objective.field.marginals(objective.parameters.logs(theta)[0])
    np.testing.assert_allclose([*bpviz.infer(task.graph(theta)).marginals.values()], marginals)
