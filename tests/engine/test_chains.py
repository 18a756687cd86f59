import itertools
import math

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import assume, given
from hypothesis import strategies as st

import bpviz
from bpviz import Factor, FactorGraph, InputError
from bpviz.formats.typed.sequences import read_names, read_sequence, write_names, write_sequence
from bpviz.model import edits, templates
from bpviz.model.chains import free_chain
from bpviz.model.chains.chain import chain_of
from bpviz.model.chains.hmm import observations_of, tables_of, unrolled
from tests import oracle

seeds = st.integers(0, 2**32)


def weights(logs):
    return np.exp(logs).round(4).tolist()


def test_published_tables_of_the_umbrella_world():
    """Russell and Norvig."""
    found = bpviz.trellis(bpviz.load("umbrella"))
    assert weights(found.log_forward) == [
        [0.45, 0.1],
        [0.3105, 0.041],
        [0.023, 0.0975],
        [0.0408, 0.015],
        [0.0298, 0.0046],
    ]
    assert weights(found.log_beta) == [
        [0.0661, 0.0455],
        [0.0906, 0.1503],
        [0.4593, 0.2437],
        [0.69, 0.41],
        [1, 1],
    ]
    assert [round(p[0], 3) for p in found.filtered[:2]] == [0.818, 0.883]
    assert [round(p[0], 4) for p in found.smoothed] == [0.8673, 0.8204, 0.3075, 0.8204, 0.8673]


@given(seeds, st.integers(1, 5), st.integers(1, 4), st.integers(1, 40))
def test_random_hmms_agree_with_hmmlearn(seed, states, symbols, length):
    rng = np.random.default_rng(seed)
    peer = CategoricalHMM(states, n_features=symbols)
    peer.startprob_ = rng.dirichlet(np.ones(states))
    peer.transmat_ = rng.dirichlet(np.ones(states), states)
    peer.emissionprob_ = rng.dirichlet(np.ones(symbols), states)
    seen = rng.integers(symbols, size=(length, 1))
    tables = peer.startprob_, peer.transmat_, peer.emissionprob_
    model = bpviz.hmm("abcde"[:states], "0123"[:symbols], *tables, [str(s) for s in seen[:, 0]])
    found, (log_z, posteriors) = bpviz.trellis(model), peer.score_samples(seen)
    assert found.result.log_z == pytest.approx(log_z, abs=1e-10)
    np.testing.assert_allclose(found.smoothed, posteriors, atol=1e-11)
    prefix = length // 2 + 1
    np.testing.assert_allclose(
        found.filtered[prefix - 1], peer.predict_proba(seen[:prefix])[-1], atol=1e-11
    )
    viterbi, (score, path) = bpviz.trellis(model, "max"), peer.decode(seen)
    assert viterbi.result.map_log_score == pytest.approx(score, abs=1e-10)
    for best in (path.tolist(), viterbi.path_of(viterbi.result.map)):
        assert sum(viterbi.path_logs(best)) == pytest.approx(score, abs=1e-10)


@given(oracle.forests(), st.sampled_from(["sum", "max"]))
def test_on_whatever_passes_for_a_chain_alpha_psi_beta_is_the_belief(model, mode):
    joint = oracle.joint(model)
    try:
        found = bpviz.trellis(model, mode)
    except InputError:
        assume(False)
    # A path weighs the same in both modes: whatever hangs from the chain is summed out.
    paths = oracle.marginal(model, joint, found.chain.variables)
    for t in range(len(found.chain)):
        belief = np.exp(found.log_alpha[t] + found.log_psi[t] + found.log_beta[t])
        through = np.moveaxis(paths, t, 0).reshape(len(belief), -1)
        expected = through.sum(axis=1) if mode == "sum" else through.max(axis=1)
        np.testing.assert_allclose(belief, expected, 1e-11)


def test_the_two_best_paths_of_the_ice_cream_diary_differ_on_day_27():
    first, second, third = bpviz.infer(bpviz.load("ice-cream"), "max").best(3)
    assert first.log_score == second.log_score > third.log_score
    assert [v for v, state in first.assignment.items() if second.assignment[v] != state] == ["W27"]


def test_a_drawn_chain_keeps_its_observed_end_and_a_tree_says_where_it_branches():
    rng = np.random.default_rng(0)
    drawn = templates.tree("chain", 4, rng).observing({"x4": "1"})
    assert chain_of(drawn).variables == ["x1", "x2", "x3", "x4"]
    with pytest.raises(InputError, match="Factor C is on 3 variables"):
        chain_of(bpviz.load("edinburgh-tree"))
    with pytest.raises(InputError, match="branches at x"):
        chain_of(templates.tree("random", 40, rng))


