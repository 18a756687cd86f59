"""Counting and EM on networks, against published figures, enumeration and pgmpy."""

import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import bpviz
from bpviz import Factor, FactorGraph, InputError, progress
from bpviz.cli import main
from bpviz.formats.observations import write_data
from bpviz.learning.em import expectation
from bpviz.learning.em.data import MISSING, Data
from bpviz.learning.em.networks import count, expectation_maximisation
from bpviz.learning.em.tables import Tables, is_directed

LAMP = FactorGraph(
    {"Fault": ["yes", "no"], "Lamp": ["on", "off"]},
    [
        Factor("Fault", ["Fault"], [0.1, 0.9], "Fault"),
        Factor("Lamp", ["Fault", "Lamp"], [[0.9, 0.1], [0.2, 0.8]], "Lamp"),
    ],
)
LAMP_MISSING = "Fault,Lamp\nyes,on\nyes,off\nyes,\nno,on\nno,off\nno,off\n"
COLLIDER_ROWS = ["000"] * 9 + ["001", "010", "011", "100", "101", "110"] + ["111"] * 5
COLLIDER_DATA = "\n".join(map(",".join, ["ABC", *COLLIDER_ROWS]))
ASBESTOS_DATA = "a,s,c\n0,1,1\n0,0,0\n1,0,1\n0,0,0\n0,1,0\n"


def uniform(**parents):
    """A network of binary variables, each named by one letter."""
    factors = [
        Factor(f"p{child}", [*own, child], np.full([2] * (len(own) + 1), 0.5), child)
        for child, own in parents.items()
    ]
    return FactorGraph(dict.fromkeys(parents, "01"), factors)


COLLIDER, ASBESTOS = uniform(A="", B="", C="AB"), uniform(a="", s="", c="as")


@pytest.fixture
def fit(tmp_path):
    def fitted(model, text, *args, **options):
        (path := tmp_path / "data.csv").write_text(text)
        return bpviz.fit(model, path, *args, **options)

    return fitted


def random_problem(seed, missing):
    """A network with cycles in its factor graph, children on any axis and ties, and some data."""
    rng = np.random.default_rng(seed)
    sizes = {f"v{n}": int(rng.integers(1, 4)) for n in range(rng.integers(1, 7))}
    factors, shared = [], {}
    for place, child in enumerate(sizes):
        parents = [v for v in list(sizes)[:place] if rng.random() < 0.5]
        scope = rng.permutation([*parents, child]).tolist()
        axis, shape = scope.index(child), [sizes[v] for v in scope]
        table = rng.random(shape) + 0.01
        name = f"{shape} {axis}" if seed % 2 else child
        table = shared.setdefault(name, table / table.sum(axis, keepdims=True))
        factors.append(Factor(f"p{child}", scope, table, child, name if seed % 2 else None))
    model = FactorGraph({v: "abc"[:size] for v, size in sizes.items()}, factors)
    rows = rng.integers(0, [*sizes.values()], (rng.integers(1, 30), len(sizes)))
    rows[rng.random(rows.shape) < missing * rng.choice([0, 0.3, 1], len(sizes))] = MISSING
    weights = rng.choice([0, 0.5, 1, 3], len(rows))
    weights[0] = 1
    return model, Data(rows, weights, range(len(rows)))


def enumerated_round(model, data):
    """The log-likelihood, and the next tables, by listing every way to complete each row."""
    counts = {f.shared or f.name: np.zeros(f.table.shape) for f in model.factors}
    total = 0.0
    for row, weight in zip(data.rows, data.weights, strict=True):
        pairs = zip(row, model.variables.values(), strict=True)
        ways = itertools.product(*(range(len(s)) if n == MISSING else [n] for n, s in pairs))
        ways = [dict(zip(model.variables, way, strict=True)) for way in ways]
        cells = [{f: tuple(way[v] for v in f.scope) for f in model.factors} for way in ways]
        ps = [math.prod(f.table[at] for f, at in own.items()) for own in cells]
        for own, p in zip(cells, ps, strict=True) if weight else ():
            for f, at in own.items():
                counts[f.shared or f.name][at] += weight * p / sum(ps)
        total += weight and weight * math.log(sum(ps))
    tables = []
    for f in model.factors:
        own = counts[f.shared or f.name]
        own = own + (own.sum(f.child_axis, keepdims=True) == 0)
        tables.append(own / own.sum(f.child_axis, keepdims=True))
    return total, tables


