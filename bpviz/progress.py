"""How long work tells whoever is waiting how far it has come, and how it is stopped.

A loop that may run for long calls `report`. That costs almost nothing unless a caller is
`watching`, and the watcher stops the work by raising `CancelledError`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is finished."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class CancelledError(Exception):
    """Nobody is waiting for this work any more."""


def report(label: str, share: float) -> None:
    """Say that `share` of the work called `label` is done, from 0 to 1."""
    if watcher := _watcher.get():
        watcher(label, share)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Pass every report that is made inside the block to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
