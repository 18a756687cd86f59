"""Long texts, such as a corpus or a large model, that a browser sends once and then only names.

In a request, `{"$token": T, "$text": X}` stands for the text X and leaves it here, and
`{"$token": T}` stands for it from then on. The browser draws T at random and tells nobody else.
"""

import json
import sys
import threading
from contextlib import suppress

from cachetools import LRUCache

from bpviz import limits
from bpviz.server.answering import RefusedError
from bpviz.server.operations import Outcomes

_lock = threading.Lock()
_texts = LRUCache[str, str](limits.KEPT_UPLOAD_BYTES, lambda text: sys.getsizeof(text) + 1_000)


def too_large() -> RefusedError:
    """The refusal of a request that is over the limit, with or without its texts filled in."""
    return RefusedError("too-large", f"The limit on a file is {limits.APP_FILE_BYTES:,} bytes.")


def keep_model(token: str | None, outcomes: Outcomes) -> None:
    """Keep the model that some edits have made, if the browser has chosen a token for it."""
    models = [model for outcome in outcomes if isinstance(model := outcome.get("model"), str)]
    if token and models:
        _keep(token, models[-1])


def _keep(token: str, text: str) -> None:
    # A text that is too large for the cache is asked for again each time.
    with _lock, suppress(ValueError):
        _texts[token] = text


def filled_in(body: bytes) -> bytes:
    """The request, with each token replaced by its text."""
    if b'"$token"' not in body:
        return body
    size = 0

    def text_for(fields: dict[str, object]) -> object:
        nonlocal size
        if not isinstance(token := fields.get("$token"), str) or len(token) > limits.NAME_LENGTH:
            return fields
        if isinstance(text := fields.get("$text"), str):
            _keep(token, text)
        else:
            with _lock:
                text = _texts.get(token)
        if text is None:
            raise RefusedError("forgotten", "The server no longer has that file. Open it again.")
        size += len(text)
        if size > limits.REQUEST_BYTES:
            raise too_large()
        return text

    try:
        return json.dumps(json.loads(body, object_hook=text_for)).encode()
    except (ValueError, RecursionError):
        # The action says what is wrong with it.
        return body
