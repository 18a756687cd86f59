"""Models by path, or by the name of a built-in example. Formats go by the files' endings."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from bpviz import limits
from bpviz.errors import InputError, listing, quoted
from bpviz.formats.budget import Budget
from bpviz.formats.disk import read_bytes
from bpviz.formats.model_file import read_model
from bpviz.model.graph import FactorGraph

# By name, so that a format's module is imported only for a file of that format.
_READERS = {
    ".bif": "bif:read_bif",
    ".xml": "xmlbif:read_xmlbif",
    ".xmlbif": "xmlbif:read_xmlbif",
    ".bifxml": "xmlbif:read_xmlbif",
    ".uai": "uai:read_uai",
    ".fg": "libdai:read_fg",
}
_WRITERS = {".json": "model_writing:write_model", ".uai": "uai:write_uai", ".fg": "libdai:write_fg"}

ENDINGS = (".json", *_READERS)
WRITTEN_ENDINGS = tuple(_WRITERS)
EVIDENCE_ENDING = ".evid"
NO_EVIDENCE = "0\n"


def read_file(
    name: str, content: bytes, most_entries: int = limits.IMPORTED_ENTRIES
) -> FactorGraph:
    """Read by the ending of `name`, and as JSON if that is unknown.

    `most_entries` bounds the tables, since a file can declare more than it lists.
    """
    limits.refuse_above(limits.FILE_BYTES, len(content), "The file has", "bytes")
    ending = _ending(name)
    if ending == EVIDENCE_ENDING:
        raise InputError("This file holds only evidence. Open the .uai model that it goes with.")
    if ending in _READERS:
        model: FactorGraph = _imported(_READERS[ending])(content, Budget(most_entries))
        return model
    return read_model(content, most_entries)


def with_uai_evidence(model: FactorGraph, content: bytes) -> FactorGraph:
    from bpviz.formats import uai

    return uai.with_uai_evidence(model, content)


def written(model: FactorGraph, ending: str) -> dict[str, str]:
    """The text of each file that the model needs in this format, by that file's ending."""
    known = ending.lower()
    if known not in _WRITERS:
        asked = f"a {quoted(ending)} file" if ending else "a file with no ending"
        raise InputError(f"Cannot write {asked}; use {listing(WRITTEN_ENDINGS, 'or')}.")
    if known != ".json":
        model.need_states(f"A {known} file")
    entries = sum(factor.table.size for factor in model.factors)
    limits.refuse_above(limits.IMPORTED_ENTRIES, entries, "The file would have", "entries in all")
    texts = {known: _imported(_WRITERS[known])(model)}
    size = len(texts[known].encode(errors="replace"))
    limits.refuse_above(limits.FILE_BYTES, size, "The file would have", "bytes")
    if known == ".uai" and (evidence := _imported("uai:write_uai_evidence")(model)) != NO_EVIDENCE:
        texts[known + EVIDENCE_ENDING] = evidence
    return texts


def load(source: str | os.PathLike[str]) -> FactorGraph:
    """Read a model file or, if there is no such file, the built-in example of that name."""
    path = Path(source)
    try:
        if not path.exists():
            from bpviz.formats.examples import load_example

            return load_example(str(source))
        model = read_bytes(path, lambda content: read_file(path.name, content))
        if evidence := _evidence_beside(path):
            return read_bytes(evidence, lambda content: with_uai_evidence(model, content))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return model


def save(model: FactorGraph, path: str | os.PathLike[str]) -> None:
    """Write a model file and, for UAI, its evidence file."""
    target = Path(path)
    ending = _ending(target.name)
    texts = written(model, ending)
    try:
        evidence = texts.get(ending + EVIDENCE_ENDING)
        # An evidence file left from before would otherwise be loaded with the new model.
        if evidence is None and _evidence_beside(target):
            evidence = NO_EVIDENCE
        target.write_text(texts[ending], encoding="utf-8")
        if evidence:
            Path(f"{target}{EVIDENCE_ENDING}").write_text(evidence, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def _imported(name: str) -> Callable[..., Any]:
    module, _, function = name.partition(":")
    found: Callable[..., Any] = getattr(import_module(f"bpviz.formats.{module}"), function)
    return found


def _ending(name: str) -> str:
    return Path(name).suffix.lower()


def _evidence_beside(path: Path) -> Path | None:
    """`x.uai.evid` or else `x.evid`, with the endings in any case."""
    if _ending(path.name) != ".uai":
        return None
    if (as_saved := Path(f"{path}{EVIDENCE_ENDING}")).exists():
        return as_saved
    related = sorted(file for file in path.parent.iterdir() if file.name.startswith(path.stem))
    by_ending = {file.name.removeprefix(path.stem).lower(): file for file in related}
    return by_ending.get(f".uai{EVIDENCE_ENDING}") or by_ending.get(EVIDENCE_ENDING)
