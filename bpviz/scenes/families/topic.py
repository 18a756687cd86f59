"""What the scenes of this page share: their controls, and the way a refusal is shown."""

import time
from abc import abstractmethod
from collections.abc import Iterable

from bpviz.explain import markup
from bpviz.explain.markup import Block
from bpviz.scenes import controls
from bpviz.scenes.families.settings import Settings
from bpviz.scenes.scene import Scene

_SECONDS_AT_A_TIME = 0.006


class PromptScene(Scene):
    def panels(self, keys: Iterable[str]) -> dict[str, Block | None]:
        """These are small but slow, so it is time that keeps a reply short and a slider live."""
        deadline, found = time.monotonic() + _SECONDS_AT_A_TIME, dict[str, Block | None]()
        for key in keys:
            found |= super().panels([key])
            if time.monotonic() > deadline:
                break
        return found


class Topic(PromptScene):
    settings: Settings

    @abstractmethod
    def staged(self) -> Block:
        """The outline, but for the controls."""

    @abstractmethod
    def control_rows(self) -> list[list[Block]]: ...

    @abstractmethod
    def explain(self, taken: int) -> Block:
        """The panel, but for any refusal."""

    def step(self, taken: int) -> Block:
        panel, problem = self.explain(taken), self.settings.problem
        if problem:
            before = markup.text(
                "For the last good values, which are on show: ", *panel["sentence"]
            )
            panel["blocks"][:0] = [markup.text(problem, tone="error"), before]
            panel["sentence"] = ["That cannot be used."]
        return panel

    def outline(self) -> Block:
        carried = self.settings.carried()
        rows = [
            [controls.also_setting(self.settings.marked(control), carried) for control in row]
            for row in self.control_rows()
            if row
        ]
        if self.settings.problem:
            rows[-1].append(controls.refusal(self.settings.problem))
        return self.staged() | {"controls": rows}
