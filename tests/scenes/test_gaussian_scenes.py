import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pydantic_core import to_json

import bpviz
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.scenes import scene_for
from bpviz.server.documents import admitted, from_text, to_text
from bpviz.stages.snapshot import snapshot
from tests.engine.test_gaussian import dense, random_model
from tests.server.test_api import ask

ANGLES = ["forms", "pair", "multiply", "elimination", "messages", "loopy"]


def scene(model, angle, **view):
    return scene_for(admitted(model), dict(page="gaussians", angle=angle, **view))


def value(text):
    return float(text.replace("−", "-"))


def edited(model, *operations):
    reply = ask("scene", model=to_text(admitted(model)), operations=operations)
    last = reply["outcomes"][-1]
    return last["error"] if "error" in last else from_text(last["model"])


def typed(part, cell, text):
    return {"op": "enter_joint", "part": part, "cell": cell, "text": text}


def odd_models():
    yield from (random_model(seed, seed % 3 > 0) for seed in range(14))
    yield bpviz.load("kalman-local-level")
    yield GaussianGraph([], [])
    yield GaussianGraph("a", [])
    yield GaussianGraph("a", [], {"a": 1})
    yield GaussianGraph.from_canonical("abcd", 0.4 * np.eye(4) + 0.6, [1, 0, 0, 0])
    yield GaussianGraph.from_canonical("ab", [[1, 2], [2, 1]])
    for unit in (1e-30, 1e30):
        yield GaussianGraph.from_standard(
            "ab", [1e9, -3], unit * np.array([[1, 0.999], [0.999, 1]])
        )
    yield GaussianGraph("abcdefghij", [GaussianFactor("f", "abcdefghij", np.eye(10) + 0.1)])


@pytest.mark.parametrize("angle", ANGLES)
def test_every_panel_of_odd_models_is_finite(angle):
    for model in odd_models():
        shown = scene(model, angle)
        steps = {*range(min(shown.steps, 45)), shown.steps}
        nodes = [shown.panel("node", node.id) for node in model.nodes]
        text = to_json([shown.outline(), *map(shown.step, steps), *nodes]).decode()
        assert None not in nodes
        assert not re.search(r"(?i)\b(nan|inf|infinity)\b", text)


def test_row_operations_on_the_matrix_agree_with_the_messages():
    compared = 0
    for seed in range(12):
        model = random_model(seed, cycles=True)
        if not model.free:
            continue
        shown = scene(model, "elimination")
        cells = shown.step(shown.steps)["focus"][1]["maps"][0]["cells"]
        rows = np.reshape([*map(value, cells)], (len(model.free), -1))
        mean, variance, _, _ = dense(model)
        last = list(model.variables).index(shown.outline()["order"][-1])
        assert not np.tril(rows, -1).any()
        assert rows[-1, -2:] * variance[last] == pytest.approx(
            [1, mean[last]], rel=6e-3 if len(model.free) < 7 else 6e-2
        )
        compared += 1
    assert compared > 8


def test_the_slice_reads_off_what_observing_would_give():
    model = bpviz.load("gaussian-sum")
    shown = scene(model, "pair", subject="A", given="Sum")
    panel = shown.step(17)
    observed = edited(model, panel["blocks"][-1]["options"][0]["operation"])
    mean, variance = bpviz.infer(observed).marginals["A"]
    assert panel["sentence"][-1].replace("−", "-") == f" is N({mean:.6g}, {variance:.6g})."
    assert "A = 0.4 · Sum − 0.2 + N(0, 0.6)" in json.dumps(panel, ensure_ascii=False)


def test_a_zero_in_the_precision_is_a_missing_edge_and_in_the_covariance_is_not():
    chain = bpviz.load("gaussian-chain")
    assert "f23" not in [f.name for f in edited(chain, typed("Λ", 6, "0")).factors]
    changed = edited(chain, typed("Σ", 3, "0"))
    assert ("x1", "x4") in [f.scope for f in changed.factors]
    wanted = np.linalg.inv(chain.joint.precision)
    wanted[0, 3] = wanted[3, 0] = 0
    assert np.linalg.inv(changed.joint.precision) == pytest.approx(wanted)
    assert dense(changed)[0] == pytest.approx(dense(chain)[0])


def test_a_typed_mean_holds_under_evidence_which_can_still_be_changed():
    model = bpviz.load("gaussian-sum").observing({"Sum": 5})
    changed = edited(model, typed("μ", 1, "-7,5"))
    assert dense(changed)[0] == pytest.approx([dense(model)[0][0], 5, -7.5])
    assert dense(changed)[1] == pytest.approx(dense(model)[1])
    assert dense(changed.observing({"Sum": 6}))[0][2] == pytest.approx(-7.1)


