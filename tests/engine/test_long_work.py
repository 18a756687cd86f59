"""Large models take memory in proportion to their size, and long work can be stopped."""

import tracemalloc

import numpy as np
import pytest

import bpviz
from bpviz import Factor, FactorGraph, progress
from bpviz.explain.arithmetic import Arithmetic
from bpviz.inference.sweep import powered_beliefs
from bpviz.learning.sentences import Sentence
from bpviz.learning.tagger import train_tagger
from bpviz.stages.graph import run_on_stage


def hub(factors, states):
    """Unary factors on x, and a tail whose message changes from round to round."""
    rng, names = np.random.default_rng(0), [str(n) for n in range(states)]
    unary = [Factor(f"f{n}", "x", rng.integers(1, 9, states)) for n in range(factors)]
    tail = [Factor(a + b, a + b, rng.integers(1, 9, (states, states))) for a, b in ("xy", "yz")]
    return FactorGraph(dict.fromkeys("xyz", names), unary + tail)


def test_drawing_a_hub_takes_memory_in_proportion_to_its_degree():
    trace = bpviz.infer(hub(500, 100)).trace
    tracemalloc.start()
    run_on_stage(trace, Arithmetic(1.0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # A copy of every message for every step would be 200 MB.
    assert peak < 20e6


@pytest.mark.parametrize("how", [{}, {"schedule": "parallel"}, {"method": "loopy"}])
def test_a_hub_believes_the_product_of_the_newest_messages(how):
    trace = bpviz.infer(hub(20, 3), root="z", **how).trace
    arrived = [message for message in trace.messages if message.recipient.name == "x"]
    for step in range(arrived[-1].step + 1):
        newest = {m.sender: m.log_values for m in arrived if m.step <= step}
        assert trace.log_belief("x", step) == pytest.approx(sum(newest.values(), np.zeros(3)))


@pytest.mark.parametrize(
    ("label", "work"),
    [
        ("Passing messages", lambda model: bpviz.infer(model)),
        ("Passing messages", lambda model: bpviz.propagate(model, "counting")),
        ("Choosing an elimination order", lambda model: bpviz.infer(model, method="junction")),
        ("Running loopy BP", lambda model: bpviz.infer(model, method="loopy")),
        ("Ranking", lambda model: bpviz.infer(model, "max").best(5)),
        ("Sampling", lambda model: bpviz.infer(model).sample(5)),
        ("Cooling", lambda model: powered_beliefs(model, np.array([1, 0.5]))),
        ("Working", lambda _: train_tagger([Sentence(("a", "b"), ("X", "Y"))])),
    ],
)
def test_long_work_can_be_stopped(label, work):
    def watcher(doing, share):
        assert 0 <= share <= 1
        if doing == label:
            raise progress.CancelledError

    with progress.watching(watcher), pytest.raises(progress.CancelledError):
        work(hub(3, 2))


def test_a_subtask_repeats_the_report_of_its_task():
    heard = []
    with progress.watching(lambda *report: heard.append(report)):
        for _ in progress.each("Outer", range(2)):
            with progress.subtask():
                progress.report("Inner", 0.9)
    assert heard == [("Outer", 0), ("Outer", 0), ("Outer", 0.5), ("Outer", 0.5)]
