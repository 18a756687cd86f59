"""What the scenes of this page share.

A setting that is refused gives way to the last good one, or to the default. Nothing is raised to
the browser, so no link or autosave can leave the page without its controls.
"""

import contextlib
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Generic, TypeVar

from pydantic_core import to_json

from bpviz.errors import InputError
from bpviz.explain import markup
from bpviz.explain.markup import Panel
from bpviz.formats.json_text import parse_json
from bpviz.model.graph import FactorGraph
from bpviz.scenes.controls import Control, Rows, View, column
from bpviz.scenes.details import Detail
from bpviz.scenes.families.reading import member_of, typed_data
from bpviz.scenes.families.settings import DataSettings, TypedSettings
from bpviz.scenes.registry import checked
from bpviz.scenes.scene import Scene

MEMBER = ("usual", "natural", "known")

_Read = TypeVar("_Read")
_Asked = TypeVar("_Asked", bound=TypedSettings)
_Data = TypeVar("_Data", bound=DataSettings)
_SECONDS_AT_A_TIME = 0.006


class FamiliesScene(Scene):
    """A scene of this page, which answers promptly while a slider is dragged."""

    title = "Exponential families"

    def panels(self, keys: Sequence[str]) -> dict[str, Detail | None]:
        """These are small but slow, so it is time that keeps a reply short and a slider live."""
        deadline, found = time.monotonic() + _SECONDS_AT_A_TIME, dict[str, Detail | None]()
        for key in keys:
            found |= super().panels([key])
            if time.monotonic() > deadline:
                break
        return found


class Topic(FamiliesScene, Generic[_Asked]):
    """A scene that does without the model, and always runs.

    It holds the settings that were `asked` for, the `good` ones in use, and any `problem`.
    """

    def __init__(self, model: FactorGraph, asked: _Asked) -> None:
        self.asked = self.good = asked
        self.problem = ""
        self.refused: set[str] = set()
        self._read: set[str] = set()
        # It has the other topics' last good settings too, which must be passed on.
        self._last_good: View = {}
        with contextlib.suppress(InputError, ValueError):
            self._last_good = checked(parse_json(asked.last_good.encode()))
        self.prepare()
        self.controls = self._with_refusals(self.control_rows())

    @classmethod
    def open(cls, model: FactorGraph, settings: _Asked) -> Scene:
        return cls(model, settings)

    @abstractmethod
    def prepare(self) -> None:
        """`read` the settings, and work out all that is the same at every step."""

    @abstractmethod
    def control_rows(self) -> Rows:
        """The controls, but for any refusal."""

    @abstractmethod
    def explain(self, taken: int) -> Panel:
        """The panel, but for any refusal."""

    def step(self, taken: int) -> Panel:
        panel = self.explain(taken)
        if self.problem:
            said = "For the last good values, which are on show: "
            error = markup.text(self.problem, tone="error")
            panel["blocks"][:0] = [error, markup.text(said, *panel["sentence"])]
            panel["sentence"] = ["That cannot be used."]
        return panel

    def read(self, fields: Sequence[str], reader: Callable[[_Asked], _Read]) -> _Read:
        """What `reader` makes of the first values of `fields` that it accepts."""
        self._read.update(fields)
        for fallback in map(self.asked.model_validate, (self._last_good, {})):
            try:
                return reader(self.good)
            except InputError as error:
                self.problem = self.problem or str(error)
            self.refused.update(fields)
            self.good = self.good.model_copy(update={f: getattr(fallback, f) for f in fields})
        return reader(self.good)

    def _with_refusals(self, rows: Rows) -> Rows:
        """The controls, showing any text that was refused and recording the last good settings.

        A parameter that was dragged out of range is put back. What was typed stays, to be mended.
        """
        kept = {name: value for name, value in self._last_good.items() if name not in self._read}
        kept |= self.good.model_dump(include=self._read, exclude_defaults=True)
        dragged = {field for field in self.refused if not self._refused_texts(field)}
        restored = dragged & {*MEMBER, "guess", "strength", "draws", "seed"}
        carried = self.good.model_dump(include=restored) | {"last_good": to_json(kept).decode()}
        shown = [[self._marked(control, carried) for control in row] for row in rows if row]
        if self.problem:
            shown[-1].append({"kind": "refusal", "label": self.problem})
        return shown

    def _marked(self, control: Control, carried: View) -> Control:
        if control["kind"] == "column":
            inner = (self._marked(one, carried) for one in control["controls"])
            return column(control["label"], *inner)
        control = copy(control)
        control["then"] = carried | control.get("then", {})
        if control["kind"] == "slider" and control["field"] in self.refused:
            if text := self._refused_texts(control["field"]).get(control.get("place", 0)):
                control.update({"text": text, "refused": self.problem})
        elif control["kind"] == "text" and self._refused_texts(field := control["field"]):
            control.update({"refused": self.problem, "value": getattr(self.good, field)})
        return control

    def _refused_texts(self, field: str) -> dict[int, str]:
        """What has been typed in a field since it was last good, by its place if that is a list."""
        asked, good = (
            dict(enumerate(value if isinstance(value := getattr(s, field), tuple) else [value]))
            for s in (self.asked, self.good)
        )
        return {
            place: text
            for place, text in asked.items()
            if isinstance(text, str) and text.strip() and text != good.get(place)
        }


def read_data(topic: Topic[_Data], use: Callable[[_Data], None], *fields: str) -> None:
    """Call `use` with the first settings whose data it accepts. It may also read `fields`."""
    topic.read(MEMBER, member_of)
    topic.read(("observations",), lambda good: None if typed_data(good) is None else use(good))
    topic.read((*MEMBER, "observations", "draws", "seed", *fields), use)
