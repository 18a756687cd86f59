"""Taggers, their generative peers, and scoring."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from bpviz import InputError
from bpviz.formats.conll import load_corpus
from bpviz.learning.crf.templates import TEMPLATES, features_at
from bpviz.learning.generative import UNKNOWN, train_hmm, train_logistic, train_naive_bayes
from bpviz.learning.scoring import score
from bpviz.learning.sentences import Sentence, split
from bpviz.learning.tagger import SIGMA, train_tagger
from bpviz.model.chains.chain import chain_of
from bpviz.model.chains.free_chain import takes_words


def sentence(words, tags):
    return Sentence(tuple(words.split()), tuple(tags.split()))


CORPUS = [
    sentence("Time flies", "n v"),
    sentence("the flies like time", "d n v n"),
    sentence("Go", "v"),
    sentence("time the flies", "v d n"),
]
ONE_WORD = [sentence("go", "v"), sentence("time", "n")]
TRAINERS = {
    "linear": train_tagger,
    "neural": lambda corpus: train_tagger(corpus, neural=True),
    "hmm": train_hmm,
    "naive Bayes": train_naive_bayes,
    "logistic": train_logistic,
}


def log_weights(tagger, words):
    graph = tagger.graph(words)
    paths = itertools.product(tagger.tags, repeat=len(words))
    return {path: graph.log_weight(dict(zip(graph.variables, path, strict=True))) for path in paths}


def test_templates():
    assert features_at(TEMPLATES, ["Ask", "McCoy-2"], 1) == [
        *("bias", "word=mccoy-2", "suffix2=-2", "suffix3=y-2", "capital", "previous=ask"),
        *("next=<end>", "shape=XxXx-9", "prefix=mcc", "suffix1=2"),
    ]


def test_the_objective_is_the_penalised_log_likelihood():
    tagger, total = train_tagger(CORPUS, iterations=5), 0
    for words, tags in CORPUS:
        weights = log_weights(tagger, words)
        total += weights[tags] - np.logaddexp.reduce([*weights.values()])
    penalty = ((tagger.weights**2).sum() + (tagger.transitions**2).sum()) / (2 * SIGMA**2)
    assert tagger.objective == pytest.approx(total - penalty)


@pytest.mark.parametrize("name", ["linear", "neural", "hmm"])
def test_tags_are_the_best_path_of_the_graph(name):
    tagger = TRAINERS[name](CORPUS)
    texts = [["flies"], ["time", "flies", "like", "unheard"], ["the", "time"]]
    for words, tags in zip(texts, tagger.tag(texts), strict=True):
        weights = log_weights(tagger, words)
        assert weights[tags] == pytest.approx(max(weights.values()))


@pytest.mark.parametrize("name", TRAINERS)
def test_one_word_and_empty_sentences(name):
    tagger = pickle.loads(pickle.dumps(TRAINERS[name](ONE_WORD)))
    assert tagger.tag([["go"], [], ["time"]]) == [("v",), (), ("n",)]
    assert tagger.tag([]) == []
    assert len(tagger.tag([["go", "time"]])[0]) == 2
    assert TRAINERS[name]([sentence("a b", "x x")]).tag([["c", "a"]]) == [("x", "x")]


@pytest.mark.parametrize("name", TRAINERS)
def test_held_out_accuracy(name):
    training, held_out = split(load_corpus("parts-of-speech"))
    assert score(held_out, TRAINERS[name](training).tag([s.words for s in held_out])).accuracy > 0.7


@pytest.mark.parametrize("neural", [False, True])
def test_contributions_sum_to_the_log_potential(neural):
    tagger, words = train_tagger(CORPUS, neural=neural), ["Unheard", "flies"]
    for position, word in enumerate(words):
        total = sum(row for _, row in tagger.contributions(words, position))
        np.testing.assert_allclose(np.exp(total), tagger.graph(words).factor(word).table)


def test_the_graph_is_a_chain_with_finite_weights_and_distinct_names():
    tagger = train_tagger(CORPUS)
    words = ["the", "start", "the", "trans2", "the#2", "a\u200bb", "x" * 500]
    graph = replace(tagger, weights=tagger.weights * 1e4).graph(words)
    names = [factor.name for factor in graph.factors if len(factor.scope) == 1]
    assert names[:5] == ["the", "start#2", "the#2", "trans2#2", "the#2#2"]
    assert takes_words(chain_of(graph))
    assert len(chain_of(tagger.graph(["go"]))) == 1


def test_reports_climb_and_can_cancel():
    seen = []
    tagger = train_tagger(CORPUS, iterations=4, report=seen.append)
    values = [step.objective for step in seen]
    assert len(values) == 4
    assert values == sorted(values)
    assert tagger.objective == values[-1]
    with pytest.raises(ZeroDivisionError):
        train_tagger(CORPUS, report=lambda _: 1 / 0)


def test_templates_that_never_fire():
    assert train_tagger(ONE_WORD, ["capital"]).tag([["Go"]]) == [("n",)]
    assert train_naive_bayes(ONE_WORD, ["capital"]).tag([["Go"]]) == [("n",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no tagged words"),
        (([sentence("a b", "x")],), "Sentence 1 has 2 words and 1 tag"),
        ((CORPUS, ["wrod"]), 'no template named "wrod"'),
        ((CORPUS, []), "at least one template"),
        ((CORPUS, ["word"], False, 0), "σ"),
    ],
)
def test_bad_training_input(arguments, message):
    with pytest.raises(InputError, match=message):
        train_tagger(*arguments)


def test_conditioning_slices_the_emission_table():
    hmm = train_hmm(CORPUS)
    np.testing.assert_allclose(hmm.emission.sum(axis=1), 1)
    assert (hmm.symbol_of("TIME"), hmm.symbol_of("unheard")) == ("time", UNKNOWN)
    column = hmm.emission[:, hmm.symbols.index("flies")]
    np.testing.assert_allclose(hmm.graph(["flies"]).factor("flies").table, column)


def test_naive_bayes_by_hand():
    corpus = [sentence("a a b", "x x y")]
    joint = np.array([2 / 3 * 2.1 / 2.2, 1 / 3 * 0.1 / 1.2])
    found = train_naive_bayes(corpus, ["word"]).posterior(["a"], 0)
    np.testing.assert_allclose(found, joint / joint.sum())


@pytest.mark.parametrize("train", [train_naive_bayes, train_logistic])
def test_contributions_give_the_posterior(train):
    model, words = train(CORPUS), ["the", "flies"]
    weights = np.exp(sum(row for _, row in model.contributions(words, 1)))
    np.testing.assert_allclose(model.posterior(words, 1), weights / weights.sum())


@pytest.mark.parametrize(
    ("truth", "predicted", "f1"),
    [
        ("B-P I-P O B-L", "B-P I-P O B-L", 1),
        ("B-P I-P O B-L", "B-P O O B-L", 1 / 2),
        ("B-P I-P O B-L", "B-P B-P O B-L", 2 / 5),
        ("B-P I-P O B-L", "B-L I-L O O", 0),
        ("B-P I-P O B-L", "I-P I-P O I-L", 1),
        ("B-P B-L", "B-P I-L", 1),
        ("B I O", "O O O", 0),
        ("O O", "O O", None),
        ("NOUN VERB", "NOUN NOUN", None),
    ],
)
def test_entity_f1(truth, predicted, f1):
    assert score([sentence(truth, truth)], [predicted.split()]).entity_f1 == f1


def test_an_entity_ends_with_its_sentence():
    truth = [sentence("a", "B-P"), sentence("b", "B-P")]
    assert score(truth, [["B-P"], ["I-P"]]).entity_f1 == 1


def test_confusion_has_the_truth_down():
    found = score([sentence("a b c", "n n new")], [("n", "v", "v")])
    assert (found.accuracy, found.tags) == (1 / 3, ("n", "new", "v"))
    assert found.confusion.tolist() == [[1, 0, 1], [0, 0, 1], [0, 0, 0]]
    with pytest.raises(InputError, match="one predicted tag for each word"):
        score(ONE_WORD, [("v",)])
