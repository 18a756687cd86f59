"""The requests. The browser owns the model and sends it each time, so the server holds no one's
work: it can be restarted, or run as several processes, without losing an edit."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from bpviz.explain.markup import Block
from bpviz.scenes import scene_for
from bpviz.scenes.scene import Scene, View
from bpviz.server import operations, sharing, typed_settings
from bpviz.server.documents import BYTES_PER_CHARACTER, from_text
from bpviz.server.memory import remembered
from bpviz.server.requests import actions, early_outcomes

_STEPS_AHEAD = 3
_SHORT_RUN = 40


class Request(BaseModel):
    model: str = ""
    view: View = View()
    step: Annotated[int, Field(ge=0)] = 0
    operations: Annotated[list[dict[str, Any]], Field(max_length=50)] = []
    keys: Annotated[list[str], Field(max_length=200)] = []


def scene(request: Request) -> Block:
    """Perform the operations in order, passing over any that fails, and show the outcome."""
    outcomes, text, view, step = operations.perform_all(
        request.operations, request.model, request.view, request.step
    )
    early_outcomes.get()(outcomes)
    shown = _first_look(_scene(text, view), step, request.keys) if text else None
    return {"outcomes": outcomes, "scene": shown}


def _first_look(shown: Scene, step: int, keys: list[str]) -> Block:
    """The scene's outline, with the panels that are needed at once."""
    outline, steps = shown.outline(), shown.steps
    here = min(step, steps)
    ahead = steps if steps <= _SHORT_RUN else _STEPS_AHEAD
    near = range(max(here - ahead, 0), min(here + ahead, steps) + 1)
    first, *rest = (f"step:{taken}" for taken in sorted(near, key=lambda s: abs(s - here)))
    return outline | {
        "steps": steps,
        "phases": shown.phases,
        "panels": shown.panels([first, *keys, *rest]),
    }


def panels(request: Request) -> Block:
    """Some more of a scene's panels."""
    return {"panels": _scene(request.model, request.view).panels(request.keys)}


ACTIONS = (
    actions(Request, scene, panels)
    | actions(sharing.ShareRequest, sharing.share)
    | actions(sharing.FileRequest, sharing.file)
    | actions(typed_settings.SettingRequest, typed_settings.read_setting)
)


def _built(text: str, view: View) -> Scene:
    return scene_for(from_text(text), view)


def _size(text: str, view: View) -> int:
    return BYTES_PER_CHARACTER * len(text) + len(view.upload) + len(view.tagger)


_scene = remembered(_built, _size)
