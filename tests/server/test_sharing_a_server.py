from anyio.from_thread import start_blocking_portal

from benchmarks.app.classroom import hold_class
from bpviz.server.memory import Remembered
from bpviz.ui.spare_time import SpareTime
from tests.browser.harness import Server


def test_large_entries_push_out_the_least_recently_used():
    built = []
    recall = Remembered(lambda name, _: built.append(name), lambda _, megabytes: megabytes * 10**6)
    for key in [("a", 90), ("b", 90), ("a", 90), ("c", 90), ("a", 90), ("b", 90)]:
        recall(*key)
    assert built == ["a", "b", "c", "b"]
    for _ in range(2):
        recall("huge", 10_000)
    assert built.count("huge") == 1


def test_spare_time_runs_out_and_comes_back(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("bpviz.ui.spare_time.monotonic", lambda: clock[0])
    spare = SpareTime(share=0.25, savings=1.0)

    def two_seconds():
        clock[0] += 2
        return "done"

    async def outcomes():
        found = [await spare.run(two_seconds), await spare.run(two_seconds)]
        clock[0] += 3
        found.append(await spare.run(two_seconds))
        clock[0] += 100
        spare.give_up(50)
        found.append(await spare.run(two_seconds))
        clock[0] += 0.1
        return [*found, await spare.run(two_seconds)]

    # Playwright may have an event loop running in this thread.
    with start_blocking_portal() as portal:
        assert portal.call(outcomes) == ["done", None, "done", None, "done"]


def test_a_small_class_loses_no_edit_and_sees_only_its_own_numbers():
    with Server() as server:
        tally = hold_class(server, students=10, seconds=14)
    assert len(tally.edits) > len(tally.visits) > 0
    assert tally.trained
    assert tally.lost == tally.foreign == []
