"""What the Gaussian scenes say and draw is true of the numbers beside it."""

import csv
import math
import re

import numpy as np
import pytest

import bpviz
from bpviz import limits
from bpviz.cli.report import gaussian_report
from bpviz.draw.scales import counted_from, offset_axis
from bpviz.formats.models.model_file import from_document
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.scenes.gaussian.loopy import LoopyScene
from bpviz.scenes.settings import RoundSettings
from bpviz.server.documents import admitted
from tests.engine.test_gaussian import random_model
from tests.engine.test_gaussian_far_from_zero import (
    FAR_FROM_ZERO,
    FAR_OFFSET,
    conditional,
    document,
    exact,
    prior,
    tracking,
)
from tests.scenes.test_gaussian_scenes import ANGLES, edited, scene, typed, value

EXAMPLES = ["gaussian-chain", "gaussian-sum", "kalman-gap", "gaussian-loop"]
ARITHMETIC = re.compile(r"[\d\s.e()+−·/²-]+")


def flat(rich):
    return "".join(part if isinstance(part, str) else flat(part[1:]) for part in rich)


def lines(panel):
    blocks = [inner for block in panel["blocks"] for inner in block.get("blocks", [block])]
    return [flat(panel["sentence"]), *(flat(block["text"]) for block in blocks if "text" in block)]


def sheet(panel):
    return next(block["rows"] for block in panel["blocks"] if block["type"] == "sheet")


def calculated(text):
    python = text.replace("−", "-").replace("·", "*").replace("²", "**2")
    return eval(python)


def equations(panel):
    """Each pair of numerical sides, with the sign between them."""
    for line in lines(panel):
        parts = re.split(" ([=≈]) ", line)
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if ARITHMETIC.fullmatch(left) and ARITHMETIC.fullmatch(right):
                yield calculated(left), sign, calculated(right), line


@pytest.mark.parametrize("angle", ["pair", "elimination", "messages", "loopy"])
def test_an_equals_sign_holds_for_the_numbers_as_printed(angle):
    signs = []
    for model in [*map(bpviz.load, EXAMPLES), *(random_model(seed, False) for seed in range(6))]:
        shown = scene(model, angle, damping=0.3 * (angle == "loopy"))
        panels = [*map(shown.step, range(min(shown.steps, 40)))]
        panels += filter(None, (shown.panel("message", str(n)) for n in range(60)))
        for left, sign, right, line in (each for panel in panels for each in equations(panel)):
            signs.append(sign)
            assert left == pytest.approx(right, rel=1e-11, abs=1e-13) or sign == "≈", line
            assert left == pytest.approx(right, rel=0.01, abs=0.01), line
    assert min(signs.count("="), signs.count("≈")) >= 5


def test_two_forms_says_what_is_known():
    model = bpviz.load("gaussian-sum")
    assert (
        "With no other variable known, they are independent"
        in lines(scene(model, "forms").step(2))[4]
    )
    said = lines(scene(model.observing({"Sum": 5}), "forms").step(1))
    assert said[0] == "Given the evidence, A and B are neighbours, and they are correlated."
    assert said[4] == "Given only the evidence on Sum, their correlation is about −0.6667."


def test_independent_variables_are_not_said_to_move_each_other():
    shown = scene(bpviz.load("gaussian-sum"), "pair", subject="A", given="B")
    assert "moving the slice changes nothing" in lines(shown.step(9))[1]


@pytest.mark.parametrize("angle", ANGLES)
def test_far_means_are_shown_to_a_fraction_of_a_deviation(angle):
    for given in (FAR_FROM_ZERO, FAR_OFFSET, tracking(1), tracking(3)):
        model, (mean, covariance, log_z, _) = from_document(given), exact(given)
        shown = scene(model, angle)
        assert all(map(shown.step, range(shown.steps + 1)))
        if angle != "loopy":
            assert value(shown.outline()["headline"][0][8:]) == pytest.approx(log_z, abs=6e-5)
        texts = [shown.panel("node", name)["marginal"].split(",")[0][5:] for name in model.free]
        if angle in ("elimination", "messages", "loopy"):
            assert [row[1] for row in sheet(shown.step(shown.steps))] == texts
        slack = covariance.diagonal() ** 0.5 / 100 + 1e-15 * abs(mean)
        assert (abs(np.array([*map(value, texts)]) - mean) <= slack).all()


def test_a_far_pair_has_the_conditional_that_it_was_given():
    shown = scene(from_document(FAR_OFFSET), "pair", subject="y", given="x")
    assert "y = 0.3 · x + 10000000 + N(0, 3e-9)" in lines(shown.step(0))


def test_ticks_far_from_zero_count_from_a_round_number():
    span = (1.7e9 - 0.003, 1.7e9 + 0.005)
    assert [text for _, text in offset_axis(span).ticks] == ["−0.002", "+0", "+0.002", "+0.004"]
    assert counted_from(span) == " − 1700000000"
    assert counted_from((-3, 5)) == ""


def test_the_inward_band_of_the_gap_is_drawn_at_its_true_width():
    model = bpviz.load("kalman-gap")
    shown = scene(model, "messages")
    low, high = shown.band.frame.y.ends
    assert max(belief.variance for belief in shown.inward) > 2 * max(
        variance for _, variance in shown.exact.marginals.values()
    )
    for mean, variance in shown.inward:
        assert low <= mean - 2 * math.sqrt(variance) < mean + 2 * math.sqrt(variance) <= high


