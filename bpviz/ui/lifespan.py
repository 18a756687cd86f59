"""Settings of the interpreter that keep one user's work from holding up another's."""

import gc
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

stopping = threading.Event()
"""Set once the server is told to stop. It waits for open requests, so long ones must end."""


@asynccontextmanager
async def shared_fairly(_: object) -> AsyncIterator[None]:
    """The server's lifespan, for `st.App`."""
    # An edit changes threads many times, and each time waits this long behind any long request.
    sys.setswitchinterval(0.001)
    # A full collection stops every thread, and need not look through the libraries each time.
    gc.freeze()
    # It finds little, and takes 100 ms with a class's scenes in memory. This makes it rare.
    # The first number is large enough for most of a reply to be gone before it is looked at.
    gc.set_threshold(20_000, 5, 20)
    # After each product of matrices, NumPy's spare threads would keep the other cores busy.
    threadpool_limits(1)
    # For worker processes: one core each, and no modules from the current folder.
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
    os.environ.update(dict.fromkeys((*threads, "PYTHONSAFEPATH"), "1"))
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(_stop, handler))
    yield


def _stop(
    handler: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None
) -> None:
    stopping.set()
    handler(number, frame)
