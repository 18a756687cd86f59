"""Turn a function of a validated request into an action that the browser can post to."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bpviz.errors import InputError
from bpviz.formats.json_text import describe
from bpviz.server.operations import Done, Refusal

Outcomes = list[Done | Refusal]
Action = Callable[[bytes], object]
_Request = TypeVar("_Request", bound=BaseModel)

early_outcomes: ContextVar[Callable[[Outcomes], None]] = ContextVar(
    "early_outcomes", default=lambda _: None
)
"""Takes the outcomes of a request's edits before its scene is made, which may take long."""


def actions(kind: type[_Request], *functions: Callable[[_Request], object]) -> dict[str, Action]:
    """Each action has its function's name."""

    def action(function: Callable[[_Request], object]) -> Action:
        def answer(body: bytes) -> object:
            try:
                request = kind.model_validate_json(body)
            except ValidationError as error:
                raise InputError(describe(error, "the request")) from None
            return function(request)

        return answer

    return {function.__name__: action(function) for function in functions}
