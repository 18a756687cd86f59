"""Start the server, as `bpviz serve` does."""

import socket
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st

from bpviz.errors import InputError
from bpviz.model.graph import FactorGraph
from bpviz.resources import STREAMLIT_CONFIG
from bpviz.server.documents import admitted, to_text
from bpviz.ui import pages
from bpviz.ui.lifespan import shared_fairly
from bpviz.ui.routes import ROUTES


def launch(model: FactorGraph | None, host: str, port: int | None, open_browser: bool) -> None:
    """Serve the app until it is stopped. It opens with `model`, if there is one."""
    text = None if model is None else to_text(admitted(model))
    _check_address(host, port or 0)

    def show() -> None:
        pages.show(text)

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        url = _url(host)
        print(f"bpviz is running at {url} (Ctrl+C stops it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        async with shared_fairly(app):
            yield

    config = dict(_flattened(tomllib.loads(STREAMLIT_CONFIG.read_text(encoding="utf-8"))))
    # Streamlit's own welcome looks up the machine's public address on another host.
    config |= {"server.address": host, "server.headless": True, "logger.hideWelcomeMessage": True}
    config |= {"server.port": port} if port else {}
    st.App(show, routes=ROUTES, lifespan=announce).run(config=config)


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        place = f"{host}, port {port}" if port else host
        raise InputError(f"Cannot listen on {place}: {error.strerror}.") from None


def _url(host: str) -> str:
    name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
