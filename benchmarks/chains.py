"""Forward-backward and Viterbi through Python, beside hmmlearn's compiled loops."""

from dataclasses import replace

import numpy as np
from hmmlearn.hmm import CategoricalHMM

import bpviz
from benchmarks.common import hmm_model, hmm_tables, ms, print_table, race


def compare(positions: int, states: int) -> list[str]:
    peer, model = CategoricalHMM(states, n_features=6), hmm_model(positions, states)
    peer.startprob_, peer.transmat_, peer.emissionprob_, seen = hmm_tables(positions, states)
    jobs = [
        lambda: bpviz.trellis(replace(model)).smoothed,
        lambda: peer.predict_proba(seen[:, None]),
        lambda: bpviz.trellis(replace(model), "max").result.map,
        lambda: peer.decode(seen[:, None]),
    ]
    np.testing.assert_allclose(jobs[0](), jobs[1](), atol=1e-9)
    return [f"{positions:,}", str(states), *map(ms, race(*jobs, rounds=5))]


def run() -> None:
    rows = [compare(*size) for size in ((33, 2), (500, 20), (5_000, 5))]
    header = ["Positions", "States", "Posteriors", "hmmlearn", "Viterbi", "hmmlearn"]
    print_table("Hidden Markov models", header, rows)
