"""Exercises as the browser asks for them."""

import json
from urllib.parse import parse_qsl

import pytest
from pydantic_core import to_json

from bpviz.errors import InputError
from bpviz.formats.models.examples import load_example
from bpviz.server.answering import ACTIONS
from bpviz.server.documents import to_text
from bpviz.server.operations.gaussian import new_gaussian


def ask(action, **request):
    return json.loads(to_json(ACTIONS[action](json.dumps(request).encode())))


def marked(progress=None, model="", **setup):
    opened = ask("open_exercise", setup=setup, model=model)
    setup = opened["setup"] | {"form": opened["form"]}
    return ask("mark_exercise", setup=setup, model=opened["model"], progress=progress or {})


@pytest.mark.parametrize("mode", ["sum", "max"])
@pytest.mark.parametrize("form", ["graph", "trellis"])
def test_every_example_that_is_offered_can_be_worked_through(mode, form):
    for example in ask("open_exercise")["examples"]:
        setup = {"example": example, "mode": mode, "form": form, "activity": "node"}
        keys = [signpost["key"] for signpost in marked(**setup)["signposts"]]
        for key in keys[:: 1 + len(keys) // 4] + keys[-2:]:
            hinted = marked({"at": key, "hints": {key: 3}}, **setup)
            assert (hinted["blanks"]["key"], hinted["hints"]) == (key, 0)
        assert marked({"shown": keys}, **setup)["done"]
        rows = marked({"shown": keys}, **setup | {"activity": "homework"})["rows"]
        assert all(row["blocks"] for row in rows)


@pytest.mark.parametrize("activity", ["scheduler", "node", "homework"])
@pytest.mark.parametrize("form", ["graph", "trellis"])
@pytest.mark.parametrize("mode", ["sum", "max"])
def test_no_answer_is_sent_before_it_is_given(activity, form, mode):
    turn = marked(example="find-preferred-tags", activity=activity, form=form, mode=mode)
    stage = turn["stage"]
    assert stage["messages"] == stage["chosen"] == []
    assert not any(share for versions in stage["beliefs"] for v in versions for share in v["bars"])
    for column in stage.get("columns", []):
        assert {*column["alpha"], *column["beta"], *column["belief"]} == {"?"}
        assert not {"posterior", "bars", "short"} & column.keys()
    assert not any("winners" in gap for gap in stage.get("gaps", []))


def test_hints_come_one_at_a_time_and_stop_short_of_the_answer():
    setup = {"example": "edinburgh-tree", "activity": "node"}
    key = marked(**setup)["signposts"][2]["key"]
    panels = [marked({"at": key, "hints": {key: n}}, **setup)["panel"] for n in range(4)]
    counts = [len(panel["blocks"]) for panel in panels]
    assert counts == list(range(counts[0], counts[0] + 4))
    assert "'51'" not in str(panels[-1])
    assert "'51'" in str(marked({"at": key, "shown": [key]}, **setup)["panel"])


@pytest.mark.parametrize(
    "asked",
    [
        {"setup": {"seed": "Zoë & co", "level": "hard", "form": "trellis", "activity": "node"}},
        {"setup": {"example": "umbrella", "mode": "max"}},
        {"model": to_text(load_example("rain")), "setup": {"activity": "homework"}},
    ],
)
def test_a_link_opens_the_same_exercise(asked):
    opened = ask("open_exercise", **asked)
    followed = ask("open_exercise", setup=dict(parse_qsl(opened["link"])))
    assert (followed["id"], followed["model"]) == (opened["id"], opened["model"])


def test_progress_belongs_to_the_numbers_and_not_to_the_layout():
    document = json.loads(ask("open_exercise")["model"])
    changed = json.loads(json.dumps(document))
    changed["factors"][0]["table"][0] += 1
    moved = {key: value for key, value in document.items() if key != "positions"}
    ids = [ask("open_exercise", model=json.dumps(d))["id"] for d in (document, moved, changed)]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("model", "said"),
    [
        (to_text(load_example("asia")), "cycle"),
        (to_text(load_example("denoise")), "the limit is 150"),
        (to_text(new_gaussian(3)), "Gaussian"),
        ('{"variables": {}, "factors": []}', "no variables"),
        (
            '{"variables": {"x": ["a"]}, "factors": [{"name": "f", "scope": ["x"], "table": [0]}]}',
            "0",
        ),
    ],
    ids=["cycle", "large", "gaussian", "empty", "impossible"],
)
@pytest.mark.parametrize("activity", ["scheduler", "node", "homework"])
def test_an_unsuitable_model_gets_a_reason(model, said, activity):
    turn = marked(model=model, activity=activity)
    assert turn["signposts"] == []
    assert said in str(turn["panel"]["blocks"])


@pytest.mark.parametrize(
    ("setup", "said"),
    [
        ({"example": "umbrela"}, "Did you mean"),
        ({"code": "abc"}, "damaged"),
        ({"level": "x"}, "level"),
    ],
)
def test_a_bad_link_is_refused(setup, said):
    with pytest.raises(InputError, match=said):
        ask("open_exercise", setup=setup)
