"""Models by path, or by the name of a built-in example."""

import os
from functools import cache
from pathlib import Path

from bpviz import limits
from bpviz.errors import InputError, quoted, suggestion
from bpviz.formats.model_file import read_model, write_model
from bpviz.model.graph import FactorGraph
from bpviz.resources import ASSETS

FIRST_EXAMPLE = "edinburgh-tree"


@cache
def example_files() -> dict[str, Path]:
    """The built-in examples by name. A number before each file's name gives their order."""
    paths = sorted((ASSETS / "examples").glob("*.json"))
    return {path.stem.partition("-")[2]: path for path in paths}


def load_example(name: str) -> FactorGraph:
    if name not in example_files():
        hint = suggestion(name, example_files()) or " `bpviz examples` lists the built-in ones."
        raise InputError(f"There is no file or built-in example named {quoted(name)}.{hint}")
    return read_model(example_files()[name].read_bytes())


def load(source: str | os.PathLike[str]) -> FactorGraph:
    """Read a model file or, if there is no such file, the built-in example of that name."""
    path = Path(source)
    try:
        if not path.exists():
            return load_example(str(source))
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    limits.refuse_above(limits.FILE_BYTES, len(content), f"{path} has at least", "bytes")
    try:
        return read_model(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def save(model: FactorGraph, path: str | os.PathLike[str]) -> None:
    """Write a model file."""
    try:
        Path(path).write_text(write_model(model), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
