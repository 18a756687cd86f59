"""Turn a function of a validated request into an action that the browser can post to."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bpviz.errors import InputError
from bpviz.formats.json_text import describe

Action = Callable[[bytes], object]
_Request = TypeVar("_Request", bound=BaseModel)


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
