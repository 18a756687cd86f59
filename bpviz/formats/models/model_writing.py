"""Writing the model file. See docs/reference/model-file.md."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from bpviz import progress
from bpviz.algebra.logs import Floats
from bpviz.model.gaussian.factor import GaussianFactor
from bpviz.model.gaussian.graph import REAL
from bpviz.model.graph import FactorGraph

FORMAT = 1
_SMALL_TABLE = 8

Document = dict[str, Any]


def to_document(graph: FactorGraph, compact: bool = False) -> Document:
    """The model as JSON values. If `compact`, a large table that repeats is written only once."""
    optional = {
        "gaussian": graph.gaussian and not graph.variables,
        "evidence": {
            name: seen if isinstance(seen, str) else listed(np.array(seen))
            for name, seen in graph.evidence.items()
        },
        "root": graph.root and graph.reference(graph.root),
        "positions": {
            graph.reference(node): [x if x % 1 else int(x), y if y % 1 else int(y)]
            for node, (x, y) in graph.positions.items()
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
    for factor in progress.each("Writing the model", graph.factors):
        name, table = factor.name, factor.table
        if isinstance(factor, GaussianFactor):
            parts = {
                key: listed(values)
                for key, values in factor.parts.items()
                if key not in ("origin", "log_constant") or np.count_nonzero(values)
            }
            yield {"name": name, "scope": list(factor.scope), **parts}
            continue
        content: Document = {} if factor.shared is None else {"shared": factor.shared}
        if graph.sharing(factor)[0] is factor:
            brief = compact and table.size > _SMALL_TABLE
            first = first_with.setdefault((table.shape, table.tobytes()), name) if brief else name
            content |= {"table": listed(table)} if first == name else {"same_as": first}
        child = {} if factor.child is None else {"child": factor.child}
        yield {"name": name, "scope": list(factor.scope), **child, **content}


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


def listed(table: Floats) -> Any:
    """Nested lists, with whole numbers written as such."""
    entries = np.asarray(table, float).ravel().tolist()
    whole = all(map(float.is_integer, entries)) and max(map(abs, entries), default=0) < 2**53
    return table.astype(np.int64).tolist() if whole else table.tolist()
