"""The app's own URLs: the player's files, and the requests that it makes.

Each matches under any prefix, so that they work wherever the app is mounted.

A request is JSON, with long texts sent only once (see `uploads`). The response is a line of JSON:
the reply, or a `Failure`. If that is slow to come, lines of `{"working": ProgressReport}` go
before it, and hanging up cancels the work. frontend/client/http.js is the other end.
"""

import gzip
import hashlib
import re
from collections.abc import AsyncIterator
from functools import cache, partial
from pathlib import Path

import streamlit as st
from pydantic_core import to_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bpviz import limits
from bpviz.handouts.page import bundled, plotly_script, stylesheet
from bpviz.server.answering import ACTIONS, Failure, RefusedError, answer
from bpviz.server.lessons import maths_font
from bpviz.ui import uploads
from bpviz.ui.lifespan import stopping
from bpviz.ui.running import Running

_TYPES = {".js": "text/javascript", ".css": "text/css", ".ttf": "font/ttf"}
_JSON_LINES = "application/x-ndjson"
_SECONDS_BETWEEN_LINES = 0.25
_STATUSES = {"unknown": 404, "too-large": 413, "fault": 500}
_POSTPONED = b'{"panels":{}}\n', 200
# Streamlit's socket lacks TCP_NODELAY, so a kept connection holds a short body back for 40 ms.
_CLOSE = {"Connection": "close"}
_ZIPPED = {"Content-Encoding": "gzip"}
_UNZIPPED = {"Content-Encoding": "identity"}
_SAME_COMPUTER = re.compile(r"http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_NOT_STORED = {"Cache-Control": "no-store"}


@cache
def static_files() -> dict[str, bytes]:
    """The scripts and styles that the browser loads, by their names."""
    return {
        "app.js": bundled("served.js").encode(),
        "styles.css": (maths_font.face("maths.ttf") + stylesheet()).encode(),
        "plotly.min.js": plotly_script(),
        "maths.ttf": maths_font.whole(),
    }


@cache
def static_folder() -> str:
    """The URL of the static files. It names their contents, so browsers can keep them for good."""
    digest = hashlib.sha256(b"".join(static_files().values())).hexdigest()[:12]
    return f"_bpviz/static/{digest}/"


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(static_files()[name], compresslevel=3)


def _takes_gzip(request: Request) -> bool:
    return "gzip" in request.headers.get("accept-encoding", "")


def _is_worth_zipping(request: Request) -> bool:
    """For a browser on the same computer, that takes longer than it saves."""
    return _takes_gzip(request) and not _SAME_COMPUTER.fullmatch(request.headers.get("origin", ""))


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in static_files():
        return Response(status_code=404)
    zipped = _takes_gzip(request)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    headers |= _ZIPPED if zipped else {}
    content = _compressed(name) if zipped else static_files()[name]
    return Response(content, media_type=_TYPES[Path(name).suffix], headers=headers | _CLOSE)


async def _api(request: Request) -> Response:
    action, headers = request.path_params["action"], request.headers
    # Another site's page cannot send this content type without leave, which is never given.
    if action not in ACTIONS or headers.get("content-type") != "application/json":
        return _whole(*_refused(RefusedError("unknown", "There is no such request.")))
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST_BYTES:
                return _whole(*_refused(uploads.too_large()))
    except ClientDisconnect:
        return Response(status_code=400)
    running = Running(
        partial(_answer, action, bytes(body)),
        partial(uploads.keep_model, headers.get("bpviz-keep-model")),
        ahead=headers.get("purpose") == "prefetch",
    )
    if await running.ends_within(_SECONDS_BETWEEN_LINES):
        return _whole(*running.reply.result() or _POSTPONED, zipped=_is_worth_zipping(request))
    return _Streamed(running)


def _answer(action: str, body: bytes) -> tuple[bytes, int]:
    """The last line of the response, and the status that it has if it is the only one."""
    try:
        return answer(action, uploads.filled_in(body)) + b"\n", 200
    except RefusedError as refusal:
        return _refused(refusal)


def _refused(refusal: RefusedError) -> tuple[bytes, int]:
    return _line(Failure(error=str(refusal), code=refusal.code)), _STATUSES.get(refusal.code, 400)


def _line(content: object) -> bytes:
    return to_json(content) + b"\n"


def _whole(line: bytes, status: int, zipped: bool = False) -> Response:
    # Closing on a request that is still arriving would lose the reply.
    headers = _NOT_STORED | ({} if status == 413 else _CLOSE) | (_ZIPPED if zipped else _UNZIPPED)
    # Unless its encoding is named, Streamlit compresses it, and takes three times as long.
    content = gzip.compress(line, compresslevel=1) if zipped else line
    return Response(content, status, headers, _JSON_LINES)


class _Streamed(StreamingResponse):
    def __init__(self, running: Running[tuple[bytes, int]]) -> None:
        self._running = running
        # The last header keeps nginx from saving up the lines.
        headers = _NOT_STORED | _CLOSE | {"X-Accel-Buffering": "no"}
        super().__init__(self._lines(), headers=headers, media_type=_JSON_LINES)

    async def _lines(self) -> AsyncIterator[bytes]:
        while not self._running.reply.done():
            if stopping.is_set():
                # With no last line, the browser sends the request again.
                return
            yield _line({"working": self._running.report()})
            await self._running.ends_within(_SECONDS_BETWEEN_LINES)
        yield (self._running.reply.result() or _POSTPONED)[0]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._running.cancel()


async def _studio(request: Request) -> Response:
    """Streamlit serves its first page only at the root. A redirect keeps a link's fragment."""
    is_root = request.url.path.strip("/") == st.get_option("server.baseUrlPath").strip("/")
    return RedirectResponse("studio/" if is_root else "./")


ROUTES = [
    Route("/studio", _studio),
    Route("/{prefix:path}/studio", _studio),
    Route("/{prefix:path}_bpviz/static/{version}/{name}", _static),
    Route("/{prefix:path}_bpviz/api/{action}", _api, methods=["POST"]),
]
