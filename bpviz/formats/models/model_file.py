"""Reading the model file: one JSON document. See docs/reference/model-file.md."""

import json
import math
from collections.abc import Set
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bpviz import limits, progress
from bpviz.errors import InputError, counted, listing, quoted, suggestion
from bpviz.formats.json_text import parse_json, unique_keys, validating
from bpviz.formats.models.model_writing import FORMAT, Document
from bpviz.formats.typed.weights import read_at, read_weight
from bpviz.model.gaussian.factor import MAKERS, Form, GaussianFactor
from bpviz.model.gaussian.graph import REAL, GaussianGraph
from bpviz.model.graph import Factor, FactorGraph, cell_name, check_names, shape_of, unused_names

_Names = Annotated[list[str], Field(fail_fast=True)]
Coordinate = Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]

_LABELS = ("title", "note", "source")
# The keys of each form of Gaussian factor. The first is needed, and the others have these defaults.
_GAUSSIAN_KEYS: dict[Form, Document] = {
    "canonical": {"precision": None, "information": None, "origin": None},
    "standard": {"covariance": None, "mean": None},
    "conditional": {"variance": None, "weights": [], "offset": 0},
}


class _Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow", defer_build=True)
    usual_keys: ClassVar[Set[str]] = frozenset()
    """Keys that need no second look, since they are not misspellings."""

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.keys() <= cls.usual_keys:
            return given
        known = cls.model_fields
        pairs = [(k.strip().lower() if k.strip().lower() in known else k, given[k]) for k in given]
        keys = unique_keys(pairs)
        missing = [key for key in known if key not in keys and key not in _LABELS]
        for key in keys.keys() - known.keys():
            # Passing over a misspelt "evidence" would give a wrong answer without a word.
            if hint := suggestion(key, missing, closeness=0.8):
                raise InputError(f"The model file has an unknown key, {quoted(key)}.{hint}")
        return keys


class _FactorSection(_Section):
    usual_keys = {"name", "scope", "child", "table", "same_as", "shared", "log_constant"}.union(
        *_GAUSSIAN_KEYS.values()
    )

    name: str | None = None
    scope: _Names
    child: str | None = None
    table: Any = None
    same_as: str | None = None
    shared: str | None = None


class _File(_Section):
    format: int = FORMAT
    title: str | None = None
    note: str | None = None
    source: str | None = None
    variables: dict[str, _Names]
    factors: Annotated[list[_FactorSection], Field(fail_fast=True)]
    evidence: dict[str, Any] | None = None
    root: str | None = None
    positions: dict[str, tuple[Coordinate, Coordinate]] | None = None
    gaussian: bool = False
    """Only a model with no variables needs to say so."""

    @model_validator(mode="before")
    @classmethod
    def _real_variables(cls, document: Any) -> Any:
        key = next((key for key in document if key.strip().lower() == "variables"), None)
        given = document.get(key)
        real = [name for name in given if _is_real(given[name])] if isinstance(given, dict) else []
        if real and len(real) < len(given):
            other = next(name for name in given if not _is_real(given[name]))
            if isinstance(given[other], str):
                raise InputError(f'Variable {other} must be "real", not {quoted(given[other])}.')
            raise InputError(
                f"{real[0]} is real but {other} is not. A model is all discrete or all Gaussian."
            )
        return document | {key: dict.fromkeys(real, REAL), "gaussian": True} if real else document


def _is_real(states: object) -> bool:
    return isinstance(states, str) and states.strip().lower() == REAL[0]


def read_model(content: str | bytes, most_entries: int = limits.IMPORTED_ENTRIES) -> FactorGraph:
    """The model in a JSON model file, whose tables may have `most_entries` in all."""
    return from_document(parse_json(content), most_entries)


def from_document(document: Any, most_entries: int = limits.IMPORTED_ENTRIES) -> FactorGraph:
    """As `read_model`, from JSON that has already been parsed."""
    if not isinstance(document, dict):
        raise InputError('A model file is a JSON object, with "variables" and "factors".')
    if "bpviz_backup" in document:
        raise InputError("This is a backup. Open it in the app, and save the model from there.")
    version = document.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"The file has format {version}, which needs a newer bpviz.")
    parts = (document.get(key) for key in ("variables", "factors"))
    nodes = sum(len(part) for part in parts if isinstance(part, dict | list))
    limits.refuse_above(limits.NODES, nodes, "The model has", "nodes")
    with validating("the model file"):
        file = _File.model_validate(document)
    sections = dict(zip(_factor_names(file.factors), file.factors, strict=True))
    # A few bytes can ask for a large table: a copy of another, or a wide conditional Gaussian.
    entries = sum(_entries(file, name, section.scope) for name, section in sections.items())
    limits.refuse_above(most_entries, entries, "The tables need at least", "entries in all")
    about = {key: text for key in _LABELS if (text := getattr(file, key))}
    about |= file.model_extra or {}
    read = _gaussian if file.gaussian else _discrete
    graph, evidence = read(file, sections, about)
    root = graph.node(file.root) if file.root else None
    placed = graph.rooted_at(root).placed_at(_positions(graph, file.positions or {}))
    given = {name: seen for name, seen in evidence.items() if seen is not None}
    return replace(placed, evidence=given) if given else placed


