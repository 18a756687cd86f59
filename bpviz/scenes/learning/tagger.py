"""A linear-chain CRF being trained, seen through the trellis of one sentence."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bpviz import background, progress
from bpviz.draw.charts import Plot, line
from bpviz.draw.medium import on_screen
from bpviz.draw.scales import Axis
from bpviz.errors import listing
from bpviz.explain import markup
from bpviz.explain.markup import Block, Focus, Panel, name
from bpviz.formats.disk import uploaded
from bpviz.formats.models.model_writing import write_model
from bpviz.formats.tagger_file import read_tagger, write_tagger
from bpviz.formats.typed.tagged_sentence import carrying
from bpviz.inference.trellis import Trellis, trellis
from bpviz.learning.optimisers import Move
from bpviz.learning.scoring import Score
from bpviz.learning.tagger import Tagger, Training
from bpviz.model.graph import FactorGraph
from bpviz.scenes.controls import fetch_buttons
from bpviz.scenes.details import Detail
from bpviz.scenes.learning import corpora
from bpviz.scenes.learning.base import MILLISECONDS_PER_STEP
from bpviz.scenes.learning.settings import CrfSettings, TaggerSettings
from bpviz.scenes.scene import Outline, number_below
from bpviz.stages.charts import chart_stage
from bpviz.stages.trellis import brief_trellis
from bpviz.stages.types import Stage

_ITERATIONS = 60
_SNAPSHOTS = 16
_ON_SGD = (
    "SGD takes the sentences in a random order, one at a time (or a few, in a large corpus). For "
    "each, it adds a small multiple of observed minus expected feature counts to the weights. A "
    "pass goes through them all once."
)


class Snapshot(NamedTuple):
    """The tagger as it was after some iteration, with its score."""

    iteration: int
    tagger: Tagger
    held_out: Score


def train_in_snapshots(
    source: str, templates: tuple[str, ...], neural: bool, optimiser: str
) -> list[Snapshot]:
    """Snapshots close together at first, where most changes, and then further apart."""
    sentences, held_out = corpora.halves(source)
    training = Training(sentences, templates, neural)
    wanted = {round(n) for n in np.geomspace(1, _ITERATIONS, _SNAPSHOTS)}
    kept: dict[int, Move] = {}

    def report(move: Move) -> None:
        done = move.iteration
        progress.report(f"Training, iteration {done}", 0.8 * done / _ITERATIONS)
        if done in wanted:
            kept[done] = move

    final = training.run(optimiser, _ITERATIONS, report)
    snapshots: list[Snapshot] = []
    for iteration, move in (kept | {final.iteration: final}).items():
        tagger = training.tagger(move)
        progress.report("Scoring held-out sentences", 0.8 + 0.2 * len(snapshots) / len(wanted))
        snapshots.append(Snapshot(iteration, tagger, corpora.tested(tagger, held_out)))
    return snapshots


def saved_snapshot(source: str, file: str) -> list[Snapshot]:
    """A saved tagger as the only snapshot, scored on the corpus's held-out sentences."""
    tagger, held_out = read_tagger(uploaded(file)), corpora.halves(source)[1]
    return [Snapshot(0, tagger, corpora.tested(tagger, held_out))]


def training_for(settings: CrfSettings) -> list[Snapshot]:
    """The snapshots of the training that the settings ask for, which is done only once."""
    source, templates = corpora.source_of(settings), corpora.templates_of(settings)
    return background.outcome(
        train_in_snapshots, source, templates, settings.neural, settings.optimiser
    )


