"""The learning page: one scene for each lesson, under that lesson's controls."""

from collections.abc import Callable

from bpviz.errors import InputError
from bpviz.explain import markup
from bpviz.explain.markup import Block
from bpviz.model.graph import FactorGraph
from bpviz.scenes.learning import corpora, problems
from bpviz.scenes.learning.fit import FitScene
from bpviz.scenes.learning.generative import BayesScene, HmmScene
from bpviz.scenes.learning.other_graphs import OtherGraphsScene, graph_controls
from bpviz.scenes.learning.race import RaceScene, SurfaceScene
from bpviz.scenes.learning.tagger import TaggerScene
from bpviz.scenes.scene import Scene, View
from bpviz.scenes.still import StillScene

Controls = Callable[[FactorGraph, View], list[list[Block]]]
_LESSONS: dict[str, tuple[Callable[[FactorGraph, View], Scene], Controls]] = {
    "fit": (FitScene, problems.controls_for),
    "race": (RaceScene, problems.controls_for),
    "surface": (SurfaceScene, problems.controls_for),
    "tagger": (TaggerScene, corpora.controls_for),
    "hmm": (HmmScene, corpora.controls_for),
    "bayes": (BayesScene, corpora.controls_for),
    "graphs": (OtherGraphsScene, graph_controls),
}


class LearningScene(Scene):
    """The controls stay even when the lesson cannot run, because they are the way to mend that."""

    def __init__(self, model: FactorGraph, view: View) -> None:
        self.model, self.view = model, view
        lesson, self._controls = _LESSONS[view.lesson]
        try:
            self.shown = lesson(model, view)
        except InputError as error:
            panel = markup.panel(
                "Nothing to train",
                ["This cannot be fitted as it stands."],
                [markup.text(str(error), tone="warning")],
            )
            drawn = model if self._controls is problems.controls_for else FactorGraph({}, [])
            self.shown = StillScene(drawn, "still", panel)
        self.phases = self.shown.phases

    def outline(self) -> Block:
        return self.shown.outline() | {"controls": self._controls(self.model, self.view)}

    def step(self, taken: int) -> Block:
        return self.shown.step(taken)

    def detail(self, kind: str, subject: str) -> Block | None:
        if kind == "form" and self._controls is problems.controls_for:
            return problems.form_for(self.model, self.view)
        return self.shown.detail(kind, subject)
