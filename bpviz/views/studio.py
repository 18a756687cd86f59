"""The studio's scene: belief propagation on the drawn graph."""

from bpviz import limits
from bpviz.errors import InputError
from bpviz.inference.engine import infer
from bpviz.model.graph import FactorGraph
from bpviz.teaching import overview
from bpviz.teaching.markup import Block
from bpviz.teaching.narrator import Narrator
from bpviz.teaching.timeline import phases
from bpviz.views.graph_stage import graph_stage
from bpviz.views.inspector import inspect
from bpviz.views.scene import Scene, View, number_below


class StudioScene(Scene):
    def __init__(self, model: FactorGraph, view: View) -> None:
        self.model, self.narrator = model, None
        self._stand_in = overview.explain_blank()
        try:
            result = infer(
                model,
                temperature=view.arithmetic.temperature,
                schedule=view.schedule,
                most_entries=limits.APP_TRACE_ENTRIES,
            )
            self.narrator = Narrator(result, view.arithmetic) if model.nodes else None
        except InputError as error:
            self._stand_in = overview.explain_obstacle(error)

    def outline(self) -> Block:
        narrator = self.narrator
        return {
            "stages": [graph_stage(self.model, narrator)],
            "phases": phases(narrator.steps) if narrator else [],
            "headline": overview.headline(narrator.result, narrator.arithmetic) if narrator else [],
        }

    def panel(self, kind: str, subject: str) -> Block | None:
        narrator = self.narrator
        if kind == "node":
            node = self.model.find(subject)
            return node and inspect(self.model, node, narrator)
        if narrator is None:
            return self._stand_in if (kind, subject) == ("step", "0") else None
        if kind == "message":
            number = number_below(len(narrator.trace.run.schedule.edge), subject)
            return None if number is None else narrator.message(number)
        taken = number_below(len(narrator.steps), subject)
        return None if taken is None else narrator.step(taken)