def test_a_collider_is_counted_and_stays_a_network(fit):
    found = fit(COLLIDER, COLLIDER_DATA)
    assert (found.method, found.model.is_network, found.notes) == ("count", True, [])
    assert bpviz.infer(found.model.observing({"B": "1"})).marginals["A"][1] == pytest.approx(0.4)
    assert found.model.factor("pC").table[0, 0].tolist() == [0.9, 0.1]


@pytest.mark.parametrize("options", [{"method": "ipf"}, {"potentials": "table"}])
def test_an_undirected_method_gives_an_undirected_model(fit, options):
    model = fit(COLLIDER, COLLIDER_DATA, **options).model
    assert not model.conditionals
    assert bpviz.infer(model.observing({"B": "1"})).marginals["A"][1] == pytest.approx(0.75)


def test_the_asbestos_exercise(fit):
    found = fit(ASBESTOS, ASBESTOS_DATA)
    a, s, c = (factor.table[..., 1].tolist() for factor in found.model.factors)
    assert (a, s, c) == (0.2, 0.4, [[0, 0.5], [1, 0.5]])
    (note,) = found.notes
    assert "(a=1, s=1)" in note
    assert "made uniform" in note
    smoothed = fit(ASBESTOS, ASBESTOS_DATA, pseudo_count=1).model
    np.testing.assert_allclose(smoothed.factor("pc").table[..., 1], [[1 / 4, 0.5], [2 / 3, 0.5]])


def test_a_frequency_table(fit):
    found = fit(LAMP, "Fault,Lamp,count\nyes,on,9\nyes,off,1\nno,on,18\nno,off,72\n")
    assert [f.table.flat[0] for f in found.model.factors] == [0.1, 0.9]
    assert found.counts["Lamp"].tolist() == [[9, 1], [18, 72]]


def test_a_missing_value_is_learnt_by_em(fit):
    found = fit(LAMP, LAMP_MISSING)
    assert (found.method, found.converged) == ("em", True)
    np.testing.assert_allclose([f.table.flat[0] for f in found.model.factors], 0.5, atol=1e-11)
    seen = [1 / 4, 1 / 4, 1 / 2, 1 / 6, 1 / 3, 1 / 3]
    assert found.log_likelihood == pytest.approx(sum(map(math.log, seen)))
    np.testing.assert_allclose(found.posterior(2, step=0).marginals["Lamp"], [0.9, 0.1])


@settings(max_examples=60, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([1, 4_000]), st.sampled_from([1e-217, 2]))
def test_each_round_agrees_with_enumeration(seed, batch, safe):
    model, data = random_problem(seed, missing=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(expectation, "_ENTRIES_PER_CLUSTER", batch)
        patch.setattr(expectation, "_SAFE_PROBABILITY", safe)
        found = expectation_maximisation(Tables(model), data, 2)
    for step in range(found.updates):
        value, tables = enumerated_round(found.model_at(step), data)
        assert found.log_likelihoods[step] == pytest.approx(value, abs=1e-9)
        for factor, table in zip(found.model_at(step + 1).factors, tables, strict=True):
            np.testing.assert_allclose(factor.table, table, atol=1e-10)


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["model", "uniform", "random"]))
def test_the_likelihood_never_falls(seed, start):
    model, data = random_problem(seed, missing=1)
    values = expectation_maximisation(Tables(model), data, 20, 0, start, seed).log_likelihoods
    assert np.diff(values).min() > -1e-10


