"""Training runs in worker processes at low priority, where it holds up nobody's edit.

Requests for the same training share one job. A job outlives its last request by a moment, so that
a user who changes some other setting meanwhile does not start it again.
"""

import asyncio
import os
import shutil
import signal
import tempfile
import threading
import traceback
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import monotonic

from anyio import CapacityLimiter, to_process

from bpviz import limits, progress
from bpviz.errors import InputError

_SECONDS_UNWANTED = 2.0
_SECONDS_BETWEEN_REPORTS = 0.1

_WORKERS = CapacityLimiter(limits.WORKER_PROCESSES)
_lock = threading.Lock()
_jobs: dict[bytes, "_Job"] = {}


def run_in_worker(
    loop: asyncio.AbstractEventLoop, key: bytes, work: Callable[[], object]
) -> object:
    """A `background.Runner`, for a request's thread. It reports the worker's progress."""
    with _lock:
        job = _jobs[key] = _jobs.get(key) or _Job(loop, key, work)
        job.waiting += 1
    try:
        while not futures.wait([job.future], _SECONDS_BETWEEN_REPORTS).done:
            progress.report(job.label, job.share)
        return job.future.result()
    finally:
        with _lock:
            job.waiting, job.last_wanted = job.waiting - 1, monotonic()


class _Job:
    def __init__(self, loop: asyncio.AbstractEventLoop, key: bytes, work: Callable[[], object]):
        self.key, self.waiting, self.last_wanted = key, 0, monotonic()
        self.label, self.share = "Starting", 0.0
        self.future = asyncio.run_coroutine_threadsafe(self._supervise(work), loop)
        self.future.add_done_callback(lambda _: loop.call_soon_threadsafe(self._withdraw))

    async def _supervise(self, work: Callable[[], object]) -> object:
        with tempfile.TemporaryDirectory(prefix="bpviz-", ignore_cleanup_errors=True) as folder:
            (reports := Path(folder, "progress")).touch()
            worker = asyncio.ensure_future(
                to_process.run_sync(_work, work, reports, cancellable=True, limiter=_WORKERS)
            )
            while not (await asyncio.wait([worker], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
                share, _, label = reports.read_text("utf-8", "replace").partition(" ")
                if label:
                    self.label, self.share = label, float(share)
                with _lock:
                    if not self.waiting and monotonic() - self.last_wanted > _SECONDS_UNWANTED:
                        del _jobs[self.key]
                        worker.cancel()
                        raise asyncio.CancelledError
            return worker.result()

    def _withdraw(self) -> None:
        with _lock:
            if _jobs.get(self.key) is self:
                del _jobs[self.key]


def _work(work: Callable[[], object], reports: Path) -> object:
    """The worker's side. Its pipes carry only the job and the outcome, so progress goes by file."""
    _prepare_worker()
    server, reported = os.getppid(), 0.0

    def write(label: str, share: float) -> None:
        nonlocal reported
        if monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = monotonic()
            if os.getppid() != server:
                # The server has gone, and nobody else will clear up.
                shutil.rmtree(reports.parent, ignore_errors=True)
                raise progress.CancelledError
            with suppress(OSError):
                reports.write_text(f"{share} {label}", "utf-8", "replace")

    # Neither a traceback nor every kind of error survives the journey back.
    try:
        with progress.watching(write):
            return work()
    except InputError as error:
        raise InputError(str(error)) from None
    except Exception:
        raise RuntimeError(traceback.format_exc()) from None


@cache
def _prepare_worker() -> None:
    # Ctrl+C in the terminal reaches the workers too, but it is for the server to end them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
