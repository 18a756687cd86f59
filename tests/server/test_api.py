import base64
import json
from dataclasses import replace

import pytest
from pydantic_core import to_json

import bpviz
from bpviz import InputError
from bpviz.formats.loading import written
from bpviz.server.answering import ACTIONS


def ask(action, **request):
    return ACTIONS[action](json.dumps(request).encode())


@pytest.fixture
def rain():
    return ask("scene", operations=[{"op": "open_example", "name": "rain"}])["outcomes"][0]["model"]


def test_a_refused_operation_is_passed_over_and_the_rest_go_through(rain):
    entries = [{"op": "enter", "node": "prior", "cell": 0, "text": text} for text in ("2", "-1")]
    operations = [*entries, {"op": "observe", "variable": "Wet", "state": "no"}]
    reply = ask("scene", model=rain, operations=operations)
    assert ["error" in outcome for outcome in reply["outcomes"]] == [False, True, False]
    assert reply["scene"]["headline"][-1] == "34"


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"op": "explode"}, "no operation"),
        ({"op": "move", "node": "Rain"}, '"to" is missing'),
        ({"op": "move", "node": "Rain", "to": [1e9, 0]}, "within 1,000,000 of the origin"),
        ({"op": "open_tree", "shape": "chain", "size": 10**9, "seed": 0}, "2500"),
        ({"op": "open_example", "name": "../pyproject.toml"}, "no file or built-in example"),
        ({"op": "open_link", "code": "abc"}, "damaged"),
        (
            {"op": "open_file", "name": "a.json", "content": base64.b64encode(b"{").decode()},
            "a.json: ",
        ),
    ],
)
def test_after_a_refusal_the_current_model_is_still_shown(rain, operation, cause):
    reply = ask("scene", model=rain, operations=[operation])
    assert cause in reply["outcomes"][0]["error"]
    assert reply["scene"]["headline"][-1] == "17"


def test_a_models_text_is_the_same_after_being_opened_again(rain):
    """Otherwise the browser takes it for a change made in another tab, and keeps both."""
    edits = [{"op": "add_variable", "name": "x", "at": [5, 5.5]}, {"op": "soften", "variable": "x"}]
    text = ask("scene", model=rain, operations=edits)["outcomes"][-1]["model"]
    assert (
        ask("scene", operations=[{"op": "open_text", "text": text}])["outcomes"][0]["model"] == text
    )


def test_a_link_restores_model_view_and_step(rain):
    view = {"mode": "anneal", "temperature": 0.25, "notation": "log", "method": "parallel"}
    code = ask("share", model=rain, view=view, step=2)["code"]
    reply = ask("scene", operations=[{"op": "open_link", "code": code}])
    (outcome,) = reply["outcomes"]
    assert (outcome["model"], outcome["opened"]["position"]) == (rain, 2)
    assert view.items() <= outcome["look"].items()


def test_a_table_cannot_grow_past_what_the_app_can_show(rain):
    names = [f"v{i}" for i in range(13)]
    operations = [{"op": "add_variable", "name": name, "at": [0, 0]} for name in names]
    operations += [{"op": "connect", "factor": "link", "variable": name} for name in names]
    outcomes = ask("scene", model=rain, operations=operations)["outcomes"]
    assert "error" not in outcomes[-2]
    assert "32,768 entries; the limit is 16,384" in outcomes[-1]["error"]


def test_panels_that_do_not_exist_are_null_and_bad_requests_are_refused(rain):
    keys = ["step:99", "step:-1", "message:6", "node:Sun", "what"]
    assert ask("panels", model=rain, keys=keys) == {"panels": dict.fromkeys(keys)}
    with pytest.raises(InputError, match="temperature"):
        ask("scene", model=rain, view={"temperature": -1})


@pytest.mark.parametrize(
    ("example", "file", "view"),
    [
        *(("rain", name, {}) for name in (".json", "a.uai", "a.fg")),
        *(("asia", name, {"method": "junction"}) for name in ("a.json", "a.bif")),
        ("umbrella", "a.json", {"page": "trellis"}),
        ("kalman-local-level", "a.json", {"page": "gaussians", "angle": "messages"}),
    ],
)
def test_an_opened_file_is_shown_as_another_process_would_show_its_text(example, file, view):
    model = replace(bpviz.load(example), positions={}, about={}, evidence={})
    ending = f".{file.rpartition('.')[2]}"
    content = base64.b64encode(written(model, ending)[ending].encode()).decode()
    opening = {"op": "open_file", "name": file, "content": content}
    (outcome,) = ask("scene", operations=[opening])["outcomes"]
    # With a space after it, the text is not one that this process remembers.
    texts = outcome["model"], outcome["model"] + " "
    first, again = (to_json(ask("scene", model=text, view=view, step=2)) for text in texts)
    assert first == again


def test_a_file_whose_missing_nodes_would_be_drawn_out_of_range_is_refused():
    model = {"variables": {"A": ["0"], "B": ["0"]}, "factors": [], "positions": {"A": [0, 1e6]}}
    (outcome,) = ask("scene", operations=[{"op": "open_text", "text": json.dumps(model)}])[
        "outcomes"
    ]
    assert "within 1,000,000 of the origin" in outcome["error"]
