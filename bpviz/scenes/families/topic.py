"""What the scenes of this page share: their controls, and the way a refusal is shown."""

import time
from abc import abstractmethod
from collections.abc import Iterable
from typing import Generic

from bpviz.explain import markup
from bpviz.explain.markup import Panel
from bpviz.model.graph import FactorGraph
from bpviz.scenes.controls import Rows
from bpviz.scenes.details import Detail
from bpviz.scenes.families.reading import Asked, Reader
from bpviz.scenes.scene import Scene

_SECONDS_AT_A_TIME = 0.006


class FamiliesScene(Scene):
    """A scene of this page, which answers promptly while a slider is dragged."""

    title = "Exponential families"

    def panels(self, keys: Iterable[str]) -> dict[str, Detail | None]:
        """These are small but slow, so it is time that keeps a reply short and a slider live."""
        deadline, found = time.monotonic() + _SECONDS_AT_A_TIME, dict[str, Detail | None]()
        for key in keys:
            found |= super().panels([key])
            if time.monotonic() > deadline:
                break
        return found


class Topic(FamiliesScene, Generic[Asked]):
    """A scene that does without the model, and always runs: see `Reader`."""

    settings: Reader[Asked]

    @classmethod
    def open(cls, model: FactorGraph, settings: Asked) -> Scene:
        scene = cls(model, settings)
        scene.controls = scene.settings.with_refusals(scene.control_rows())
        return scene

    @abstractmethod
    def control_rows(self) -> Rows:
        """The controls, but for any refusal."""

    @abstractmethod
    def explain(self, taken: int) -> Panel:
        """The panel, but for any refusal."""

    def step(self, taken: int) -> Panel:
        panel, problem = self.explain(taken), self.settings.problem
        if problem:
            before = markup.text(
                "For the last good values, which are on show: ", *panel["sentence"]
            )
            panel["blocks"][:0] = [markup.text(problem, tone="error"), before]
            panel["sentence"] = ["That cannot be used."]
        return panel
