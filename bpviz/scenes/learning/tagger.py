"""A linear-chain CRF being trained, seen through the trellis of one sentence."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bpviz import background, progress
from bpviz.draw.charts import Plot, line
from bpviz.draw.scales import Axis
from bpviz.errors import listing
from bpviz.explain import markup
from bpviz.explain.markup import Block, Focus, Panel, name
from bpviz.formats.disk import uploaded
from bpviz.formats.models.model_writing import write_model
from bpviz.formats.tagger_file import read_tagger, write_tagger
from bpviz.formats.typed.tagged_sentence import carrying
from bpviz.inference.trellis import trellis
from bpviz.learning.scoring import Score, score
from bpviz.learning.tagger import Tagger, train_tagger
from bpviz.model.graph import FactorGraph
from bpviz.scenes.controls import fetch_buttons
from bpviz.scenes.details import Detail
from bpviz.scenes.learning import corpora
from bpviz.scenes.learning.settings import CrfSettings, TaggerSettings
from bpviz.scenes.scene import Outline, number_below
from bpviz.stages.charts import chart_stage
from bpviz.stages.trellis import brief_trellis

_ITERATIONS = 60
_SNAPSHOTS = 16
_MILLISECONDS_PER_STEP = 700


class Snapshot(NamedTuple):
    """The tagger as it was after some iteration, with its score."""

    iteration: int
    tagger: Tagger
    held_out: Score


def trained(source: str, templates: tuple[str, ...], neural: bool) -> list[Snapshot]:
    """Snapshots close together at first, where most changes, and then further apart."""
    training, held_out = corpora.halves(source)
    wanted = {round(n) for n in np.geomspace(1, _ITERATIONS, _SNAPSHOTS)}
    kept: dict[int, Tagger] = {}
    done = 0

    def report(tagger: Tagger) -> None:
        nonlocal done
        done += 1
        progress.report(f"Training, iteration {done}", 0.8 * done / _ITERATIONS)
        kept.update({done: tagger} if done in wanted else {})

    final = train_tagger(training, templates, neural=neural, iterations=_ITERATIONS, report=report)
    snapshots: list[Snapshot] = []
    for iteration, tagger in (kept | {done: final}).items():
        progress.report("Scoring held-out sentences", 0.8 + 0.2 * len(snapshots) / len(wanted))
        snapshots.append(
            Snapshot(iteration, tagger, score(held_out, tagger.tag([s.words for s in held_out])))
        )
    return snapshots


def opened(source: str, file: str) -> list[Snapshot]:
    """A saved tagger as the only snapshot, scored on the corpus's held-out sentences."""
    tagger, held_out = read_tagger(uploaded(file)), corpora.halves(source)[1]
    return [Snapshot(0, tagger, score(held_out, tagger.tag([s.words for s in held_out])))]


def training_for(settings: CrfSettings) -> list[Snapshot]:
    """The snapshots of the training that the settings ask for, which is done only once."""
    return background.outcome(
        trained, corpora.source_of(settings), corpora.templates_of(settings), settings.neural
    )


class TaggerScene(corpora.CorpusScene):
    """A step for each snapshot of the training, with the weights behind one word’s tag."""

    def __init__(self, model: FactorGraph, settings: TaggerSettings) -> None:
        self.settings = settings
        self.snapshots = (
            background.outcome(opened, corpora.source_of(settings), settings.tagger)
            if settings.tagger
            else training_for(settings)
        )
        self.words = corpora.words_of(settings, self.snapshots[-1].tagger)
        clicked = number_below(len(self.words), settings.subject)
        self.position = min(1, len(self.words) - 1) if clicked is None else clicked
        self.graphs = [snapshot.tagger.graph(self.words) for snapshot in self.snapshots]
        self.trellises = [trellis(graph) for graph in self.graphs]
        viterbi = (trellis(graph, "max") for graph in self.graphs)
        self.paths = [best.path_of(best.result.map or {}) for best in viterbi]
        self.phases = (("iterations", len(self.snapshots) - 1), ("", 1))

    def outline(self) -> Outline:
        xs = [snapshot.iteration for snapshot in self.snapshots]
        axis = Axis((0, xs[-1] + 1), "iteration")
        plots = [
            Plot(
                "Penalised log-likelihood",
                [line(xs, [s.tagger.objective for s in self.snapshots], 0)],
                axis,
            ),
            Plot(
                "Held-out accuracy",
                [line(xs, [s.held_out.accuracy for s in self.snapshots], 2)],
                axis,
                Axis(percent=True),
            ),
        ]
        chart = (
            []
            if self.settings.tagger
            else [chart_stage("training", plots, [*xs, xs[-1]], (900, 190)) | {"grow": 0.55}]
        )
        # A trellis of another shape is another stage, which the camera fits afresh.
        shape = len(self.words), len(self.snapshots[-1].tagger.tags), bool(chart)
        return {
            "stages": [brief_trellis(f"tagger {shape}", self.trellises), *chart],
            "stacked": True,
            "headline": [f"finally {self.snapshots[-1].held_out.accuracy:.1%} right"],
            "pace": _MILLISECONDS_PER_STEP,
        }

    def step(self, taken: int) -> Panel:
        at = min(taken, len(self.snapshots) - 1)
        (iteration, tagger, held_out), t = self.snapshots[at], self.position
        path = self.paths[at]
        focus: Focus = {
            "path": path,
            "column": t,
            "picked": [state if n == t else None for n, state in enumerate(path)],
        }
        buttons = fetch_buttons(
            ("Open in the trellis", f"model:{at}", "trellis"),
            ("Open in the studio", f"model:{at}", "studio"),
            ("Save the tagger", "tagger:", "tagger.json"),
        )
        buttons["options"].append({"label": ["Open a tagger"], "upload": "tagger"})
        if taken == self.steps:
            tags = {"true": held_out.tags, "predicted": held_out.tags}
            confusion = markup.table(
                tags, [""], list(tags), [str(n or "·") for n in held_out.confusion.ravel()], "in0"
            )
            blocks = [
                *self._strange_tags(),
                corpora.scores_sheet({"CRF": held_out}),
                markup.tables(confusion),
                *corpora.provenance(self.settings),
                buttons,
            ]
            return markup.panel(
                self.kicker(taken),
                [f"It tags {held_out.accuracy:.1%} of the words in the test sentences correctly."],
                blocks,
                focus,
            )
        when = "The saved tagger" if self.settings.tagger else f"After iteration {iteration}, it"
        sentence = [f"{when} says ", name(" ".join(tagger.tags[state] for state in path)), "."]
        sheet = corpora.contributions_sheet(
            tagger.tags,
            tagger.contributions(self.words, t),
            self.trellises[at].smoothed[t],
            "hidden unit" if tagger.neural else "feature",
        )
        said = [
            "These weights add up to the log-potential at ",
            name(self.words[t]),
            ". The probability also depends on the other words. Click another word’s column to "
            "see its weights.",
        ]
        kicker = f"Step {taken} of {self.steps} · {held_out.accuracy:.1%} of held-out words right"
        blocks = [*self._strange_tags(), markup.text(*said), sheet, buttons]
        if (final := self.paths[-1]) != path:
            sentence += [
                " At the end of training, it says ",
                name(" ".join(tagger.tags[s] for s in final)),
                ".",
            ]
        return markup.panel(kicker, sentence, blocks, focus)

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
        title = (
            "The saved tagger" if self.settings.tagger else f"The tagger at iteration {iteration}"
        )
        model = carrying(replace(self.graphs[at], about={"title": title}), tagger)
        return {"type": "file", "text": write_model(model)}
