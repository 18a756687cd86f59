"""The app's own URLs: the player's files, and the requests that it makes.

Each matches under any prefix, so that they work wherever the app is mounted.
"""

import gzip
import hashlib
import logging
from functools import cache, partial
from pathlib import Path

import streamlit as st
from anyio import CapacityLimiter, to_thread
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from bpviz import limits
from bpviz.errors import InputError
from bpviz.handouts.page import plotly_script
from bpviz.resources import FRONTEND
from bpviz.service import api, handouts, lessons, practice
from bpviz.ui.spare_time import SpareTime

_ACTIONS = api.ACTIONS | handouts.ACTIONS | lessons.ACTIONS | practice.ACTIONS
_TYPES = {".js": "text/javascript", ".css": "text/css"}
# Room for the current model, and for a file at the limit in base 64.
_LARGEST_REQUEST = 3 * limits.APP_FILE_BYTES
# A request that waits for a worker holds a thread, and an edit must still find one.
_THREADS = CapacityLimiter(256)
_SPARE_TIME = SpareTime(share=0.3, savings=4.0)
# Streamlit's socket lacks TCP_NODELAY, so a kept connection holds a short body back for 40 ms.
_AT_ONCE = {"Connection": "close"}


@cache
def static_files() -> dict[str, bytes]:
    paths = sorted(FRONTEND.rglob("*.js"))
    files = {path.relative_to(FRONTEND).as_posix(): path.read_bytes() for path in paths}
    styles = b"".join(path.read_bytes() for path in sorted(FRONTEND.glob("styles/*.css")))
    return files | {"styles.css": styles, "plotly.min.js": plotly_script()}


@cache
def static_folder() -> str:
    """Named after its contents, so that browsers can keep it for good."""
    digest = hashlib.sha256(b"".join(static_files().values())).hexdigest()[:12]
    return f"_bpviz/static/{digest}/"


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(static_files()[name], compresslevel=3)


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in static_files():
        return Response(status_code=404)
    zipped = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    headers |= {"Content-Encoding": "gzip"} if zipped else {}
    content = _compressed(name) if zipped else static_files()[name]
    return Response(content, media_type=_TYPES[Path(name).suffix], headers=headers | _AT_ONCE)


async def _api(request: Request) -> Response:
    action = request.path_params["action"]
    # Another site's page cannot send this content type without leave, which is never given.
    if action not in _ACTIONS or request.headers.get("content-type") != "application/json":
        return _json({"error": "There is no such request."}, 404)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            return _json({"error": f"The limit on a file is {limits.APP_FILE_BYTES:,} bytes."}, 413)
    answer = partial(_answer, action, bytes(body))
    if request.headers.get("purpose") == "prefetch":
        return await _SPARE_TIME.run(answer) or _json({"panels": {}}, 200)
    return await to_thread.run_sync(answer, limiter=_THREADS)


def _answer(action: str, body: bytes) -> Response:
    try:
        return _json(_ACTIONS[action](body), 200)
    except InputError as error:
        return _json({"error": str(error)}, 400)
    except Exception:
        logging.getLogger(__name__).exception("The %s request failed", action)
        return _json({"error": "bpviz could not do that, through a fault of its own."}, 500)


def _json(content: object, status: int) -> Response:
    headers = {"Cache-Control": "no-store"}
    # Closing on a request that is still arriving would lose the reply.
    headers |= {} if status == 413 else _AT_ONCE
    return Response(to_json(content), status, headers, "application/json")


async def _studio(request: Request) -> Response:
    """Streamlit serves its first page only at the root. A redirect keeps a link's fragment."""
    is_root = request.url.path.strip("/") == st.get_option("server.baseUrlPath").strip("/")
    return RedirectResponse("studio/" if is_root else "./")


ROUTES = [
    Route("/studio", _studio),
    Route("/{prefix:path}/studio", _studio),
    Route("/{prefix:path}_bpviz/static/{version}/{name:path}", _static),
    Route("/{prefix:path}_bpviz/api/{action}", _api, methods=["POST"]),
]
