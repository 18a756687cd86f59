"""All marginals of a tree through Python, beside pyAgrum and pgmpy."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyagrum

import bpviz
from benchmarks.common import beside, ms, print_table, race, tree_model
from bpviz import FactorGraph

Job = Callable[[], list[np.ndarray]]

CASES = [
    *(("random tree", size) for size in (10, 100, 1_000, 10_000, 100_000)),
    *((shape, size) for shape in ("chain", "star") for size in (100, 1_000, 100_000)),
]


def with_bpviz(model: FactorGraph, rounds: int) -> Job:
    # A fresh copy each time, so that nothing cached on the model is reused.
    copies = [replace(model) for _ in range(rounds + 1)]
    return lambda: list(bpviz.infer(copies.pop()).marginals.values())


def with_pyagrum(model: FactorGraph) -> Job:
    field = pyagrum.MarkovRandomField()
    for name, states in model.variables.items():
        field.add(pyagrum.LabelizedVariable(name, "", list(states)))
    for factor in model.factors:
        # Scaled down, because pyAgrum works in plain floats and Z would overflow.
        table = (
            factor.table / factor.table.mean() / factor.table.shape[0] ** (len(factor.scope) - 1)
        )
        field.addFactor(list(factor.scope)).fillWith(table.ravel(order="F").tolist())

    def job() -> list[np.ndarray]:
        inference = pyagrum.ShaferShenoyMRFInference(field)
        inference.makeInference()
        return [inference.posterior(name).toarray() for name in model.variables]

    return job


def with_pgmpy(model: FactorGraph) -> Job:
    warnings.simplefilter("ignore")
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import BeliefPropagationWithMessagePassing
    from pgmpy.models import FactorGraph as PeerGraph

    graph = PeerGraph()
    graph.add_nodes_from(model.variables)
    for factor in model.factors:
        peer = DiscreteFactor(list(factor.scope), factor.table.shape, factor.table)
        graph.add_factors(peer)
        graph.add_edges_from((name, peer) for name in factor.scope)
    engine, names = BeliefPropagationWithMessagePassing(graph), list(model.variables)
    return lambda: [belief.values for belief in engine.query(names).values()]


def run() -> None:
    rows = []
    for shape, size in CASES:
        model, rounds = tree_model(shape, size, 4), 9 if size <= 1_000 else 3
        jobs = [with_bpviz(model, rounds)]
        jobs += [with_pyagrum(model)] if size <= (1_000 if shape != "star" else 100) else []
        jobs += [with_pgmpy(model)] if size <= 100 and shape == "random tree" else []
        ours, *answers = (job() for job in jobs)
        for answer in answers:
            np.testing.assert_allclose(answer, ours, atol=1e-9)
        taken, *peers = race(*jobs, rounds=rounds)
        cells = [beside(peer, taken) for peer in peers]
        rows.append([shape, f"{size:,}", ms(taken), *cells, *[""] * (2 - len(cells))])
    header = ["Shape", "Variables", "bpviz", "pyAgrum", "pgmpy"]
    print_table("All marginals, four states, trace recorded", header, rows)
