"""All marginals of classic Bayes nets, beside pgmpy and pyAgrum; and denoising."""

import json
import os
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyagrum

import bpviz
from benchmarks.common import beside, ms, print_table, race
from bpviz.inference.engine import run_loopy
from bpviz.inference.loopy.rounds import Settings
from bpviz.limits import FULL

ROUNDS = 51


def compare(path: Path, observed: bool) -> list[str]:
    warnings.simplefilter("ignore")
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    evidence = json.loads(Path(f"{path}.expected.json").read_text())["evidence"] if observed else {}
    model, theirs = bpviz.load(path).observing(evidence), BIFReader(str(path)).get_model()
    free = [name for name in model.variables if name not in evidence]
    network = pyagrum.loadBN(str(path))

    def with_pgmpy() -> list[np.ndarray]:
        engine = VariableElimination(theirs)
        return [engine.query([name], evidence, show_progress=False).values for name in free]

    def with_pyagrum() -> list[np.ndarray]:
        engine = pyagrum.LazyPropagation(network)
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(name).toarray() for name in free]

    # A fresh copy each time, so that nothing cached on the model is reused.
    copies = [replace(model) for _ in range(ROUNDS + 1)]

    def with_bpviz() -> list[np.ndarray]:
        marginals = bpviz.infer(copies.pop()).marginals
        return [marginals[name] for name in free]

    jobs = [with_bpviz, with_pgmpy, with_pyagrum]
    ours, *answers = (np.concatenate(job()) for job in jobs)
    for answer in answers:
        np.testing.assert_allclose(answer, ours, atol=1e-6)
    taken, *peers = race(*jobs, rounds=ROUNDS)
    return [path.stem, str(len(evidence)), ms(taken), *(beside(peer, taken) for peer in peers)]


def run() -> None:
    if folder := os.environ.get("BPVIZ_REFERENCE"):
        paths = (
            Path(folder) / "files" / f"{n}.bif" for n in ("alarm", "insurance", "hepar2", "asia")
        )
        rows = [compare(path, observed) for path in paths for observed in (False, True)]
        print_table(
            "All marginals of Bayes nets",
            ["Network", "Observed", "bpviz", "pgmpy", "pyAgrum"],
            rows,
        )
    picture, schedules = bpviz.load("denoise"), ("parallel", "sequential", "residual")
    # With no tolerance it cannot stop early.
    jobs = [
        lambda s=s: run_loopy(picture, "sum", 1, Settings(s, 0, 50, 0), FULL).marginals
        for s in schedules
    ]
    rows = [[name, ms(taken)] for name, taken in zip(schedules, race(*jobs, rounds=3), strict=True)]
    print_table("Fifty rounds of denoising 32×32 pixels", ["Schedule", "Time"], rows)
