"""The model file: one JSON document. docs/model-file.md describes it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted, listing, quoted, suggestion
from bpviz.formats import gaussian_file
from bpviz.formats.weights import read_float, read_weight
from bpviz.model.gaussian import REAL, GaussianFactor, GaussianGraph
from bpviz.model.graph import Factor, FactorGraph, check_names, shape_of

FORMAT = 1
_SMALL_TABLE = 8

Coordinate = Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Document = dict[str, Any]


class _Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: Any) -> Any:
        known = cls.model_fields
        if not isinstance(given, dict) or given.keys() <= known.keys():
            return given
        pairs = [(k.strip().lower() if k.strip().lower() in known else k, given[k]) for k in given]
        keys = _unique_keys(pairs)
        for key in keys.keys() - known.keys():
            # Passing over a misspelt "evidence" would give a wrong answer without a word.
            if hint := suggestion(key, known.keys() - keys.keys() - _LABELS, closeness=0.8):
                raise InputError(f"The model file has an unknown key, {quoted(key)}.{hint}")
        return keys


_LABELS = {"title", "note", "source"}


class _FactorSection(_Section):
    name: str | None = None
    scope: list[str]
    table: Any = None
    same_as: str | None = None


class _File(_Section):
    format: int = FORMAT
    title: str | None = None
    note: str | None = None
    source: str | None = None
    variables: dict[str, list[str]]
    factors: list[_FactorSection]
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
            raise InputError(
                f"{real[0]} is real but {other} is not. A model is all discrete or all Gaussian."
            )
        return document | {key: dict.fromkeys(real, REAL), "gaussian": True} if real else document


def _is_real(states: object) -> bool:
    return isinstance(states, str) and states.strip().lower() == REAL[0]


def parse_json(content: str | bytes) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_unique_keys, parse_float=read_float)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InputError("The file is empty.") from None
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The file is not valid JSON: at {where}, {_advice(error)}.") from None
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8 text; save it again as UTF-8.") from None
    except RecursionError:
        raise InputError("The file's brackets are nested too deeply to be a model.") from None
    except ValueError as error:
        raise InputError(f"The file cannot be read: {str(error).rstrip('.')}.") from None


def read_model(content: str | bytes) -> FactorGraph:
    return from_document(parse_json(content))


def from_document(document: Any) -> FactorGraph:
    if not isinstance(document, dict):
        raise InputError('A model file is a JSON object, with "variables" and "factors".')
    version = document.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"The file has format {version}, which needs a newer bpviz.")
    try:
        file = _File.model_validate(document)
    except ValidationError as error:
        raise InputError(describe(error, "the model file")) from None
    sections = dict(zip(_factor_names(file.factors), file.factors, strict=True))
    labels = {key: getattr(file, key) for key in ("title", "note", "source")}
    about = {**{k: text for k, text in labels.items() if text}, **(file.model_extra or {})}
    read = _gaussian if file.gaussian else _discrete
    graph, evidence = read(file, sections, about)
    if not (evidence or file.root or file.positions):
        return graph
    return replace(
        graph,
        evidence={name: seen for name, seen in evidence.items() if seen is not None},
        root=graph.node(file.root) if file.root else None,
        positions=_positions(graph, file.positions or {}),
    )


def _discrete(
    file: _File, sections: dict[str, _FactorSection], about: Document
) -> tuple[FactorGraph, Document]:
    earlier: dict[str, Factor] = {}
    for name, section in sections.items():
        earlier[name] = _factor(name, section, file.variables, earlier)
    evidence = {name: _observation(name, seen) for name, seen in (file.evidence or {}).items()}
    return FactorGraph(file.variables, list(earlier.values()), about=about), evidence


def _gaussian(
    file: _File, sections: dict[str, _FactorSection], about: Document
) -> tuple[FactorGraph, Document]:
    factors = []
    for name, section in sections.items():
        keys = section.model_dump(exclude={"name", "scope"}, exclude_none=True)
        given = {key.strip().lower(): value for key, value in keys.items()}
        factors.append(gaussian_file.read_factor(name, section.scope, given))
    evidence = {
        name: gaussian_file.read_numbers(seen, f"In the evidence on {name}", depth=0)
        for name, seen in (file.evidence or {}).items()
        if seen is not None
    }
    return GaussianGraph(file.variables, factors, about=about), evidence


def to_document(graph: FactorGraph, compact: bool = False) -> Document:
    """If `compact`, a large table that repeats is written once and then referred to."""
    optional = {
        "gaussian": graph.gaussian and not graph.variables,
        "evidence": {
            name: seen if isinstance(seen, str) else _listed(np.array(seen))
            for name, seen in graph.evidence.items()
        },
        "root": graph.root and graph.reference(graph.root),
        "positions": {
            graph.reference(node): [int(c) if c == int(c) else c for c in at]
            for node, at in graph.positions.items()
        },
    }
    return {
        "format": FORMAT,
        **graph.about,
        "variables": {
            name: REAL[0] if graph.gaussian else list(states)
            for name, states in graph.variables.items()
        },
        "factors": list(_factor_sections(graph, compact)),
        **{key: value for key, value in optional.items() if value},
    }


def _factor_sections(graph: FactorGraph, compact: bool) -> Iterator[Document]:
    first_with: dict[object, str] = {}
    for factor in graph.factors:
        name, table = factor.name, factor.table
        if isinstance(factor, GaussianFactor):
            parts = {
                "precision": _listed(factor.precision),
                "information": _listed(factor.information),
            }
            constant = {"log_constant": factor.log_constant} if factor.log_constant else {}
            yield {"name": name, "scope": list(factor.scope), **parts, **constant}
            continue
        shared = compact and table.size > _SMALL_TABLE
        first = first_with.setdefault((table.shape, table.tobytes()), name) if shared else name
        content = {"table": _listed(table)} if first == name else {"same_as": first}
        yield {"name": name, "scope": list(factor.scope), **content}


def write_model(graph: FactorGraph) -> str:
    """The file's text, with a line for each variable and factor."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(lines: Iterable[str], brackets: str, indent: str) -> str:
        body = ",\n".join(f"{indent}  {text}" for text in lines)
        return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}" if body else brackets

    def section(key: str, value: Any) -> str:
        if key == "factors":
            return block(map(line, value), "[]", "  ")
        if key in ("variables", "positions"):
            return block((f"{line(k)}: {line(v)}" for k, v in value.items()), "{}", "  ")
        return line(value)

    sections = (f"{line(k)}: {section(k, v)}" for k, v in to_document(graph).items())
    return block(sections, "{}", "") + "\n"