def _entries(file: _File, name: str, scope: list[str]) -> int:
    """Most faults of a scope are left for the factor's reader to name."""
    if file.gaussian:
        return min(len(scope) + 1, limits.GAUSSIAN_CLIQUE + 1) ** 2
    size = math.prod([len(file.variables.get(v, ())) for v in scope[: limits.ARITY]])
    return (
        size if size <= limits.TABLE_ENTRIES else math.prod(shape_of(file.variables, name, scope))
    )


def _discrete(
    file: _File, sections: dict[str, _FactorSection], about: Document
) -> tuple[FactorGraph, Document]:
    earlier: dict[str, Factor] = {}
    first_users: dict[str, str] = {}
    for name, section in progress.each("Reading the model", sections.items()):
        if section.shared is not None:
            first = first_users.setdefault(section.shared, name)
            if first != name and section.table is None and section.same_as is None:
                section.same_as = first
        earlier[name] = _factor(name, section, file.variables, earlier)
    evidence = {name: _observation(name, seen) for name, seen in (file.evidence or {}).items()}
    return FactorGraph(file.variables, list(earlier.values()), about=about), evidence


def _gaussian(
    file: _File, sections: dict[str, _FactorSection], about: Document
) -> tuple[FactorGraph, Document]:
    factors = [_gaussian_factor(name, section) for name, section in sections.items()]
    evidence = {
        name: read_at(f"In the evidence on {name}", seen)
        for name, seen in (file.evidence or {}).items()
        if seen is not None
    }
    return GaussianGraph(file.variables, factors, about=about), evidence


def _gaussian_factor(name: str, section: _FactorSection) -> GaussianFactor:
    written = (vars(section) | (section.model_extra or {})).items()
    given = {
        k.strip().lower(): v for k, v in written if v is not None and k not in ("name", "scope")
    }
    for form, keys in _GAUSSIAN_KEYS.items():
        if next(iter(keys)) in given and given.keys() <= {*keys, "log_constant"}:
            read = {k: _numbers(f"In the {k} of factor {name}", v) for k, v in given.items()}
            return MAKERS[form](name, section.scope, **keys | read)
    found = listing([*map(quoted, given)]) or "none of them"
    raise InputError(
        f'Factor {name} is on real variables, so it needs "precision" and "information", or "mean" '
        f'and "covariance", or "weights", "offset" and "variance". It has {found}.'
    )


def _numbers(where: str, given: object, depth: int = 2) -> object:
    """A number, a vector or a matrix."""
    if isinstance(given, list) and depth:
        return [part if type(part) is float else _numbers(where, part, depth - 1) for part in given]
    return read_at(where, given)


def _factor_names(sections: list[_FactorSection]) -> list[str]:
    spare = unused_names("f", {section.name for section in sections})
    names = [next(spare) if section.name is None else section.name for section in sections]
    check_names(names, "factor")
    return names


def _factor(
    name: str, section: _FactorSection, variables: dict[str, list[str]], earlier: dict[str, Factor]
) -> Factor:
    """Walk the nested lists a level at a time, so that a fault can be named by its cell."""
    if unknown := list(section.model_extra or ()):
        if "precision" in unknown:
            raise InputError(f'Factor {name} has a precision, so its variables must be "real".')
        raise InputError(f"Factor {name} has an unknown key, {listing([*map(quoted, unknown)])}.")
    scope = section.scope
    shape = shape_of(variables, name, scope)
    if (section.table is None) == (section.same_as is None):
        raise InputError(f'Factor {name} needs a "table", or else a "same_as".')
    if section.same_as is not None:
        if section.same_as not in earlier:
            raise InputError(
                f"Factor {name} copies {quoted(section.same_as)}, which is not above it."
            )
        return Factor(name, scope, earlier[section.same_as].table, section.child, section.shared)

    def where(level: int, place: int) -> str:
        return cell_name(variables, scope[:level], np.unravel_index(place, shape[:level]))

    cells = [section.table]
    for level, size in enumerate(shape):
        for place, row in enumerate(cells):
            if not isinstance(row, list) or len(row) != size:
                found = (
                    counted(len(row), "entry", "entries") if isinstance(row, list) else "no list"
                )
                raise InputError(
                    f"The table of factor {name} has the wrong shape: "
                    f"{f'at {where(level, place)} ' if level else ''}it has {found} where "
                    f"{scope[level]} has {counted(size, 'state')}."
                )
        cells = [cell for row in cells for cell in row]
    for place, cell in enumerate(cells):
        if type(cell) not in (int, float):
            cells[place] = _weight(cell, f"In factor {name} at {where(len(shape), place)}")
    return Factor(name, scope, np.array(cells).reshape(shape), section.child, section.shared)


def _weight(cell: Any, where: str) -> float:
    if isinstance(cell, list):
        raise InputError(f"{where}, the table has the wrong shape: a list stands for a number.")
    return read_at(where, cell, read_weight)


def _observation(name: str, seen: Any) -> Any:
    if isinstance(seen, list):
        return [_weight(weight, f"In the evidence on {name}") for weight in seen]
    return seen if seen is None or isinstance(seen, str) else json.dumps(seen)


def _positions(graph: FactorGraph, given: dict[str, tuple[float, float]]) -> dict[Any, Any]:
    """A position left behind by a node that was deleted by hand does no harm."""
    found = ((graph.find(reference), at) for reference, at in given.items())
    return {
        node: (int(x), int(y)) if x.is_integer() and y.is_integer() else (x, y)
        for node, (x, y) in found
        if node
    }