def test_an_hmm_keeps_its_names_and_tables_through_any_sequence():
    model = original = bpviz.load("umbrella")
    for observations in (["F"], [None, "T", None], list("TTFTT")):
        chain = chain_of(model)
        model = unrolled(tables_of(chain), observations, like=chain)
        assert observations_of(chain_of(model)) == observations
    assert (model.variables, model.about) == (original.variables, original.about)
    assert bpviz.infer(model).log_z == bpviz.infer(original).log_z


def test_a_free_chain_takes_another_sentence():
    chain = chain_of(bpviz.load("find-preferred-tags"))
    model = free_chain.with_words(chain, ["tags", "find", "start", "tags"])
    assert chain_of(model).labels == ["tags", "find", "start", "tags"]
    tables = [sides[0].table.tolist() for sides in chain_of(model).sides]
    assert tables == [[0.2, 0.2, 0], [0.3, 0.02, 0], [1, 1, 1], [0.2, 0.2, 0]]


def test_a_free_chains_tables_outlast_a_shorter_sentence():
    model = bpviz.load("find-preferred-tags")
    for words in (["find", "tags"], ["tags"], ["find", "preferred", "tags"]):
        model = free_chain.with_words(chain_of(model), words)
    assert bpviz.infer(model).log_z == pytest.approx(math.log(0.0228))
    assert "spare" not in model.about


def test_a_list_of_states_is_matched_by_name_and_then_by_place():
    rain = edits.set_states(bpviz.load("rain"), ["Wet"], ["no", "damp", "yes"])
    assert rain.factor("link").table.tolist() == [[1, 1, 9], [8, 1, 2]]
    rain = edits.set_states(rain, ["Wet"], ["no", "damp", "soaked"])
    assert (rain.factor("link").table[0].tolist(), rain.evidence) == ([1, 1, 9], {"Wet": "soaked"})


@pytest.mark.parametrize(
    ("observations", "cause"),
    [
        ([], "position 1 needs"),
        (["a", "z"], 'Position 2 has "z"'),
        (["a", "a", "b"], r'position 3 \("b"\)'),
        (["b"], "stop after position 1"),
    ],
)
def test_a_bad_sequence_is_refused_by_position(observations, cause):
    with pytest.raises(InputError, match=cause):
        bpviz.trellis(
            bpviz.hmm("AB", "ab", [1, 1], np.eye(2), np.eye(2), observations, stop=[1, 0])
        )


@pytest.mark.parametrize("text", ["T T F", "t, t, f", "TTF", " T;T\tF.\n", '["T", "T", "F"]'])
def test_sequences_as_people_type_them(text):
    assert read_sequence(text, ["T", "F"]) == ["T", "T", "F"]


def test_awkward_names_survive_being_typed():
    names = ["light rain", "a,b", "."]
    assert read_sequence(write_sequence([*names, None]), names) == [*names, None]
    assert [read_names(write_names(some)) for some in (names, names[:1])] == [names, names[:1]]


@given(seeds, st.integers(3, 5))
def test_the_trigram_trick_agrees_with_enumeration(seed, length):
    rng = np.random.default_rng(seed)
    variables = {f"T{t}": "BIO"[: rng.integers(1, 4)] for t in range(length)}
    names = list(variables)
    windows = [names[t : t + width] for width in (1, 2, 3) for t in range(length - width + 1)]
    scopes = [
        rng.permutation(w).tolist()
        for w in [*windows, names[0:3:2]]
        if len(w) == 3 or rng.random() < 0.6
    ]
    factors = [
        Factor(
            f"f{n}", scope, rng.choice([0, 1, 2, 3, 5, 7, 0.5], [len(variables[v]) for v in scope])
        )
        for n, scope in enumerate(scopes)
    ]
    model = FactorGraph(variables, factors, {"T1": "B"} if seed % 2 else {})
    joint = oracle.joint(model)
    assume(any(joint.values()))
    pairs = bpviz.merge_pairs(model)
    result, z = bpviz.infer(pairs.merged, "max"), sum(joint.values())
    assert result.log_z == pytest.approx(math.log(z), abs=1e-12)
    assert oracle.weight_of(model, joint, pairs.decode(result.map)) == max(joint.values())
    for name, marginal in pairs.marginals(result.marginals).items():
        np.testing.assert_allclose(
            marginal, oracle.marginal(model, joint, [name]) / float(z), 1e-11
        )


def test_pairs_that_disagree_have_weight_zero():
    merged = bpviz.merge_pairs(
        FactorGraph(dict.fromkeys("xyz", "BIO"), [Factor("f", "xyz", np.ones((3, 3, 3)))])
    ).merged
    pairs = merged.variables["x·y"]
    for (i, first), (j, second) in itertools.product(enumerate(pairs), repeat=2):
        assert merged.factors[0].table[i, j] == (first[1] == second[0])