@pytest.mark.parametrize("seed", range(20))
def test_counting_agrees_with_enumeration_at_every_step(seed):
    model, data = random_problem(seed, missing=0)
    found = count(Tables(model), data)
    for step, value in enumerate(found.log_likelihoods):
        assert value == pytest.approx(enumerated_round(found.model_at(step), data)[0], abs=1e-10)
    for factor, table in zip(found.model.factors, enumerated_round(model, data)[1], strict=True):
        np.testing.assert_allclose(factor.table, table)
    assert found.model.shared_tables.keys() == model.shared_tables.keys()


@pytest.mark.filterwarnings("ignore")
def test_counting_agrees_with_pgmpy():
    models = pytest.importorskip("pgmpy.models")
    asia = bpviz.load("asia")
    asia = FactorGraph(asia.variables, asia.factors)
    frame = bpviz.infer(asia).sample(2_000, seed=0).astype(str)
    arrows = [(parent, child) for child, own in asia.parents.items() for parent in own]
    theirs = models.DiscreteBayesianNetwork(arrows).fit(frame)
    for factor in bpviz.fit(asia, frame).model.factors:
        for at in np.ndindex(factor.table.shape):
            states = {v: asia.variables[v][n] for v, n in zip(factor.scope, at, strict=True)}
            wanted = theirs.get_cpds(factor.child).get_value(**states)
            assert factor.table[at] == pytest.approx(wanted)


def test_a_symmetric_start_says_so_and_a_random_one_moves(fit):
    model, text = uniform(H="", A="H", B="H"), "A,B,n\n0,0,5\n1,1,5\n"
    stuck, moved = fit(model, text), fit(model, text, seed=1)
    assert stuck.log_likelihood == pytest.approx(10 * math.log(1 / 4))
    assert "The start is symmetric" in repr(stuck)
    assert moved.log_likelihood == pytest.approx(10 * math.log(1 / 2))
    assert moved.notes == ["No row has a value for H."]
    assert moved.log_likelihoods == fit(model, text, start="random", seed=1).log_likelihoods


def test_rows_too_unlikely_for_floats():
    leaves = [f"x{n}" for n in range(200)]
    table = [[0.999, 0.001], [0.99, 0.01]]
    factors = [Factor("H", "H", [0.5, 0.5], "H"), *(Factor(x, ["H", x], table, x) for x in leaves)]
    model = FactorGraph(dict.fromkeys(["H", *leaves], "01"), factors)
    found = bpviz.fit(model, pd.DataFrame([[1] * 200], columns=leaves), iterations=1)
    assert found.log_likelihoods[0] == pytest.approx(math.log(0.5) + 200 * math.log(0.01))


def test_an_impossible_row_is_named(fit):
    never_off = Factor("Lamp", ["Fault", "Lamp"], [[1, 0], [1, 0]], "Lamp")
    model = FactorGraph(LAMP.variables, [LAMP.factors[0], never_off])
    with pytest.raises(InputError, match=r"Row 3 is impossible.*Lamp is 0 at Fault=yes, Lamp=off"):
        fit(model, LAMP_MISSING)
    with pytest.raises(InputError, match=r"Row 4 is impossible.*every way.*uniform or random"):
        fit(model, "Fault,Lamp\nno,on\n\n,off\n")
    with pytest.raises(InputError, match=r"Row 2 is impossible.*let that table be fitted"):
        fit(model, "Fault,Lamp\nno,off\n", fixed=["Lamp"])
    assert fit(model, LAMP_MISSING, start="uniform").converged


def test_a_fixed_table_is_kept(fit):
    for text in (LAMP_MISSING, LAMP_MISSING.replace("yes,\n", "")):
        assert fit(LAMP, text, fixed="Fault").model.factors[0].table.tolist() == [0.1, 0.9]


