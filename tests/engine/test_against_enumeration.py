import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bpviz
from bpviz import FactorGraph
from bpviz.inference.conflicts import ImpossibleError
from tests import oracle

pytestmark = pytest.mark.usefixtures("every_path")
schedules = st.sampled_from(["two-pass", "parallel"])


def possible(model):
    weights = oracle.joint(model)
    assume(any(weights.values()))
    return weights


def any_root(data, model):
    return data.draw(st.sampled_from(model.nodes)).id


def assert_marginals(model, result, weights, tolerance=1e-12):
    total = float(sum(weights.values()))
    for name in model.variables:
        expected = oracle.marginal(model, weights, [name]) / total
        np.testing.assert_allclose(result.marginals[name], expected, tolerance, 1e-300)
    for factor in model.factors:
        expected = oracle.marginal(model, weights, factor.scope) / total
        np.testing.assert_allclose(
            result.factor_marginals[factor.name], expected, tolerance, 1e-300
        )


@given(oracle.forests(), schedules, st.sampled_from(["sum", "max"]), st.data())
def test_z_and_marginals(model, schedule, mode, data):
    weights = possible(model)
    result = bpviz.infer(model, mode, root=any_root(data, model), schedule=schedule)
    assert result.log_z == pytest.approx(math.log(sum(weights.values())), abs=1e-12)
    assert_marginals(model, result, weights)


@given(
    oracle.forests(), schedules, st.sampled_from([{"mode": "max"}, {"temperature": 0}]), st.data()
)
def test_map_and_max_marginals(model, schedule, how, data):
    weights = possible(model)
    result = bpviz.infer(model, root=any_root(data, model), schedule=schedule, **how)
    best = max(weights.values())
    assert float(oracle.weight_of(model, weights, result.map) / best) == pytest.approx(1, abs=1e-12)
    assert result.map_log_score == pytest.approx(math.log(best), abs=1e-12)
    for name in model.variables:
        expected = oracle.marginal(model, weights, [name], max)
        np.testing.assert_allclose(result.max_marginals[name], expected, 1e-12)


@given(
    oracle.forests(),
    schedules,
    st.sampled_from([5, 0.5, 0.1, 0.005, 1e-4, 1e-12, 1e-300]),
    st.data(),
)
def test_annealing(model, schedule, temperature, data):
    weights = possible(model)
    root = any_root(data, model)
    result = bpviz.infer(model, temperature=temperature, root=root, schedule=schedule)
    annealed = oracle.annealed(weights, temperature)
    assert_marginals(model, result, annealed, 1e-9)
    powered_z = math.log(max(weights.values())) + temperature * math.log(sum(annealed.values()))
    assert result.log_z * temperature == pytest.approx(powered_z, abs=1e-11)


@given(oracle.forests(), schedules, st.sampled_from(["sum", "max"]), st.data())
def test_every_message_and_belief_follows_from_those_before(model, schedule, mode, data):
    """Replays the trace with the syllabus's two formulas, in plain floats."""
    possible(model)
    trace = bpviz.infer(model, mode, root=any_root(data, model), schedule=schedule).trace
    gather = np.sum if mode == "sum" else np.max

    def product(node, sent, but=None):
        scope = model.scope(node)
        table = (
            model.factor(node.name).table if node.kind == "factor" else model.likelihood(node.name)
        )
        for (sender, recipient), (variable, values) in sent.items():
            if recipient == node and sender != but:
                table = table * values.reshape([-1 if name == variable else 1 for name in scope])
        return table

    sent, messages = {}, trace.messages
    for step in range(max((m.step for m in messages), default=0) + 1):
        before = dict(sent)
        for message in (m for m in messages if m.step == step):
            scope = model.scope(message.sender)
            summed = tuple(axis for axis, name in enumerate(scope) if name not in message.scope)
            expected = gather(product(message.sender, before, but=message.recipient), axis=summed)
            np.testing.assert_allclose(message.values, expected, 1e-12)
            sent[message.sender, message.recipient] = message.scope[0], expected
        for node in model.nodes:
            np.testing.assert_allclose(trace.belief(node.id, step), product(node, sent), 1e-12)
    assert len(sent) == 2 * len(model.links)


@given(oracle.forests(), st.data())
def test_two_passes_go_in_to_the_root_and_a_node_waits_for_its_other_edges(model, data):
    possible(model)
    root = model.node(any_root(data, model))
    messages = bpviz.infer(model, root=root.id).trace.messages
    edges = [(m.sender, m.recipient) for m in messages]
    assert len(set(edges)) == len(edges) == 2 * len(model.links)
    assert all(sender != root for sender, _ in edges[: len(model.links)])
    for place, (sender, recipient) in enumerate(edges):
        needed = {edge for edge in edges if edge[1] == sender and edge[0] != recipient}
        assert needed <= set(edges[:place])


@given(oracle.forests(), st.data())
def test_whatever_is_blamed_for_z_being_zero_is_enough_to_make_it_so(model, data):
    if any(oracle.joint(model).values()):
        assert bpviz.infer(model).log_z > -math.inf
        return
    with pytest.raises(ImpossibleError) as caught:
        bpviz.infer(model, root=any_root(data, model))
    blamed = {model.nodes[number] for number in caught.value.culprits}
    reduced = FactorGraph(
        model.variables,
        [f for f in model.factors if ("factor", f.name) in blamed],
        {name: seen for name, seen in model.evidence.items() if ("variable", name) in blamed},
    )
    assert not any(oracle.joint(reduced).values())
    assert all(node.name in str(caught.value) for node in blamed)
