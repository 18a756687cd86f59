"""What a transport calls: from an action's name and its request, to a reply or a refusal."""

import logging
from typing import Literal

from pydantic_core import to_json

from bpviz.errors import InputError
from bpviz.progress import CancelledError
from bpviz.server import api, handouts, lessons, practice

ACTIONS = api.ACTIONS | handouts.ACTIONS | lessons.ACTIONS | practice.ACTIONS


Code = Literal["input", "too-large", "unknown", "forgotten", "cancelled", "fault"]


class RefusedError(Exception):
    """Why there is no reply: a code for the program, and a sentence for the user."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


def answer(action: str, body: bytes) -> bytes:
    """The reply to one of the `ACTIONS`, as JSON, or else `RefusedError`.

    `progress.watching` and `requests.early_outcomes` tell how far it has come.
    """
    try:
        return to_json(ACTIONS[action](body))
    except InputError as error:
        raise RefusedError("input", str(error)) from None
    except CancelledError:
        raise RefusedError("cancelled", "The request was cancelled.") from None
    except Exception:
        logging.getLogger(__name__).exception("The %s request failed", action)
        message = "bpviz could not do that, through a fault of its own."
        raise RefusedError("fault", message) from None
