import codecs
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpviz
from bpviz import InputError
from bpviz.draw.layout import placed
from bpviz.formats import share_link
from bpviz.formats.models.examples import example_names
from bpviz.formats.models.model_file import from_document, read_model
from bpviz.formats.models.model_writing import to_document, write_model
from bpviz.model.edits import set_root
from tests import oracle

RAIN = {
    "variables": {"Rain": ["yes", "no"], "Wet": ["yes", "no"]},
    "factors": [
        {"name": "prior", "scope": ["Rain"], "table": [1, 4]},
        {"name": "link", "scope": ["Rain", "Wet"], "table": [[9, 1], [2, 8]]},
    ],
    "evidence": {"Wet": "yes"},
}
TEXT = json.dumps(RAIN)


@given(oracle.forests(), st.data())
def test_a_written_model_reads_back_the_same(model, data):
    model = placed(set_root(model, data.draw(st.sampled_from(model.nodes)).id))
    again = read_model(write_model(model))
    assert (again.variables, again.evidence) == (model.variables, model.evidence)
    assert (again.root, again.positions) == (model.root, model.positions)
    for one, other in zip(again.factors, model.factors, strict=True):
        assert (one.name, one.scope) == (other.name, other.scope)
        np.testing.assert_array_equal(one.table, other.table)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + json.dumps(RAIN, indent=1).replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("variables", "Variables").replace("scope", "SCOPE"),
        TEXT.replace("[1, 4]", '["1/5", "0,8"]'),
        TEXT.replace('"name": "prior", ', ""),
        TEXT.replace('{"Wet": "yes"}', '{"Wet": [1, 0], "Rain": null}'),
        TEXT.replace('"evidence"', '"author": {"name": "Ada"}, "evidence"'),
    ],
)
def test_files_as_people_save_them(content):
    assert bpviz.infer(read_model(content)).marginals["Rain"][0] == pytest.approx(9 / 17)


def test_states_may_be_numbers_and_unknown_keys_are_kept():
    model = from_document(
        {"variables": {"X": [0, 1]}, "factors": [], "evidence": {"X": 1}, "by": 7}
    )
    assert (model.evidence, to_document(model)["by"]) == ({"X": "1"}, 7)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[1, 4]", "[1, -4]", r"Factor prior has a negative entry \(-4 at Rain=no\)"),
        ("[2, 8]", "[NaN, 8]", r"Factor link has a NaN entry \(nan at Rain=no, Wet=yes\)"),
        ("[2, 8]", "[Infinity, 8]", "infinite entry"),
        ("[2, 8]", "[1e-400, 8]", '"1e-400" is out of range'),
        ("[2, 8]", f"[1{'0' * 400}, 8]", "not a grid of numbers"),
        ("[2, 8]", "[true, 8]", 'link at Rain=no, Wet=yes, "true" is not a number'),
        ("[2, 8]", "[null, 8]", '"null" is not a number'),
        ("[2, 8]", "[2, 8, 1]", "wrong shape: at Rain=no it has 3 entries where Wet has 2 states"),
        ("[[9, 1], [2, 8]]", "[9, 1, 2, 8]", "wrong shape: it has 4 entries where Rain has 2"),
        ("[1, 4]", "[[1], [4]]", "wrong shape"),
        ('["Rain"]', '["rain"]', 'unknown variable, "rain". Did you mean "Rain"'),
        ('["Rain", "Wet"]', '["Rain", "Rain"]', "Rain in its scope twice"),
        ('"link"', '"prior"', 'Two factors are named "prior"'),
        ('"Wet": ["yes", "no"]', '"Rain": ["a", "b"]', '"Rain" is repeated'),
        ('"Wet": ["yes", "no"]', '"Wet": ["yes", "yes"]', 'Two states of Wet are named "yes"'),
        ('"Wet": "yes"', '"Wet": "damp"', 'no state "damp"'),
        ('"Wet": "yes"', '"Damp": "yes"', 'unknown variable, "Damp"'),
        ('"evidence"', '"evidance"', 'Did you mean "evidence"'),
        ('"evidence"', '"format": 2, "evidence"', "needs a newer bpviz"),
        ('"evidence"', '"root": "Sun", "evidence"', 'named "Sun"'),
        ('"evidence"', '"positions": {"Wet": [NaN, 0]}, "evidence"', '"Wet" of "positions"'),
        (', "table": [1, 4]', "", 'prior needs a "table"'),
        ('"scope": ["Rain"], ', "", '"scope" of item 1 of "factors" is missing'),
        ('"table": [1, 4]', '"same_as": "link"', '"link", which is not above it'),
        ('"table": [[9, 1], [2, 8]]', '"same_as": "prior"', "wrong shape: it is a list of 2"),
        ('"prior"', '"pri\\nor"', "one line of printable text"),
        ("[1, 4]", "[1, 4,]", "line 1, column .*comma"),
        ('"prior"', "'prior'", "straight double quotes"),
        (TEXT, TEXT[:-1], "ends before its brackets are closed"),
        (TEXT, "", "empty"),
        (TEXT, "[]", "is a JSON object"),
        (TEXT, "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:24],
)
def test_a_broken_file_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_model(TEXT.replace(old, new))


def test_a_table_past_the_limit_is_refused_before_it_is_built():
    variables = {f"v{i}": list("abcdefgh") for i in range(20)}
    with pytest.raises(InputError, match="the limit is 16,777,216"):
        from_document({"variables": variables, "factors": [{"scope": [*variables], "table": []}]})


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["Rain", "yes", ""]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["Wet", "x"]), inner)
    ),
    max_leaves=6,
)


@given(
    st.sampled_from(["format", "title", "root", "positions", *RAIN, "name", "scope", "table"]),
    json_values,
)
def test_any_value_anywhere_gives_a_model_or_a_clear_error(key, value):
    document = json.loads(TEXT)
    (document["factors"][1] if key in ("name", "scope", "table") else document)[key] = value
    try:
        outcome = write_model(read_model(json.dumps(document)))
    except InputError as error:
        outcome = str(error)
    assert outcome.endswith(("}\n", ".", "?"))


@pytest.mark.parametrize("name", example_names())
def test_every_example_says_what_to_notice(name):
    assert {"title", "note"} <= bpviz.load(name).about.keys()


def test_what_the_examples_claim_is_so():
    meeting = bpviz.infer(bpviz.load("likeliest-is-not-map"), "max")
    assert [p.argmax() for p in meeting.marginals.values()] == [0, 0]
    assert meeting.factor_marginals["meet"][0, 0] == 0
    alarm = bpviz.load("explaining-away")
    before, after = (
        bpviz.infer(alarm, evidence=e).marginals["Thief"][0] for e in ({}, {"Radio": "news"})
    )
    assert before > 0.3 > 0.05 > after


def test_a_share_link_round_trips_and_a_damaged_one_is_refused():
    code = share_link.pack(RAIN, {"step": 3})
    assert share_link.unpack(code) == (RAIN, {"step": 3})
    for damaged in (code[:-9], code[:20] + code[24:], "", "é", "AAAA"):
        with pytest.raises(InputError, match="damaged or cut short"):
            share_link.unpack(damaged)
    with pytest.raises(InputError, match="the limit is 10,000,000"):
        share_link.pack({"title": " " * 11_000_000}, {})
