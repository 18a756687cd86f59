"""Time and memory for each variable, which stay level if the cost is linear."""

import tracemalloc
from dataclasses import replace

import bpviz
from benchmarks.common import print_table, race, tree_model

SIZES = (1_000, 10_000, 100_000)


def cost(shape: str, size: int) -> str:
    model = tree_model(shape, size, 4)
    copies = [replace(model) for _ in range(4)]
    (taken,) = race(lambda: bpviz.infer(copies.pop()).marginals, rounds=3)
    tracemalloc.start()
    marginals = bpviz.infer(copies.pop()).marginals
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{1e3 * taken / size:.0f} µs, {peak / len(marginals) / 1e3:.1f} kB"


def run() -> None:
    shapes = ("chain", "star", "random tree")
    rows = [[shape, *(cost(shape, size) for size in SIZES)] for shape in shapes]
    print_table("Time and peak memory per variable", ["Shape", *map("{:,}".format, SIZES)], rows)
