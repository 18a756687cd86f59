"""Long work, in other processes, so that it holds up nobody else.

A job is known by its function and arguments, so asking again is how to see its progress, and a job
that nobody asks after any more is stopped. After a restart, the job just starts again.
"""

import hashlib
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import OrderedDict
from collections.abc import Callable
from io import BufferedReader
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, cast

from bpviz.errors import InputError

Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is finished."""

_Arguments = ParamSpec("_Arguments")
_Outcome = TypeVar("_Outcome")

_PATIENCE = 0.4
_ABANDONED_AFTER = 2.0
_BETWEEN_REPORTS = 0.1
_MOST_WORKERS = 6
_IDLE_WORKERS = 2
_OUTCOMES_KEPT = 24


class PendingError(Exception):
    """The job is not done yet. Ask again."""

    def __init__(self, label: str, share: float) -> None:
        self.label, self.share = label, share


class _Job:
    def __init__(self, request: bytes) -> None:
        self.request, self.asked = request, time.monotonic()
        self.progress: tuple[str, float] = ("Starting", 0.0)
        self.message: tuple[str, Any] = ("stopped", None)
        self.ended = threading.Event()

    @property
    def abandoned(self) -> bool:
        return time.monotonic() - self.asked > _ABANDONED_AFTER


_lock = threading.Lock()
_slots = threading.Semaphore(_MOST_WORKERS)
_jobs: OrderedDict[bytes, _Job] = OrderedDict()
_idle: list["subprocess.Popen[bytes]"] = []


def outcome(
    function: Callable[Concatenate[Progress, _Arguments], _Outcome],
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Outcome:
    """What `function` returns, or `PendingError`. Its arguments must be plain values."""
    key = hashlib.sha256(
        repr((function.__module__, function.__name__, args, kwargs)).encode(errors="replace")
    ).digest()
    with _lock:
        job = _jobs.get(key)
        if job is None or (job.ended.is_set() and job.message[0] == "stopped"):
            job = _jobs[key] = _Job(pickle.dumps((function, args, kwargs)))
            threading.Thread(target=_see_through, args=(job,), daemon=True).start()
        job.asked = time.monotonic()
        _jobs.move_to_end(key)
        for old in [old for old, other in _jobs.items() if other.ended.is_set()][:-_OUTCOMES_KEPT]:
            del _jobs[old]
    job.ended.wait(_PATIENCE)
    kind, content = job.message
    if kind == "refused":
        raise InputError(content)
    if kind == "failed":
        with _lock:
            _jobs.pop(key, None)
        raise RuntimeError(content)
    if kind != "done":
        raise PendingError(*job.progress)
    return cast(_Outcome, content)


def _see_through(job: _Job) -> None:
    try:
        with _slots:
            if not job.abandoned:
                _converse(job, _worker())
    finally:
        job.request = b""
        job.ended.set()


def _converse(job: _Job, worker: "subprocess.Popen[bytes]") -> None:
    into, out_of = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
    try:
        into.write(job.request)
        into.flush()
        while (message := pickle.load(out_of))[0] == "progress" and not job.abandoned:
            job.progress = message[1]
    except (OSError, EOFError, pickle.UnpicklingError):
        message = ("failed", "The worker process ended unexpectedly.")
        worker.kill()
    finished = message[0] != "progress"
    job.message = message if finished else job.message
    with _lock:
        if message[0] in ("done", "refused") and len(_idle) < _IDLE_WORKERS:
            _idle.append(worker)
            return
    with worker:
        worker.kill()


def _worker() -> "subprocess.Popen[bytes]":
    with _lock:
        while _idle:
            if (worker := _idle.pop()).poll() is None:
                return worker
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    environment = {
        **os.environ,
        **threads,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
    command = [sys.executable, "-P", "-c", "from bpviz.background import work; work()"]
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )


def work() -> None:
    """A worker's whole life: it ends when the server does, and its input closes."""
    if hasattr(os, "nice"):
        os.nice(10)
    replies, reported = sys.stdout.buffer, 0.0
    sys.stdout = sys.stderr

    def send(kind: str, content: object) -> None:
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    def progress(label: str, share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _BETWEEN_REPORTS:
            reported = time.monotonic()
            send("progress", (label, min(share, 1.0)))

    while cast(BufferedReader, sys.stdin.buffer).peek(1):
        function, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            send("done", function(progress, *args, **kwargs))
        except InputError as error:
            send("refused", str(error))
        except BrokenPipeError:
            return
        except Exception:
            send("failed", traceback.format_exc())