def describe(error: ValidationError, subject: str) -> str:
    """The first thing that pydantic objects to, as a sentence."""
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return str(cause)
    path = [f"item {key + 1}" if isinstance(key, int) else quoted(key) for key in first["loc"]]
    if first["type"].startswith("missing"):
        return f"In {subject}, {' of '.join(reversed(path))} is missing."
    expected = first["msg"].removeprefix("Input ").replace("a valid ", "a ")
    if first["type"] in ("model_type", "dict_type"):
        expected = "should be an object, in braces"
    return f"In {subject}, {' of '.join(reversed(path))} {expected[0].lower()}{expected[1:]}."


def _advice(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if not found:
        return "it ends before its brackets are closed"
    if found in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "remove the comma before the closing bracket"
    if found in "'“”‘’":
        return 'use straight double quotes (")'
    if found == "/":
        return 'comments are not allowed, and a fraction needs quotes ("1/3")'
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the name {quoted(repeated)} is repeated, and names must differ.")
    return mapping


def _factor_names(sections: list[_FactorSection]) -> list[str]:
    taken = {section.name for section in sections}
    spare = (f"f{n}" for n in range(1, 2 * len(sections) + 1) if f"f{n}" not in taken)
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
        return Factor(name, scope, earlier[section.same_as].table)

    def where(level: int, place: int) -> str:
        index = np.unravel_index(place, shape[:level])
        return ", ".join(f"{v}={variables[v][i]}" for v, i in zip(scope, index, strict=False))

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
    return Factor(name, scope, np.reshape(cells, shape))


def _weight(cell: Any, where: str) -> float:
    if isinstance(cell, list):
        raise InputError(f"{where}, the table has the wrong shape: a list stands for a number.")
    try:
        return read_weight(cell if isinstance(cell, str) else json.dumps(cell))
    except InputError as error:
        raise InputError(f"{where}, {error}.") from None


def _observation(name: str, seen: Any) -> Any:
    if isinstance(seen, list):
        where = f"In the evidence on {name}"
        return [w if type(w) in (int, float) else _weight(w, where) for w in seen]
    return seen if seen is None or isinstance(seen, str) else json.dumps(seen)


def _positions(graph: FactorGraph, given: dict[str, tuple[float, float]]) -> dict[Any, Any]:
    """A position left behind by a node that was deleted by hand does no harm."""
    found = ((graph.find(reference), at) for reference, at in given.items())
    return {node: tuple(_listed(np.array(at))) for node, at in found if node}


def _listed(table: Floats) -> Any:
    """Nested lists, with whole numbers written as such."""
    whole = np.abs(table).max(initial=0) < 2**53 and (table == table.round()).all()
    return table.astype(np.int64).tolist() if whole else table.tolist()