@pytest.mark.parametrize(
    ("model", "text", "options", "message"),
    [
        (LAMP, "F,L\nyes,on\n", {}, 'Fault and Lamp. Its first row has "F" and "L"'),
        (LAMP, "Fault,Lmap\nyes,on\n", {}, 'no column for Lamp. No variable goes by "Lmap"'),
        (LAMP, "Fault,Lamp\nyes,?\n", {}, "leave the cell empty"),
        (LAMP, "Fault,Lamp\nyes\n", {}, "Row 2 has 1 cell, but the header has 2"),
        (LAMP, LAMP_MISSING, {"method": "count"}, "Row 4, column Lamp: .* Only EM"),
        (LAMP, LAMP_MISSING, {"method": "lbfgs"}, "Row 4, column Lamp: .* Only EM"),
        (FactorGraph(LAMP.variables, LAMP.factors[1:]), LAMP_MISSING, {}, "Row 4, .* Only EM"),
        (FactorGraph(LAMP.variables, LAMP.factors[1:]), "", {"method": "em"}, "needs a Bayesian"),
        (LAMP, LAMP_MISSING, {"method": "em", "sigma": 1}, "EM takes no sigma"),
        (LAMP, LAMP_MISSING, {"method": "ipf", "pseudo_count": 1}, "IPF takes no pseudo-count"),
        (LAMP, LAMP_MISSING, {"pseudo_count": -1}, "pseudo-count must be"),
        (LAMP, LAMP_MISSING, {"pseudo_count": math.nan}, "pseudo-count must be"),
        (LAMP, LAMP_MISSING, {"seed": -1}, "seed must be"),
        (LAMP, LAMP_MISSING, {"start": "zero"}, "start must be"),
    ],
)
def test_refusals(fit, model, text, options, message):
    with pytest.raises(InputError, match=message):
        fit(model, text, **options)


def test_the_ice_cream_diary_gives_eisners_tables():
    model = bpviz.fit(bpviz.load("ice-cream"), iterations=10).model
    np.testing.assert_allclose(model.factor("stop").table, [0, 0.063], atol=1e-3)
    emissions = [f.table for f in model.factors if f.table.shape == (2, 3)]
    np.testing.assert_allclose(
        emissions, [[[0.641, 0.148, 0.211], [0, 0.534, 0.466]]] * 33, atol=1e-3
    )


def test_labelled_sequences_are_counted_with_the_tables_tied(fit):
    moves, emits = [[0.5, 0.3], [0.2, 0.7]], [[0.9, 0.1], [0.2, 0.8]]
    model = bpviz.hmm("CH", "ab", [0.5, 0.5], moves, emits, "aab", stop=[0.2, 0.1])
    found = fit(model, "X1,X2,X3,Y1,Y2,Y3\nC,C,H,a,b,b\nC,H,H,a,b,b\n")
    assert {name: counts.tolist() for name, counts in found.counts.items()} == {
        "start": [2, 0],
        "transition": [[1, 2, 0], [0, 1, 2]],
        "emission": [[2, 1], [0, 3]],
    }
    assert found.model.factor("stop").table.tolist() == [0, 2 / 3]
    assert is_directed(found.model)
    assert found.model.evidence == model.evidence


def test_em_can_be_cancelled():
    def cancel(label, _):
        if label == "EM, round 2":
            raise progress.CancelledError

    with progress.watching(cancel), pytest.raises(progress.CancelledError):
        bpviz.fit(LAMP, pd.DataFrame({"Fault": ["yes", "yes"], "Lamp": ["on", None]}))


def test_the_command(tmp_path):
    model, data, output = (tmp_path / name for name in ("lamp.json", "lamp.csv", "fitted.json"))
    bpviz.save(LAMP, model)
    data.write_text(LAMP_MISSING)
    said = CliRunner().invoke(main, ["fit", str(model), str(data), "-o", str(output)]).output
    lines = [" ".join(line.split()) for line in said.splitlines()]
    assert {"p(Lamp=on | Fault=yes) 0.5 1.5 3", "4 Lamp on: 0.5, off: 0.5"} <= set(lines)
    assert bpviz.load(output).is_network
    about = {"data": write_data(LAMP, Data.of(np.array([[0, 0], [0, 1]])))}
    bpviz.save(FactorGraph(LAMP.variables, LAMP.factors, about=about), model)
    document = json.loads(CliRunner().invoke(main, ["fit", str(model), "--json"]).output)
    assert (document["method"], document["counts"]["Lamp"]) == ("count", [[1, 1], [0, 0]])
    assert "(Fault=no)" in document["notes"][0]
