import numpy as np
import pytest

import bpviz
from bpviz import InputError
from bpviz.model import edits, templates


@pytest.fixture
def rain():
    return bpviz.load("rain")


def table(model, factor):
    return model.factor(factor).table.tolist()


def test_connecting_repeats_the_table_and_disconnecting_gives_it_back(rain):
    wider = edits.connect(edits.add_variable(rain, "Wind", (0, 0)), "link", "Wind")
    assert table(wider, "link") == [[[9, 9], [1, 1]], [[2, 2], [8, 8]]]
    assert table(edits.disconnect(wider, "link", "Wind"), "link") == [[9, 1], [2, 8]]


def test_disconnecting_keeps_the_observed_slice_and_avoids_one_of_zeros(rain):
    assert table(edits.disconnect(rain.observing({"Wet": "no"}), "link", "Wet"), "link") == [1, 8]
    zeroed = edits.set_table(rain, "link", np.array([[0, 0], [2, 8]]))
    assert table(edits.disconnect(zeroed, "link", "Rain"), "link") == [2, 8]


def test_deleting_a_variable_takes_only_the_factors_that_were_on_it_alone(rain):
    left = edits.delete(edits.set_root(rain, "prior"), "Rain")
    assert [(f.name, f.scope, f.table.tolist()) for f in left.factors] == [
        ("link", ("Wet",), [9, 1])
    ]
    assert (left.root, left.evidence) == (None, {"Wet": "yes"})


def test_states_come_and_go_without_disturbing_the_others(rain):
    more = edits.add_state(rain.observing({"Rain": [3, 5]}), "Rain")
    assert (table(more, "link"), more.evidence["Rain"]) == ([[9, 1], [2, 8], [1, 1]], (3, 5, 1))
    fewer = edits.remove_state(more, "Rain", "yes")
    assert (table(fewer, "link"), fewer.evidence["Rain"]) == ([[2, 8], [1, 1]], (5, 1))
    assert edits.remove_state(rain, "Wet", "yes").evidence == {}
    assert edits.rename_states(rain, "Wet", ["soaked", "no"]).evidence == {"Wet": "soaked"}


def test_renaming_a_variable_leaves_a_factor_of_the_same_name_alone(rain):
    shared = edits.set_root(edits.rename(rain, "prior", "Wet"), "Wet")
    renamed = edits.rename(shared, "Wet", "Damp")
    assert [f.name for f in renamed.factors] == ["Wet", "link"]
    assert (renamed.root, renamed.evidence) == (("variable", "Damp"), {"Damp": "yes"})
    assert bpviz.infer(renamed).log_z == bpviz.infer(rain).log_z


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (edits.rename, ("Rain", "Wet"), 'already a variable named "Wet"'),
        (edits.rename, ("Rain", " "), "needs a name"),
        (edits.rename_states, ("Rain", ["no", "no"]), 'Two states of Rain are named "no"'),
        (edits.connect, ("link", "Wet"), "already connected"),
        (edits.connect, ("link", "Sun"), 'unknown variable, "Sun"'),
    ],
)
def test_a_bad_edit_is_refused(rain, edit, arguments, cause):
    with pytest.raises(InputError, match=cause):
        edit(rain, *arguments)


def test_fills():
    rng = np.random.default_rng(0)
    assert templates.filled_table("agree", (2, 3), rng).tolist() == [[4, 1, 1], [1, 4, 1]]
    assert templates.filled_table("disagree", (2, 2, 2), rng).ravel().tolist() == [1, *[4] * 6, 1]
    assert set(templates.filled_table("random", (40, 40), rng).ravel()) == set(range(1, 10))


@pytest.mark.parametrize(("shape", "busiest"), [("chain", 2), ("star", 6)])
def test_starting_trees(shape, busiest):
    model = templates.tree(shape, 6, np.random.default_rng(0))
    assert len(bpviz.infer(model).trace) == 22
    assert np.bincount([variable for _, variable in model.links]).max() == busiest
