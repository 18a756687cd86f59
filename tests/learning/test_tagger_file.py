"""Saved taggers."""

import json

import numpy as np
import pytest

from bpviz import InputError
from bpviz.formats.tagger_file import read_tagger, write_tagger
from bpviz.learning.tagger import train_tagger
from tests.learning.test_tagger import CORPUS, ONE_WORD, sentence

SMALL = {
    "format": 1,
    "tags": ["n", "v"],
    "templates": ["word"],
    "objective": 0,
    "transitions": [[0, 1], [1, 0]],
    "features": {"word=go": [0, 2]},
}


@pytest.mark.parametrize("neural", [False, True])
def test_round_trip(neural):
    tagger = train_tagger([*CORPUS, sentence('naïve "=" \\', "é n n")], neural=neural)
    text = write_tagger(tagger)
    for content in (text, text.encode(), text.encode("utf-8-sig")):
        np.testing.assert_equal(vars(read_tagger(content)), vars(tagger))
    assert write_tagger(read_tagger(text)) == text


def test_a_tagger_with_no_features():
    assert read_tagger(write_tagger(train_tagger(ONE_WORD, ["capital"]))).weights.shape == (0, 2)


def test_a_file_written_by_hand():
    assert read_tagger(json.dumps(SMALL)).tag([["go", "home"]]) == [("v", "n")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "reads format 1"),
        ({"format": True}, '"format"'),
        ({"tags": []}, '"tags"'),
        ({"tags": ["n", "n"]}, "Two tags"),
        ({"templates": ["os.system"]}, "no template named"),
        ({"templates": ["word", "word"]}, "twice"),
        ({"transitions": [[0, 1]]}, '"transitions" has 1 row, but the tagger has 2 tags'),
        ({"transitions": [[0, 1], [1]]}, 'Row 2 of "transitions" has 1 weight'),
        ({"features": {"word=go": [1]}}, 'Feature "word=go" has 1 weight'),
        ({"features": {"word=go": [1, "2"]}}, 'item 2 of "word=go"'),
        ({"features": {"word=go": [1, float("nan")]}}, 'item 2 of "word=go"'),
        ({"features": {"word=go": [1, 1e300]}}, 'item 2 of "word=go"'),
        ({"features": {"word=go": [1, 10**400]}}, 'item 2 of "word=go"'),
        ({"features": {"next=go": [1, 2]}}, "none of the templates"),
        ({"network": {"bias": [0], "output": [[1, 2]]}}, "1 hidden unit"),
        ({"network": 3}, "should be an object"),
        ({"extra": 1}, '"extra"'),
    ],
)
def test_bad_fields(change, message):
    with pytest.raises(InputError, match=message):
        read_tagger(json.dumps(SMALL | change))


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"[]", b'{"variables": {}}', b'{"tags": []}', b"\x80\x04", b"[" * 10**5],
    ids=range(7),
)
def test_files_that_are_not_taggers(content):
    with pytest.raises(InputError):
        read_tagger(content)
