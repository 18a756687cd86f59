"""Whatever names a variable, a factor or a state follows its renaming."""

import json

import pytest

import bpviz
from bpviz.formats import share_link
from bpviz.formats.models.model_file import read_model
from bpviz.server.answering import ACTIONS
from tests.server.test_api import ask

MODEL = json.dumps(
    {
        "variables": {"A": ["0", "1"], "B": ["0", "1"]},
        "factors": [
            {"name": "u", "scope": ["A"], "table": [1, 2]},
            {"name": "v", "scope": ["B"], "table": [1, 1]},
            {"name": "w", "scope": ["B", "A"], "table": [[1, 1], [1, 1]]},
        ],
        "evidence": {"B": "1"},
        "data": "b;a;count\n0;0;5\n0;1;1\n1;0;2\n1;1;9\n",
        "features": "# w(0, 0)\nlow = *(0) - 2 * w(1, 0)\nagree = w(same)",
        "fixed": ["u"],
        "view": {"order": ["B", "A"]},
    }
)


def after(operation, **request):
    (outcome,) = ask("scene", model=MODEL, operations=[operation], **request)["outcomes"]
    return outcome


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "rename", "node": "A", "name": "Age, in years"},
        {"op": "rename", "node": "u", "name": "held"},
        {"op": "rename", "node": "w", "name": "pair"},
        {"op": "rename_state", "variable": "A", "state": "0", "name": "young"},
        {"op": "rename_states", "variable": "B", "names": {"0": "1", "1": "0"}},
    ],
)
def test_a_renamed_model_is_fitted_to_the_same_numbers(operation, tmp_path):
    def fitted(text):
        model, data = read_model(text), tmp_path / "data.csv"
        data.write_text(model.about["data"])
        return bpviz.fit(model, data, method="lbfgs", potentials="log-linear")

    before, renamed = fitted(MODEL), fitted(after(operation)["model"])
    assert renamed.log_likelihood == pytest.approx(before.log_likelihood, rel=1e-9)
    for old, new in zip(before.model.factors, renamed.model.factors, strict=True):
        assert new.table == pytest.approx(old.table)


def test_the_settings_follow_a_renamed_variable():
    view = {"order": ["A"], "rival": ["B", "A"], "subject": "B"}
    outcome = after({"op": "rename", "node": "A", "name": "C"}, view=view)
    assert json.loads(json.dumps(outcome["look"])) == {"order": ["C"], "rival": ["B", "C"]}
    assert json.loads(outcome["model"])["view"] == {"order": ["B", "C"]}


def test_removing_an_observed_state_says_so():
    notices = [after({"op": "remove_state", "variable": "B", "state": s})["notice"] for s in "01"]
    assert notices == [
        "",
        'There is no "1" any more, so B is no longer observed. Undo brings both back.',
    ]


def test_a_link_holds_nothing_that_was_typed_on_another_page():
    view = {"sentence": "my secret", "observations": "1 2 3"}
    model, settings = share_link.unpack(ask("share", model=MODEL, view=view)["code"])
    assert "data" not in model
    assert not {"my secret", "1 2 3"} & set(map(str, settings.values()))


def test_a_link_to_an_exercise_leaves_out_the_data():
    request = json.dumps({"model": MODEL, "setup": {}}).encode()
    code = ACTIONS["open_exercise"](request)["link"].partition("code=")[2]
    assert "data" not in share_link.unpack(code)[0]
