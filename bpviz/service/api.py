"""The requests. The browser owns the model and sends it each time, so the server holds no one's
work: it can be restarted, or run as several processes, without losing an edit."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from bpviz.errors import InputError
from bpviz.formats import share_link
from bpviz.formats.model_file import describe, to_document, write_model
from bpviz.service import operations
from bpviz.service.documents import from_text, to_text
from bpviz.teaching.markup import Block
from bpviz.views.scene import Scene, View
from bpviz.views.studio import StudioScene

_SCENES = {"studio": StudioScene}
_STEPS_AHEAD = 3
_SHORT_RUN = 40


class Request(BaseModel):
    model: str = ""
    view: View = View()
    step: Annotated[int, Field(ge=0)] = 0
    operations: Annotated[list[dict[str, Any]], Field(max_length=50)] = []
    keys: Annotated[list[str], Field(max_length=200)] = []


def scene(request: Request) -> Block:
    """Perform the operations in order, and show what comes of them. One that fails is passed over."""
    text, view, step = request.model, request.view, request.step
    outcomes: list[Block] = []
    for operation in request.operations:
        try:
            outcome = operations.perform(operation, partial(from_text, text))
        except InputError as error:
            outcomes.append({"error": str(error)})
            continue
        opened = isinstance(outcome, operations.Opened)
        if isinstance(outcome, operations.Opened):
            outcome, view, step = outcome.model, outcome.view or view, outcome.step
        text = to_text(outcome)
        outcomes.append(
            {"model": text, "title": outcome.about.get("title") or "Untitled", "opened": opened}
        )
    reply = {"outcomes": outcomes, "view": view.model_dump(), "step": step, "scene": None}
    if not text:
        return reply
    shown = _scene(text, view)
    outline = shown.outline()
    steps = sum(phase["steps"] for phase in outline["phases"])
    here = min(step, steps)
    ahead = steps if steps <= _SHORT_RUN else _STEPS_AHEAD
    near = sorted(
        range(max(here - ahead, 0), min(here + ahead, steps) + 1), key=lambda s: abs(s - here)
    )
    keys = [f"step:{here}", *request.keys, *(f"step:{taken}" for taken in near[1:])]
    return reply | {"scene": outline | {"steps": steps, "panels": shown.panels(keys)}}


def panels(request: Request) -> Block:
    return {"panels": _scene(request.model, request.view).panels(request.keys)}


def share(request: Request) -> Block:
    view = request.view.model_dump() | {"step": request.step}
    return {"code": share_link.pack(to_document(from_text(request.model)), view)}


def file(request: Request) -> Block:
    return {"text": write_model(from_text(request.model))}


ACTIONS: dict[str, Callable[[Request], Block]] = {
    f.__name__: f for f in (scene, panels, share, file)
}


def answer(action: str, body: bytes) -> Block:
    try:
        request = Request.model_validate_json(body)
    except ValidationError as error:
        raise InputError(describe(error, "the request")) from None
    return ACTIONS[action](request)


@lru_cache(maxsize=64)
def _scene(text: str, view: View) -> Scene:
    return _SCENES[view.page](from_text(text), view)