class TaggerScene(corpora.CorpusScene):
    """A step for each snapshot of the training, with the weights behind one word’s tag."""

    def __init__(self, model: FactorGraph, settings: TaggerSettings) -> None:
        self.settings, by_sgd = settings, settings.optimiser == "sgd" and not settings.tagger
        self.unit, units = ("pass", "passes") if by_sgd else ("iteration", "iterations")
        if file := settings.tagger:
            self.snapshots = background.outcome(saved_snapshot, corpora.source_of(settings), file)
        else:
            self.snapshots = training_for(settings)
        self.words = corpora.words_of(settings, self.snapshots[-1].tagger)
        clicked = number_below(len(self.words), settings.subject)
        self.position = min(1, len(self.words) - 1) if clicked is None else clicked
        self.graphs = [snapshot.tagger.graph(self.words) for snapshot in self.snapshots]
        self.trellises = [trellis(graph) for graph in self.graphs]
        viterbi = (Trellis(summed.chain, "max") for summed in self.trellises)
        self.paths = [best.path_of(best.result.map or {}) for best in viterbi]
        self.rows, self.part = self._tags_drawn()
        self.phases = ((units, len(self.snapshots) - 1), ("", 1))

    def _tags_drawn(self) -> tuple[list[int], str]:
        """Every tag that is ever on the best path, and as many likely others as fit."""
        peaks = np.max(self.trellises[-1].smoothed, axis=0)
        on_path = {state for path in self.paths for state in path}
        peaks[[*on_path]] += 1
        rows = sorted({*corpora.likeliest_tags(peaks)[0], *on_path})
        return rows, f"The likeliest {len(rows)} of {len(peaks)} tags" * (len(rows) < len(peaks))

    def outline(self) -> Outline:
        xs = [snapshot.iteration for snapshot in self.snapshots]
        axis = Axis((0, xs[-1] + 1), self.unit)
        objective = line(xs, [snapshot.tagger.objective for snapshot in self.snapshots], 0)
        accuracy = line(xs, [snapshot.held_out.accuracy for snapshot in self.snapshots], 2)
        plots = [
            Plot("Penalised log-likelihood", [objective], axis),
            Plot("Held-out accuracy", [accuracy], axis, Axis(percent=True)),
        ]
        # A trellis of another shape is another stage, which the camera fits afresh.
        shape = len(self.words), len(self.rows), not self.settings.tagger
        stages: list[Stage] = [brief_trellis(f"tagger {shape}", self.trellises, self.rows)]
        if self.part:
            stages[0]["title"] = [self.part]
        if not self.settings.tagger:
            stages.append(
                chart_stage("training", plots, [*xs, xs[-1]], (900, 190)) | {"grow": 0.55}
            )
        return {
            "stages": stages,
            "stacked": True,
            "headline": [f"finally {self.snapshots[-1].held_out.accuracy:.1%} right"],
            "pace": MILLISECONDS_PER_STEP,
        }

    def step(self, taken: int) -> Panel:
        at, t = min(taken, len(self.snapshots) - 1), self.position
        path, accuracy = (
            [*map(self.rows.index, self.paths[at])],
            self.snapshots[at].held_out.accuracy,
        )
        picked = [state if n == t else None for n, state in enumerate(path)]
        buttons = fetch_buttons(
            ("Open in the trellis", f"model:{at}", "trellis"),
            ("Open in the studio", f"model:{at}", "studio"),
            ("Save the tagger", "tagger:", "tagger.json"),
        )
        buttons["options"].append({"label": ["Open a tagger"], "upload": "tagger"})
        kicker = f"Step {taken} of {self.steps} · {accuracy:.1%} of held-out words right"
        sentence, blocks = self._weights(at)
        blocks = [*self._strange_tags(), *blocks, buttons]
        if taken == self.steps:
            kicker, blocks = self.kicker(taken), [*blocks, *self._results()]
            sentence.append(
                f" It tags {accuracy:.1%} of the words in the test sentences correctly."
            )
            sentence += [on_screen(" Press Play to watch it learn.")] * (not self.settings.tagger)
        elif self.unit == "pass":
            blocks.append(markup.quiet(_ON_SGD))
        return markup.panel(kicker, sentence, blocks, Focus(path=path, column=t, picked=picked))

    def _results(self) -> list[Block]:
        score = self.snapshots[-1].held_out
        return [
            corpora.scores_sheet({"CRF": score}),
            corpora.confusion_block(score),
            corpora.provenance(self.settings),
        ]

    def _weights(self, at: int) -> tuple[list[Any], list[Block]]:
        (iteration, tagger, _), t = self.snapshots[at], self.position
        now, final = (" ".join(tagger.tags[state] for state in self.paths[n]) for n in (at, -1))
        when = (
            "The saved tagger"
            if self.settings.tagger
            else f"After {self.unit} {iteration}, the tagger"
        )
        sentence = [f"{when} chooses the tags ", name(now), "."]
        if final != now:
            sentence += [" At the end of training, it chooses ", name(final), "."]
        said = markup.text(
            "These weights add up to the log-potential at ",
            name(self.words[t]),
            ". The probability also depends on the other words.",
            on_screen(" Click another word’s column to see its weights."),
        )
        rows, shares = tagger.contributions(self.words, t), self.trellises[at].smoothed[t]
        heading = "hidden unit" if tagger.neural else "feature"
        return sentence, [said, corpora.contributions_sheet(tagger.tags, rows, shares, heading)]

    def _strange_tags(self) -> list[Block]:
        """An opened tagger may be for another task than the corpus that it is scored on."""
        _, tagger, held_out = self.snapshots[-1]
        strange = [tag for tag in held_out.tags if tag not in tagger.tags]
        if not (self.settings.tagger and strange):
            return []
        said = f"The corpus has tags that this tagger never gives: {listing(strange)}."
        return [markup.text(said, tone="warning")]

    def detail(self, kind: str, subject: str) -> Detail | None:
        if kind == "tagger":
            return {"type": "file", "text": write_tagger(self.snapshots[-1].tagger)}
        at = number_below(len(self.snapshots), subject)
        if at is None or kind != "model":
            return None
        iteration, tagger, _ = self.snapshots[at]
        saved = self.settings.tagger
        title = "The saved tagger" if saved else f"The tagger at {self.unit} {iteration}"
        model = carrying(replace(self.graphs[at], about={"title": title}), tagger)
        return {"type": "file", "text": write_model(model)}
