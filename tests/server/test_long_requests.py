"""Progress, cancelling, worker processes and uploads, as a client of a real server meets them."""

import asyncio
import gzip
import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import islice

import anyio
import pytest
from anyio.from_thread import start_blocking_portal

import bpviz
from benchmarks.app.student import streaming
from bpviz import InputError, progress
from bpviz.server import answering
from bpviz.server.documents import to_text
from bpviz.ui import running, workers
from tests.browser.harness import Server

MODEL = to_text(bpviz.load("ice-cream"))
# The whole app, with an action that never ends, and one that says whether that is still going.
APP = """
import time
from bpviz import progress
from bpviz.cli import main
from bpviz.server import scenes
from bpviz.server.answering import ACTIONS

going = []

def endless(*_):
    going.append(1)
    try:
        while True:
            progress.report("Counting sheep", 0.5)
            time.sleep(0.01)
    finally:
        going.pop()

real = scenes._scene
scenes._scene = lambda text, view: endless() if "sheep" in view.values() else real(text, view)
ACTIONS["going"] = lambda _: {"going": len(going)}
main()
"""
SERVE = [sys.executable, "-c", APP, "serve", "--no-browser", "--port"]


@pytest.fixture(scope="module")
def port():
    with Server(SERVE) as server:
        yield server.port


def last_line(port, action, **request):
    with streaming(port, action, **request) as lines:
        return list(lines)[-1]


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_an_edit_comes_ahead_of_a_long_scene_which_stops_when_its_user_goes(port):
    opening = {"op": "open_text", "text": MODEL}
    model = last_line(port, "scene", operations=[opening])["outcomes"][0]["model"]
    edit = {"op": "add_variable", "name": "new", "at": [0, 0]}
    view = {"subject": "sheep"}
    with streaming(port, "scene", model=model, view=view, operations=[edit]) as lines:
        [outcome] = next(filter(None, (line["working"].get("outcomes") for line in lines)))
        assert len(json.loads(outcome["model"])["variables"]) == 1 + len(
            json.loads(model)["variables"]
        )
        assert {"working": {"label": "Counting sheep", "share": 0.5}} in lines
        assert last_line(port, "going") == {"going": 1}
        assert last_line(port, "scene", model=model)["scene"]["steps"] > 0
    assert eventually(lambda: last_line(port, "going") == {"going": 0})


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_long_work_does_not_keep_the_server_from_stopping():
    request = {"model": MODEL, "view": {"subject": "sheep"}}
    with Server(SERVE) as server, streaming(server.port, "scene", **request) as lines:
        server.process.terminate()
        assert all("working" in line for line in islice(lines, 200))
        server.process.wait(timeout=30)


def test_a_text_is_sent_once_and_only_its_token_gets_it_back(port):
    whole = last_line(port, "scene", model=MODEL)
    assert last_line(port, "scene", model={"$token": "mine", "$text": MODEL}) == whole
    assert last_line(port, "scene", model={"$token": "mine"}) == whole
    assert last_line(port, "scene", model={"$token": "yours"})["code"] == "forgotten"


def test_a_short_request_cannot_name_more_text_than_a_request_may_hold(port):
    last_line(port, "scene", model={"$token": "large", "$text": " " * 1_000_000})
    assert last_line(port, "scene", keys=[{"$token": "large"}] * 31)["code"] == "too-large"


@pytest.mark.parametrize(
    ("action", "request_", "code"),
    [
        ("scene", {"step": -1}, "input"),
        ("scene", {"model": {"$token": 5}}, "input"),
        ("nothing", {}, "unknown"),
    ],
)
def test_a_refusal_has_a_code(port, action, request_, code):
    assert last_line(port, action, **request_)["code"] == code


def test_a_fault_is_logged_and_not_shown(monkeypatch, caplog):
    monkeypatch.setitem(answering.ACTIONS, "divide", lambda _: 1 / 0)
    with pytest.raises(answering.RefusedError, match="a fault of its own") as refusal:
        answering.answer("divide", b"")
    assert refusal.value.code == "fault"
    assert "ZeroDivisionError" in caplog.text