def test_a_belief_too_wide_for_the_plot_is_marked():
    given = document(prior("a", 0, 1e6), conditional("ab", [1], 0, 1), conditional("by", [1], 0, 1))
    shown = scene(from_document(given | {"evidence": {"y": 2}, "root": "b"}), "messages")
    heads = [s["text"] for s in shown.step(shown.steps)["focus"][1]["shapes"] if "text" in s]
    assert heads == ["▼", "▲"]


def test_what_is_left_out_of_a_large_model_is_said():
    names = [f"x{n}" for n in range(201)]
    model = GaussianGraph(names, [GaussianFactor(name, [name], 1) for name in names])
    assert any("up to 40 unobserved" in line for line in lines(scene(model, "elimination").step(0)))
    assert any("up to 200 variables" in line for line in lines(scene(model, "messages").step(0)))


@pytest.mark.parametrize("sweep", ["parallel", "sequential", "residual"])
@pytest.mark.parametrize("damping", [0, 0.5])
def test_a_loopy_message_is_worked_out_to_what_its_arrow_carries(sweep, damping):
    shown = scene(bpviz.load("gaussian-loop"), "loopy", sweep=sweep, damping=damping)
    waiting = 0
    for place, (_, _, carried) in enumerate(shown.outline()["stages"][0]["messages"][:96]):
        said = lines(shown.panel("message", str(place)))
        waiting += said[0].startswith("If its turn")
        for letter, arrow in zip("λη", carried, strict=True):
            last = re.findall(
                rf"(?:^{letter} .*?|{letter} = \(?)([−\d.e-]+)(?:\)?,? (?:and|from)|$)",
                "\n".join(said),
                re.M,
            )[-1]
            assert value(last) == pytest.approx(value(arrow[2:]), rel=6e-3)
    assert sweep == "residual" or not waiting


def test_a_loopy_round_works_through_a_belief():
    panel = scene(bpviz.load("gaussian-loop"), "loopy").step(2)
    # By hand: each neighbour has λ = 9, and passes on −(−4)² / 9.
    assert "λ = 9 + (−1.778) + (−1.778) ≈ 5.444" in lines(panel)


def test_loopy_that_has_not_converged_says_how_far_off_it_is():
    model = admitted(bpviz.load("gaussian-loop"))
    shown = LoopyScene(model, RoundSettings(), bpviz.infer(model, method="loopy", rounds=2))
    # After two rounds x3 has mean (−9 + 4/9) / (9 − 32/9), where it should have −0.1373 ± 0.566.
    assert lines(shown.step(2))[:2] == [
        "Loopy BP has not converged in 2 rounds.",
        "One mean is off by 2.5 standard deviations.",
    ]


def test_loopy_runs_where_exact_inference_is_out_of_reach(monkeypatch):
    monkeypatch.setattr(limits, "APP", limits.APP._replace(tables=10))
    shown = scene(bpviz.load("gaussian-loop"), "loopy")
    last = shown.step(shown.steps)
    assert "out of reach" in lines(last)[1]
    assert sheet(last)[0][:2] == ["x1", "2.196"]
    assert shown.outline()["stages"][0]["beliefs"][0][-1]["text"].startswith("2.2 ±")
    assert shown.panel("message", "40")


def test_typing_in_a_far_model_keeps_log_z():
    model = edited(
        from_document(FAR_OFFSET),
        {"op": "rename", "node": "y", "name": "stamp"},
        {"op": "enter", "node": "f2", "form": "conditional", "part": "offset", "text": "1.7e9"},
        typed("μ", 0, "101325.5"),
    )
    result = bpviz.infer(model)
    assert result.marginals["x"] == (101325.5, 1)
    assert result.marginals["stamp"].mean == pytest.approx(1.7e9, abs=1e-6)
    assert result.log_z == pytest.approx(0, abs=1e-13)


def test_the_command_prints_a_far_mean_in_full():
    given = document(prior("t", 1700000000.125, 1e-6), conditional("tu", [1], 0.25, 1e-8))
    printed = gaussian_report(bpviz.infer(from_document(given)), with_trace=False)
    assert "log Z = 0\n" in printed
    assert "1700000000.375" in printed


@pytest.mark.parametrize("angle", ["messages", "loopy", "elimination"])
def test_the_csv_trace_has_the_steps_of_the_screen(angle, tmp_path):
    model = bpviz.load("kalman-gap")
    shown = scene(model, angle)
    (path,) = bpviz.export(model, tmp_path / "trace.csv", angle=angle)
    with path.open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == "precision"]
    listed = [(int(row["step"]), float(row["value"])) for row in rows]
    if angle == "elimination":
        steps = range(2, shown.steps - 1, 2)
        tables = (next(b for b in shown.step(n)["blocks"] if "tables" in b) for n in steps)
        seen = [(n, t["tables"][1]["cells"][0]) for n, t in zip(steps, tables, strict=True)]
    else:
        seen = [
            (step, carried[0][2:]) for _, step, carried in shown.outline()["stages"][0]["messages"]
        ]
    assert np.array(listed) == pytest.approx(
        np.array([(n, value(text)) for n, text in seen]), rel=6e-3
    )
    assert [step for step, _ in listed] == [step for step, _ in seen]
