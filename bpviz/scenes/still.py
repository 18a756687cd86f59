"""A graph with nothing to play."""

from bpviz.explain.markup import Block
from bpviz.model.graph import FactorGraph
from bpviz.scenes.studio.passes import DrawnScene
from bpviz.stages.graph import graph_stage


class StillScene(DrawnScene):
    def __init__(self, model: FactorGraph, stage: str, panel: Block) -> None:
        self.model, self._stage, self._panel = model, stage, panel

    def outline(self) -> Block:
        return {"stages": [graph_stage(self.model, self._stage)], "headline": []}

    def step(self, taken: int) -> Block:
        return self._panel