@pytest.fixture(scope="module")
def portal():
    with start_blocking_portal() as portal:
        yield portal


@pytest.mark.parametrize("ahead", [False, True], ids=["slow", "ahead of need"])
def test_a_request_waits_while_a_new_one_is_answered(portal, monkeypatch, ahead):
    monkeypatch.setattr(running, "_LONGEST_PAUSE", 60)
    monkeypatch.setattr(running, "_SHORTEST_TURN", 0)
    reports = []

    def slow():
        with pytest.raises(progress.CancelledError):  # noqa: PT012
            while True:
                reports.append(progress.report("Slow", 0))
                time.sleep(0.001)

    def quick():
        before = len(reports)
        time.sleep(0.2)
        return len(reports) - before

    async def both():
        monkeypatch.setattr(running, "_QUICK_SECONDS", 60 * ahead)
        first = running.Running(slow, print, ahead=ahead)
        while len(reports) < 5:
            await first.ends_within(0.01)
        monkeypatch.setattr(running, "_QUICK_SECONDS", 60)
        meanwhile = await running.Running(quick, print, ahead=False).reply
        first.cancel()
        await first.reply
        return meanwhile

    # One report may have been on its way.
    assert portal.call(both) <= 1


def divide(number):
    if number < 0:
        raise InputError("It is negative.")
    return 12 / number, os.getpid()


def endless():
    while True:
        progress.report(str(os.getpid()), 0.5)
        time.sleep(0.02)


@pytest.fixture
def in_worker(portal):
    return partial(workers.run_in_worker, portal.call(asyncio.get_running_loop))


def test_training_is_done_elsewhere_and_its_errors_come_back(in_worker):
    answer, process = in_worker(b"4", partial(divide, 4))
    assert (answer, process != os.getpid()) == (3, True)
    with pytest.raises(InputError, match="It is negative"):
        in_worker(b"-1", partial(divide, -1))
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        in_worker(b"0", partial(divide, 0))
    with pytest.raises(anyio.BrokenWorkerProcess):
        in_worker(b"exit", partial(os._exit, 1))
    assert in_worker(b"6", partial(divide, 6))[0] == 2


@pytest.mark.skipif(os.name != "posix", reason="looks for the process by a null signal")
def test_a_training_is_shared_and_is_stopped_once_nobody_waits_for_it(in_worker):
    processes, both_have_heard = [], threading.Barrier(2, timeout=60)

    def leave_once_it_reports(label, _):
        if label.isdigit():
            processes.append(int(label))
            both_have_heard.wait()
            raise progress.CancelledError

    def wait_a_while(_):
        with progress.watching(leave_once_it_reports), pytest.raises(progress.CancelledError):
            in_worker(b"endless", endless)

    def has_ended():
        try:
            return os.kill(processes[0], 0)
        except ProcessLookupError:
            return True

    with ThreadPoolExecutor(2) as students:
        list(students.map(wait_a_while, range(2)))
    assert processes[0] == processes[1]
    assert eventually(has_ended)


@pytest.mark.parametrize(
    ("accepted", "origin", "encoding"),
    [
        ("gzip", "https://localhost.example.edu", "gzip"),
        ("identity", "https://example.edu", "identity"),
        ("gzip", "http://127.0.0.1:8501", "identity"),
    ],
)
def test_a_reply_is_compressed_only_for_a_distant_client_that_asks(
    port, accepted, origin, encoding
):
    headers = {"content-type": "application/json", "accept-encoding": accepted, "origin": origin}
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/_bpviz/api/going", "{}", headers)
        reply = connection.getresponse()
        content = reply.read()
    assert reply.headers.get("content-encoding", "identity") == encoding
    assert "going" in json.loads(gzip.decompress(content) if encoding == "gzip" else content)
