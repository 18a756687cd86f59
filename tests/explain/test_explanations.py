import itertools
import json
import math
import re

import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bpviz
from bpviz import Factor, FactorGraph
from bpviz.draw.figure import figure_of
from bpviz.draw.layout import placed
from bpviz.formats.models.examples import example_names
from bpviz.scenes import scene_for
from bpviz.scenes.registry import chosen
from bpviz.stages.snapshot import snapshot
from tests import oracle

views = st.builds(
    dict,
    mode=st.sampled_from(["sum", "max", "anneal"]),
    temperature=st.sampled_from([0.0, 0.4, 1.0, 2.0]),
    notation=st.sampled_from(["raw", "normalised", "log"]),
    method=st.sampled_from(["two-pass", "parallel", "elimination", "junction", "loopy"]),
    page=st.sampled_from(["studio", "trellis"]),
    alpha=st.sampled_from(["lecture", "textbook"]),
)


def plain(rich):
    return "".join(part if isinstance(part, str) else plain(part[1:]) for part in rich)


def blocks_of(panel, kind):
    nested = (inner for block in panel["blocks"] for inner in [block, *block.get("blocks", [])])
    return [block for block in nested if block["type"] == kind]


def every_panel(scene):
    json.dumps(scene.outline(), allow_nan=False)
    return [scene.panel("step", str(taken)) for taken in range(scene.steps + 1)]


def logs_in(table, notation):
    """What a reader sees in a table, as log weights keyed by the states of its variables."""
    numbers = [float(cell.replace("−", "-").replace("∞", "inf")) for cell in table["cells"]]
    logs = numbers if notation == "log" else [math.log(n) if n else -math.inf for n in numbers]
    labels = ([(axis["name"], state) for state in axis["states"]] for axis in table["axes"])
    return dict(zip(map(frozenset, itertools.product(*labels)), logs, strict=True))


@given(oracle.forests() | oracle.graphs(), views)
def test_the_numbers_on_show_give_the_result_on_show(model, view):
    """Does each step by hand, from nothing but the text in its tables."""
    temperature = chosen(model, view)[1].arithmetic.temperature
    for panel in every_panel(scene_for(placed(model), view)):
        json.dumps(panel, allow_nan=False)
        assert not any(
            "disagrees" in plain(b["text"]) or "differs" in plain(b["text"])
            for b in blocks_of(panel, "text")
        )
        for block in blocks_of(panel, "working"):
            line = plain(block["line"])
            divisor, exact = float([1, *re.findall(r"\) / (\S+)", line)][-1]), " ≈ " not in line
            if not block["inputs"] and view["notation"] == "normalised":
                divisor = len(block["result"]["cells"])
                exact = 1000 % divisor == 0
            elif not block["inputs"]:
                # A sum of ones has no equals sign to go by. Its log, or a power of it, is rounded.
                exact = view["notation"] == "raw" and temperature in (0, 1)
            inputs = [logs_in(table, view["notation"]) for table in block["inputs"]]
            labels = ([(axis["name"], state) for state in axis["states"]] for axis in block["axes"])
            terms = {
                cell: sum(log for table in inputs for key, log in table.items() if key <= cell)
                for cell in map(frozenset, itertools.product(*labels))
            }
            for entry, shown in logs_in(block["result"], view["notation"]).items():
                own = [log for cell, log in terms.items() if entry <= cell]
                total = max(own)
                if temperature and total > -math.inf:
                    total += temperature * math.log(
                        sum(math.exp((x - total) / temperature) for x in own)
                    )
                total -= math.log(divisor)
                assert shown == pytest.approx(total, abs=1e-9 if exact else 4e-3)


@pytest.mark.parametrize("topic", ["beside", "temperature", "semirings", "samples"])
@settings(max_examples=40)
@given(model=oracle.forests(), semiring=st.sampled_from(list(bpviz.SEMIRINGS)))
def test_every_comparison_of_any_forest_passes_its_own_checks(topic, model, semiring):
    view = {"page": "compare", "topic": topic, "semiring": semiring}
    for panel in every_panel(scene_for(placed(model), view)):
        said = json.dumps(panel, allow_nan=False)
        assert "disagrees" not in said
        assert "differs from the message" not in said


@pytest.mark.parametrize("name", [name for name in example_names() if name != "denoise"])
def test_every_example_has_every_scene(name):
    model = placed(bpviz.load(name))
    views = [{"page": "compare", "topic": topic} for topic in ("beside", "temperature", "samples")]
    for view in [
        {},
        *({"method": m} for m in ("elimination", "junction", "loopy")),
        {"page": "trellis"},
        {"page": "trellis", "mode": "max"},
        *views,
    ]:
        scene = scene_for(model, view)
        assert all(panel["sentence"] for panel in every_panel(scene))
        for stage in scene.outline()["stages"]:
            assert stage["kind"] == "matrices" or go.Figure(figure_of(snapshot(stage, 1))).data


def test_the_step_in_the_screen_design():
    panel = scene_for(placed(bpviz.load("edinburgh-tree")), {}).panel("step", "3")
    said = "E multiplies its table and the message from x5, and sums out x5. The result goes to x3."
    assert plain(panel["sentence"]) == said
    formula, (working,) = blocks_of(panel, "formula")[0]["text"], blocks_of(panel, "working")
    assert plain(formula) == "μE→x3(x3) = Σx5ψE(x3, x5) · μx5→E(x5) · μx3→E(x3)"
    assert formula[-1][0] == "struck"
    assert [t["cells"] for t in working["inputs"]] == [["3", "6", "6", "3"], ["1", "8"]]
    assert (working["terms"], working["result"]["cells"]) == (["3", "48", "6", "24"], ["51", "30"])
    smaller = blocks_of(panel, "tables")[0]["tables"]
    assert [t["cells"] for t in smaller] == [["51", "30"], ["0.6296", "0.3704"]]


def test_every_tied_winner_is_marked():
    panel = scene_for(placed(bpviz.load("tied-map")), {"mode": "max"}).panel("step", "2")
    assert blocks_of(panel, "working")[0]["winners"] == [1, 2, 3, 5, 6, 7]


def test_a_hubs_many_messages_are_shown_as_a_few():
    leaves = [Factor(f"u{i}", ["hub"], [2, 1]) for i in range(20)]
    scene = scene_for(placed(FactorGraph({"hub": "ab"}, leaves)), {})
    (working,) = blocks_of(scene.panel("step", "21"), "working")
    assert [t["cells"][0] for t in working["inputs"]] == ["2", "2", "2", "2", str(2**15)]
    assert working["result"]["cells"] == [str(2**19), "1"]


def test_a_belief_is_there_for_every_step_at_which_it_changes():
    panel = scene_for(placed(bpviz.load("edinburgh-tree")), {}).panel("node", "variable:x1")
    beliefs = panel["beliefs"]
    assert beliefs == [(0, ["1", "1"]), (9, ["19920", "25920"]), (10, ["39840", "103680"])]
