"""The requests for a scene, for its panels, and to read what is typed beside it."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Annotated

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.draw.names import typeset_in
from bpviz.errors import InputError, quoted
from bpviz.explain.glossary.marking import with_terms, words_in_names
from bpviz.explain.markup import Operation
from bpviz.formats.typed.conditional import conditional_table
from bpviz.formats.typed.drafts import Cells, SumsSoFar
from bpviz.formats.typed.weights import read_at
from bpviz.scenes.controls import Control, View
from bpviz.scenes.details import Detail
from bpviz.scenes.exports import Exports
from bpviz.scenes.pages import Declaration
from bpviz.scenes.registry import checked, chosen, opened, uploads
from bpviz.scenes.scene import Outline, Scene
from bpviz.scenes.settings import Settings
from bpviz.server import operations
from bpviz.server.documents import BYTES_PER_CHARACTER, from_text
from bpviz.server.memory import Remembered
from bpviz.server.operations import Outcomes
from bpviz.server.sharing import stem_of

_STEPS_AHEAD = 3
_SHORT_RUN, _SMALL_MODEL = 40, 100
"""Up to so many steps and nodes, a scene comes with the panels of all its steps."""

early_outcomes: ContextVar[Callable[[Outcomes], None]] = ContextVar(
    "early_outcomes", default=lambda _: None
)
"""Takes the outcomes of a request's edits before its scene is made, which may take long."""


class SceneRequest(BaseModel):
    model: str = ""
    view: View = {}
    step: Annotated[int, Field(ge=0)] = 0
    operations: Annotated[list[Operation], Field(max_length=limits.REQUEST_OPERATIONS)] = []
    keys: Annotated[list[str], Field(max_length=limits.REQUEST_PANELS)] = []


class SceneData(Outline):
    """A scene's outline and timeline, with the panels that are needed at once."""

    steps: int
    phases: Sequence[tuple[str, int]]
    controls: Sequence[Sequence[Control]]
    exports: Exports
    fileStem: str
    """What the model's files are named after."""
    panels: dict[str, Detail | None]


class SceneReply(TypedDict):
    outcomes: Outcomes
    scene: SceneData | None
    """None if there is no model."""


class PanelsReply(TypedDict):
    panels: dict[str, Detail | None]
    """None for a key that names no panel. Some may be left for the next request."""


class SumsRequest(BaseModel):
    model: str
    variable: str
    text: Cells


class SettingRequest(BaseModel):
    field: str
    text: str


class Setting(TypedDict):
    value: float | str


def scene(request: SceneRequest) -> SceneReply:
    """Perform the operations in order, passing over any that fails, and show the outcome."""
    outcomes, text, view, step = operations.perform_all(
        request.operations, request.model, request.view, request.step
    )
    early_outcomes.get()(outcomes)
    shown = _scene_data(text, view, step, request.keys) if text else None
    return {"outcomes": outcomes, "scene": shown}


def _scene_data(text: str, view: View, step: int, keys: list[str]) -> SceneData:
    shown = _scene(text, view)
    outline, steps = shown.outline(), shown.steps
    here = min(step, steps)
    is_small = steps <= _SHORT_RUN and len(from_text(text).nodes) <= _SMALL_MODEL
    ahead = steps if is_small else _STEPS_AHEAD
    near = range(max(here - ahead, 0), min(here + ahead, steps) + 1)
    first, *rest = (f"step:{taken}" for taken in sorted(near, key=lambda s: abs(s - here)))
    return {
        **outline,
        "steps": steps,
        "phases": shown.phases,
        "controls": shown.controls,
        "exports": shown.exports,
        "fileStem": stem_of(from_text(text)),
        "panels": _panels(shown, text, [first, *keys, *rest]),
    }


def panels(request: SceneRequest) -> PanelsReply:
    """Some more of a scene's panels."""
    return {"panels": _panels(_scene(request.model, request.view), request.model, request.keys)}


def _panels(shown: Scene, text: str, keys: Sequence[str]) -> dict[str, Detail | None]:
    names = words_in_names(from_text(text))
    return {key: with_terms(panel, names) for key, panel in shown.panels(keys).items()}


def read_setting(request: SettingRequest) -> Setting:
    """The value that typed text stands for, before it becomes part of the view."""
    if request.field != "temperature":
        checked({request.field: request.text}, "this setting")
        return {"value": request.text}
    temperature = read_at("For T", request.text)
    if not 0 <= temperature <= limits.HOTTEST:
        typed = quoted(request.text.strip())
        raise InputError(f"T must be from 0 to {limits.HOTTEST:,.0f}, not {typed}.")
    return {"value": temperature}


def sum_rows(request: SumsRequest) -> SumsSoFar:
    """What the rows of a conditional table sum to, with the texts that are being typed in it."""
    table = conditional_table(from_text(request.model), request.variable)
    so_far = table.while_typing(request.text)
    return so_far | {"reason": typeset_in(so_far["reason"], table.scope)}


def _scene(text: str, view: View) -> Scene:
    return _remembered(text, *chosen(from_text(text), view))


def _built(text: str, declared: Declaration, settings: Settings) -> Scene:
    return opened(from_text(text), declared, settings)


def _size(text: str, _: Declaration, settings: Settings) -> int:
    files = (getattr(settings, name, "") for name in uploads())
    return BYTES_PER_CHARACTER * len(text) + sum(map(len, files))


_remembered = Remembered(_built, _size)
