"""Input that is valid at first sight, and could otherwise fail far from where it was read."""

import json

import pytest

from bpviz import GaussianFactor, InputError
from bpviz.formats.models.model_file import from_document, read_model
from bpviz.formats.tagger_file import read_tagger
from bpviz.model.gaussian import edits as gaussian_edits
from bpviz.server.operations import gaussian as gaussian_operations
from tests.fuzz.samples import GAUSSIAN, TAGGER


@pytest.mark.parametrize("read", [read_model, read_tagger])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"title": "\\ud83d"}', r"\\ud83d, which is only half of a character"),
        (b'{"title": "\x81"}', "not text in UTF-8, UTF-16 or Windows-1252"),
        (b"```json\n{}\n```", "backticks"),
        (b'{"a": 1,}', "remove the comma"),
        (b'{"a": 1, "a": 2}', '"a" is repeated'),
        (b"9" * 5000, "too many digits"),
    ],
)
def test_every_kind_of_json_file_words_a_fault_alike(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_whole_character_may_be_written_as_two_halves():
    text = '\ufeff{"title": "\\ud83d\\ude00", "variables": {}, "factors": []}'
    assert read_model(text).about["title"] == "😀"


def test_a_format_given_as_text_is_not_taken_for_another_version():
    with pytest.raises(InputError, match='"format" should be a whole number'):
        read_tagger(json.dumps(TAGGER | {"format": "1"}))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"variables": {"A": "real.", "B": "real"}}, 'A must be "real", not "real."'),
        ({"factors": [{"scope": ["A"], "mean": [None], "covariance": 1}]}, '"null" is not a'),
        ({"factors": [{"scope": ["A"], "mean": 1e99, "covariance": 1e-308}]}, "too near 0"),
        ({"factors": [{"scope": ["A"], "variance": 1e-200}]}, "at least 1e-100, not 1e-200"),
    ],
)
def test_a_gaussian_file_is_refused_for_its_real_fault(change, cause):
    with pytest.raises(InputError, match=cause):
        from_document(GAUSSIAN | change)


@pytest.mark.parametrize("part", "ΛηΣμ")
def test_a_huge_entry_is_refused_before_it_is_worked_with(part):
    with pytest.raises(InputError, match="within ±1e"):
        gaussian_operations.enter_joint(from_document(GAUSSIAN), part, {0: "1.7e308"})


def test_a_factor_with_next_to_no_precision_offers_a_fresh_start_in_the_other_forms():
    flat = GaussianFactor("f", ["x"], 1e-308, 3)
    assert gaussian_edits.parts_of(flat, "conditional")["variance"] == 1
    assert gaussian_edits.parts_of(flat, "standard")["covariance"] == 1
