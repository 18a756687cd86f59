"""`bpviz infer` as a whole process, beside one that only imports its libraries."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpviz
from benchmarks.common import ms, print_table, race, tree_model


def process(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def run() -> None:
    imports = partial(process, "-c", "import numpy, networkx, pydantic, click")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (10, 1_000, 10_000):
            path = Path(folder) / "model.json"
            bpviz.save(tree_model("random tree", size, 4), path)
            ours, floor = race(
                partial(process, "-m", "bpviz", "infer", str(path), "--json"), imports
            )
            rows.append([f"{size:,}", ms(ours), ms(floor), f"{ours / floor:.2f}×"])
    print_table("Command line", ["Variables", "bpviz infer", "Imports alone", "Ratio"], rows)