@pytest.mark.parametrize(
    "text",
    [
        "4\t-1\n-1\t0.5",
        "\ufeff4;−1\r\n\r\n-1;0,5\r\n",
        "[[4, -1], [-1, 1/2]]",
        "Covariance\n\tX2\tx1\nx2\t.5\t-1\nx1\t-1\t4",
    ],
)
def test_a_pasted_covariance_as_people_copy_it(text):
    model = GaussianGraph.from_canonical(["x1", "x2"], np.eye(2))
    assert edited(model, typed("Σ", 0, text)).joint.precision.tolist() == [[0.5, 1], [1, 4]]


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (typed("Λ", 1, "5"), "Λ is not positive definite: with this diagonal"),
        (typed("Λ", 1, "1.9"), "least eigenvalue is -"),
        (typed("Σ", 0, "-1"), "Σ is not positive definite: its diagonal"),
        (typed("Λ", 0, "2\t1\n0\t2"), "Λ is not symmetric"),
        (typed("μ", 0, "much"), "not a number"),
        ({"op": "observe", "variable": "x1", "state": "1e999"}, "out of range"),
        ({"op": "merge", "one": "x1", "other": "x2"}, "Gaussian"),
        (
            {"op": "enter", "node": "f12", "form": "canonical", "part": "precision"}
            | {"cell": 1, "text": "9"},
            "not positive definite",
        ),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(operation, cause):
    assert cause in edited(bpviz.load("gaussian-chain"), operation)


def test_deleting_a_variable_takes_its_edges_and_leaves_the_rest():
    model = replace(bpviz.load("gaussian-chain"), root=None)
    left = edited(model, {"op": "delete", "node": "x2"})
    assert [f.name for f in left.factors] == ["f1", "f3", "f4", "f34"]
    assert left.joint.precision.tolist() == [[2, 0, 0], [0, 2, -1], [0, -1, 2]]


def test_a_typed_entry_changes_no_more_of_the_graph_than_it_must():
    model = bpviz.load("gaussian-sum")
    moved = edited(model, typed("μ", 0, "2"))
    assert bpviz.infer(moved).method == "tree"
    assert moved.factor("add").precision.tolist() == model.factor("add").precision.tolist()
    assert [*dense(moved)[0], dense(moved)[2]] == pytest.approx([2, 3, 2, 0])
    cut = edited(model, typed("Λ", 0, "9"), typed("Λ", 1, "0"))
    assert not any({"A", "Sum"} <= set(factor.scope) for factor in cut.factors)
    assert cut.joint.precision.tolist() == [[9, 0, 2], [0, 2, -2], [2, -2, 3]]
    track = bpviz.load("kalman-gap")
    assert to_text(edited(track, typed("η", 0, "0.25"))) == to_text(track)


@pytest.mark.parametrize("missing", [["Y1"], ["Y3"], ["Y2", "Y3", "Y11"]])
def test_a_missing_reading_does_not_break_the_band(missing):
    model = bpviz.load("kalman-gap")
    model = replace(model, evidence={k: v for k, v in model.evidence.items() if k not in missing})
    shown = scene(model, "messages")
    assert shown.band.names == [f"X{t}" for t in range(1, 13)]
    last = shown.step(shown.steps)["focus"][-1]["shapes"]
    assert sum("band" in json.dumps(shape) for shape in json.loads(to_json(last))) == 1


def test_a_conditional_density_keeps_the_marginal_s_scale_at_the_plot_s_edge():
    # With a correlation of 0.8, the conditional's spread is 0.6 of the marginal's.
    factor = GaussianFactor("f", ["a", "b"], [[1, -0.8], [-0.8, 1]], [0, 0])
    pair = scene(GaussianGraph({"a": (), "b": ()}, [factor]), "pair")

    def height(shapes):
        curve = [shape for shape in shapes if shape["kind"] == "path"][-1]
        # The page stretches a clipped shape as it does the plot, and not as it does the marginal.
        assert "clip" not in curve
        return np.ptp(np.array(curve["lines"][0])[:, 0])

    marginal = height(pair.outline()["stages"][0]["shapes"])
    for step in (1, pair.steps // 2, pair.steps):
        conditional = height(pair.step(step)["focus"][0]["shapes"])
        assert marginal / conditional == pytest.approx(0.6, abs=0.01)


def test_the_curve_by_a_variable_has_the_mean_and_variance_of_its_belief():
    prior = GaussianFactor.standard("prior", ["x"], [3], [[4]])
    reading = GaussianFactor.standard("reading", ["x"], [8], [[1]])
    (stage, _) = scene(GaussianGraph(["x"], [prior, reading]), "messages").outline()["stages"]
    box, found = stage["nodes"][0]["badge"], []
    for belief in stage["beliefs"][0][1:]:
        shapes = snapshot(stage, belief["step"]).shapes
        (curve,) = (
            s["lines"][0][:-2] for s in shapes if s["kind"] == "path" and s["style"]["fill"]
        )
        across, down = np.transpose(curve)
        # The axis reaches four deviations to either side of the marginal, which is N(7, 0.8).
        x = 7 + 8 * 0.8**0.5 * (across - box.centre[0]) / box.width
        tall = box.bottom - down > 3
        square, linear, _ = np.polyfit(x[tall], np.log(box.bottom - down[tall]), 2)
        found.append((-linear / square / 2, -1 / square / 2))
    assert found[-1] == pytest.approx((7, 0.8), rel=0.03)
    assert found[0] in (pytest.approx((3, 4), rel=0.1), pytest.approx((8, 1), rel=0.03))
