"""A public function that is given the wrong kind of argument says so."""

import inspect
import pickle

import numpy as np
import pytest
from click.testing import CliRunner

import bpviz
from bpviz import InputError
from bpviz.arguments import explains_types
from bpviz.cli import main
from bpviz.families import Gamma

RAIN = bpviz.load("rain")
DATA = bpviz.infer(RAIN).sample(20, seed=0)
WRONG = [None, "x", -1, 1e300, float("nan"), [1, 2], {"a": 1}, np.zeros((2, 2)), DATA, b"x"]
HMM = {"states": "ab", "symbols": "ab", "start": [1, 1], "observations": "ab"}
CALLS = [
    (bpviz.load, {"source": "rain"}),
    (bpviz.save, {"model": RAIN, "path": "a.json"}),
    (bpviz.infer, {"model": RAIN, "method": "elimination"}),
    (bpviz.propagate, {"model": RAIN, "semiring": "counting"}),
    (Gamma().member(3, 1.5).sample, {"count": 1}),
    (bpviz.fit, {"model": RAIN, "data": DATA, "iterations": 1}),
    (bpviz.export, {"source": RAIN, "path": "a.md"}),
    (bpviz.trellis, {"model": bpviz.load("umbrella")}),
    (bpviz.merge_pairs, {"model": bpviz.load("trigram")}),
    (bpviz.hmm, HMM | {"transition": np.ones((2, 2)), "emission": np.ones((2, 2))}),
    (bpviz.to_networkx, {"model": RAIN}),
    (bpviz.to_pandas, {"model": RAIN}),
    (bpviz.from_pandas, {"frames": bpviz.to_pandas(RAIN)}),
    (bpviz.Factor, {"name": "f", "scope": ["A"], "table": [1, 2]}),
    (bpviz.FactorGraph, {"variables": RAIN.variables, "factors": RAIN.factors}),
    (RAIN.observing, {"evidence": {}}),
    (bpviz.infer(RAIN).sample, {"count": 1}),
]


@pytest.mark.parametrize(("function", "good"), CALLS, ids=[f.__name__ for f, _ in CALLS])
def test_any_argument_gives_a_result_or_an_input_error(function, good, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function(**good)
    refused = 0
    for name in inspect.signature(function).parameters.keys() - {"budget"}:
        for value in WRONG:
            try:
                function(**good | {name: value})
            except InputError:
                refused += 1
    assert refused


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bpviz.fit("x", "y"), "`model` must be FactorGraph, not 'x'. bpviz.load reads"),
        (lambda: bpviz.fit(RAIN, np.zeros((3, 2), int)), "or a DataFrame, .* not ndarray"),
        (lambda: bpviz.save("a.json", RAIN), "path must be a file's name, not FactorGraph"),
        (lambda: bpviz.FactorGraph({"A": "ab"}, [[1, 2]]), r"must be Sequence\[Factor\]"),
    ],
)
def test_the_error_says_what_was_wanted(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_fault_that_no_argument_explains_is_not_hidden():
    @explains_types
    def first(items: list[int]):
        return items[0]

    with pytest.raises(IndexError):
        first([])
    assert first((1,)) == 1
    assert pickle.loads(pickle.dumps(bpviz.fit)) is bpviz.fit


@pytest.mark.parametrize(("sigma", "status"), [("1e100", 0), ("1e300", 2), ("nan", 2)])
def test_an_extreme_prior(tmp_path, sigma, status):
    DATA.to_csv(path := tmp_path / "data.csv")
    assert (
        CliRunner().invoke(main, ["fit", "rain", str(path), "--sigma", sigma]).exit_code == status
    )


@pytest.mark.parametrize("argument", ["plus", "times", "lift"])
def test_a_semiring_is_made_of_functions(argument):
    parts = {"plus": max, "times": min, "zero": 0, "one": 1, "lift": float} | {argument: 3}
    with pytest.raises(InputError, match=f"`{argument}` must be a function"):
        bpviz.Semiring.of("bottleneck", **parts)
