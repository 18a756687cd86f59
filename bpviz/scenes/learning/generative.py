"""Generative beside discriminative: an HMM and a CRF, and naive Bayes and logistic regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz import background, progress
from bpviz.explain import markup
from bpviz.explain.markup import Block, Panel, name
from bpviz.inference.trellis import Trellis, trellis
from bpviz.learning.generative import (
    UNKNOWN,
    HmmTagger,
    train_hmm,
    train_logistic,
    train_naive_bayes,
)
from bpviz.learning.scoring import Score, score
from bpviz.model.graph import FactorGraph
from bpviz.scenes.learning import corpora
from bpviz.scenes.learning.settings import CorpusSettings, CrfSettings
from bpviz.scenes.learning.tagger import training_for
from bpviz.scenes.scene import Outline
from bpviz.stages.trellis import brief_trellis

_SYMBOLS_SHOWN = 5
_MOST_TAGS_DRAWN = 9


def counted_hmm(source: str) -> tuple[HmmTagger, Score]:
    """An HMM tagger estimated by counting, and its score on the held-out sentences."""
    training, held_out = corpora.halves(source)
    hmm = train_hmm(training)
    return hmm, score(held_out, hmm.tag([sentence.words for sentence in held_out]))


def one_output(source: str, templates: tuple[str, ...]) -> dict[str, tuple[Any, Score]]:
    """Naive Bayes and logistic regression by name, each with its held-out score."""
    (training, held_out), found = corpora.halves(source), dict[str, tuple[Any, Score]]()
    for label, train in (
        ("Naive Bayes", train_naive_bayes),
        ("Logistic regression", train_logistic),
    ):
        progress.report(label, len(found) / 2)
        model = train(training, templates)
        found[label] = model, score(held_out, model.tag([sentence.words for sentence in held_out]))
    return found


class _WordByWord(corpora.CorpusScene):
    """Two models of one sentence, with a step for each word and then their scores."""

    settings: CorpusSettings
    words: Sequence[str]
    trellises: dict[str, Trellis]
    scores: dict[str, Score]
    opening: str
    lesson: str

    @property
    def phases(self) -> tuple[tuple[str, int], ...]:  # type: ignore[override]
        """A step for each word, and one for the scores."""
        return ("words", len(self.words)), ("", 1)

    def outline(self) -> Outline:
        stages = []
        for label, shown in self.trellises.items():
            peaks = np.max(shown.smoothed, axis=0)
            rows = sorted(np.argsort(-peaks, kind="stable")[:_MOST_TAGS_DRAWN].tolist())
            part = f": the likeliest {len(rows)} of {len(peaks)} tags" * (len(rows) < len(peaks))
            identity = f"{label} {len(self.words)} {len(rows)}"
            stages.append(brief_trellis(identity, [shown], rows) | {"title": [label, part]})
        return {"stages": stages, "stacked": True, "headline": []}

    def step(self, taken: int) -> Panel:
        if 0 < taken < self.steps:
            return markup.panel(
                self.kicker(taken),
                *self.explain(taken - 1),
                *[markup.Focus(column=taken - 1, shadeColumn=True)] * 2,
            )
        blocks = [
            markup.text(self.lesson),
            corpora.scores_sheet(self.scores),
            *corpora.provenance(self.settings),
        ]
        if taken:
            return markup.panel(
                self.kicker(taken),
                ["Both were trained on the same sentences, and tested on the same others."],
                blocks,
            )
        return markup.panel(
            "Generative and discriminative", [markup.PRESS_PLAY, self.opening], blocks
        )

    def explain(self, t: int) -> tuple[markup.Rich, list[Block]]:
        raise NotImplementedError


class HmmScene(_WordByWord):
    """An HMM beside a CRF."""

    opening = "Once the words are given, an HMM is a chain just like a CRF’s."
    lesson = (
        "An HMM models p(words, tags), so each tag’s row of emissions must sum to 1 and "
        "can look at "
        "one word only. A CRF models p(tags | words), so its potentials are free, and its features "
        "may overlap and read the whole sentence."
    )

    def __init__(self, model: FactorGraph, settings: CrfSettings) -> None:
        self.hmm, hmm_score = background.outcome(counted_hmm, corpora.source_of(settings))
        _, self.crf, crf_score = training_for(settings)[-1]
        self.settings, self.words = settings, corpora.words_of(settings, self.crf)
        self.scores = {"HMM": hmm_score, "CRF": crf_score}
        self.trellises = {
            "HMM": trellis(self.hmm.graph(self.words)),
            "CRF": trellis(self.crf.graph(self.words)),
        }

    def explain(self, t: int) -> tuple[markup.Rich, list[Block]]:
        hmm, word = self.hmm, self.words[t]
        first = max(0, min(t - _SYMBOLS_SHOWN // 2, len(self.words) - _SYMBOLS_SHOWN))
        symbols = list(
            dict.fromkeys(map(hmm.symbol_of, self.words[first : first + _SYMBOLS_SHOWN]))
        )
        columns = hmm.emission[:, [hmm.symbols.index(symbol) for symbol in symbols]]
        cells = [f"{p:.2g}".replace("e-0", "e-") for p in columns.ravel()]
        table = markup.table(
            {"tag": hmm.tags, "word": symbols}, ["emit"], ["tag", "word"], cells, "in2"
        )
        table["lit"] = list(range(symbols.index(hmm.symbol_of(word)), len(cells), len(symbols)))
        sentence = [
            "Seeing ",
            name(word),
            f" keeps one of the emission table’s {len(hmm.symbols):,} columns. That is "
            "the HMM’s ψ here.",
            f" The word is new, so its column is {UNKNOWN}." * (hmm.symbol_of(word) == UNKNOWN),
        ]
        weights = corpora.contributions_sheet(
            self.crf.tags,
            self.crf.contributions(self.words, t),
            self.trellises["CRF"].smoothed[t],
            "the CRF’s ψ",
        )
        return sentence, [markup.tables(table), weights]


class BayesScene(_WordByWord):
    """Naive Bayes beside logistic regression."""

    opening = "With one output, an HMM is naive Bayes and a CRF is logistic regression."
    lesson = (
        "Both tag each word alone, by adding a weight for each of the CRF’s features, where the "
        "HMM saw only the word. Naive Bayes counts its "
        "weights as if the features were independent, so overlapping ones are counted twice and it "
        "tends to be too sure. Logistic regression fits them together."
    )

    def __init__(self, model: FactorGraph, settings: CorpusSettings) -> None:
        found = background.outcome(
            one_output, corpora.source_of(settings), corpora.templates_of(settings)
        )
        self.models = {label: model for label, (model, _) in found.items()}
        self.settings, self.words = settings, corpora.words_of(settings, self.models["Naive Bayes"])
        self.scores = {label: held_out for label, (_, held_out) in found.items()}
        self.trellises = {
            label: trellis(model.graph(self.words)) for label, model in self.models.items()
        }

    def outline(self) -> Outline:
        outline = super().outline()
        for stage in outline["stages"]:
            stage["shapes"] = [shape for shape in stage["shapes"] if shape["kind"] == "boxes"]
        return outline

    def explain(self, t: int) -> tuple[markup.Rich, list[Block]]:
        sheets = [
            corpora.contributions_sheet(
                model.tags,
                model.contributions(self.words, t),
                model.posterior(self.words, t),
                label,
            )
            for label, model in self.models.items()
        ]
        return [
            "The same features of ",
            name(self.words[t]),
            ", with weights found in two ways.",
        ], sheets
