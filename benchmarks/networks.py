"""All marginals of classic Bayes nets, beside pgmpy and pyAgrum; and denoising."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyagrum

import bpviz
from benchmarks.common import beside, ms, print_table, race
from bpviz.inference.engine import approximately
from bpviz.inference.loopy import Settings
from bpviz.limits import FULL


def compare(path: Path) -> list[str]:
    warnings.simplefilter("ignore")
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    model, theirs = bpviz.load(path), BIFReader(str(path)).get_model()
    network = pyagrum.loadBN(str(path))

    def with_pgmpy() -> list[np.ndarray]:
        engine = VariableElimination(theirs)
        return [engine.query([name], show_progress=False).values for name in model.variables]

    def with_pyagrum() -> list[np.ndarray]:
        engine = pyagrum.LazyPropagation(network)
        engine.makeInference()
        return [engine.posterior(name).toarray() for name in model.variables]

    jobs = [lambda: list(bpviz.infer(replace(model)).marginals.values()), with_pgmpy, with_pyagrum]
    ours, *answers = (np.concatenate(job()) for job in jobs)
    for answer in answers:
        np.testing.assert_allclose(answer, ours, atol=1e-6)
    taken, *peers = race(*jobs)
    return [path.stem, ms(taken), *(beside(peer, taken) for peer in peers)]


def run() -> None:
    if folder := os.environ.get("BPVIZ_REFERENCE"):
        rows = [
            compare(Path(folder) / "files" / f"{n}.bif") for n in ("alarm", "insurance", "hepar2")
        ]
        print_table("All marginals", ["Network", "bpviz", "pgmpy", "pyAgrum"], rows)
    picture, schedules = bpviz.load("denoise"), ("parallel", "sequential", "residual")
    # With no tolerance it cannot stop early.
    jobs = [
        lambda s=s: approximately(picture, "sum", 1, Settings(s, 0, 50, 0), FULL).marginals
        for s in schedules
    ]
    rows = [[name, ms(taken)] for name, taken in zip(schedules, race(*jobs, rounds=3), strict=True)]
    print_table("Fifty rounds of denoising 32×32 pixels", ["Schedule", "Time"], rows)
