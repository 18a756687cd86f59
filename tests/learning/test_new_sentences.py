"""Typed sentences are split as the corpus was, and a tagger in the trellis tags them."""

import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.formats.models.model_file import read_model
from bpviz.formats.tagger_file import write_tagger
from bpviz.learning.generative import train_hmm, train_logistic
from bpviz.learning.sentences import Sentence
from bpviz.learning.tagger import train_tagger
from bpviz.model.chains.chain import chain_of
from bpviz.scenes.learning import tagger as page
from bpviz.scenes.learning.settings import TaggerSettings
from bpviz.scenes.trellis.tables import sequence_of
from bpviz.server.operations.chains import set_sequence
from tests.test_cli import run

LINES = [
    "Yes/INTJ ,/PUNCT we/PRON won/VERB !/PUNCT",
    "We/PRON do/AUX n't/PART know/VERB the/DET U.S./PROPN ./PUNCT",
    "Anna/PROPN 's/PART well/ADV -/PUNCT known/VERB e-mail/NOUN won/VERB ./PUNCT",
]
CORPUS = [Sentence(*zip(*(w.split("/") for w in line.split()), strict=True)) for line in LINES]


@pytest.fixture(scope="module")
def tagger():
    return train_tagger(CORPUS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Yes, we won!", "Yes , we won !"),
        ("Yes,we won...", "Yes , we won ..."),
        ("We don’t know (the U.S.).", "We do n't know ( the U.S. ) ."),
        ("Bob's well-known e-mail", "Bob 's well - known e-mail"),
        ("we'll pay 1,000.50 at 10:30?", "we'll pay 1,000.50 at 10:30 ?"),
        ("do n't , Zoë", "do n't , Zoë"),
    ],
)
def test_a_sentence_is_split_as_the_corpus_was(tagger, text, words):
    assert tagger.words(text) == words.split()


@pytest.mark.parametrize("train", [train_tagger, train_hmm, train_logistic])
def test_every_kind_of_tagger_takes_a_string(train):
    assert train(CORPUS).tag(["Yes, we won!"]) == [CORPUS[0].tags]


def test_a_corpus_without_punctuation_gets_none():
    bare = train_tagger([Sentence(("we", "won"), ("PRON", "VERB"))])
    assert bare.words("Yes, we won!") == ["Yes", "we", "won"]


def test_one_string_is_not_a_list_of_sentences(tagger):
    with pytest.raises(InputError, match="list of sentences"):
        tagger.tag("we won")


def test_a_tagger_opened_in_the_trellis_tags_a_new_sentence(tagger, monkeypatch):
    monkeypatch.setattr(page, "training_for", lambda view: [page.Snapshot(1, tagger, None)])
    scene = page.TaggerScene(bpviz.load("rain"), TaggerSettings(sentence="Yes, we won!"))
    assert scene.words == [*CORPUS[0].words]
    model = read_model(scene.detail("model", "0")["text"])
    for text in ("Anna doesn't know # the the U.S., we do!", "won", "Yes, we won?"):
        model = set_sequence(model, text)
        found, chain = bpviz.trellis(model, "max"), chain_of(model)
        assert tuple(found.result.map.values()) == tagger.tag([text])[0]
        assert found.result.log_z == pytest.approx(bpviz.infer(tagger.graph(text)).log_z)
        assert tagger.words(sequence_of(chain)["text"]) == tagger.words(text)


def test_the_command_tags_a_sentence(tagger, tmp_path):
    (saved := tmp_path / "tagger.json").write_text(write_tagger(tagger))
    assert run("tag", saved, "--sentence", "Yes, we won!").output == f"{LINES[0]}\n"
