"""The edits to a Gaussian model that start from typed text."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.formats.gaussian_file import read_numbers
from bpviz.formats.pasted import pasted_over
from bpviz.formats.weights import read_number
from bpviz.inference.engine import infer
from bpviz.inference.gaussian_result import ImproperError
from bpviz.model import edits, gaussian_edits
from bpviz.model.gaussian import GaussianGraph
from bpviz.model.gaussian_edits import Form
from bpviz.model.gaussian_joint import with_joint, with_total_of
from bpviz.model.graph import FactorGraph
from bpviz.model.matrices import check_positive_definite, inverse, numbers, symmetric


def new_gaussian(size: int) -> FactorGraph:
    """Independent standard normals in a row, ready for a pasted matrix."""
    graph: Any = GaussianGraph({}, [])
    for place in range(size):
        graph = gaussian_edits.add_variable(graph, f"x{place + 1}", (208 * place, 0))
    return edits.set_title(graph, "My Gaussian model")


def observe(graph: GaussianGraph, variable: str, state: str | None) -> FactorGraph:
    typed = (state or "").strip()
    value = read_numbers(typed, f"In the evidence on {variable}") if typed else None
    return graph.observing({variable: value})


def enter(
    graph: GaussianGraph, node: str, form: Form, part: str, cell: int, text: str
) -> FactorGraph:
    """Type or paste into a factor, in any of its forms."""
    old = graph.factor(graph.node(node).name)
    parts = gaussian_edits.parts_of(old, form) if old.scope else {}
    if part not in parts:
        raise InputError(f"Factor {old.name} has no such cell any more.")
    names = old.scope[: len(parts[part])]
    parts[part] = _typed_over(f"The {part} of factor {old.name}", names, parts[part], cell, text)
    changed = edits.with_factor(graph, gaussian_edits.made_from(old, form, parts))
    if (fault := _fault(changed)) and not _fault(graph):
        raise InputError(
            f"Factor {old.name} is unchanged: with that entry the model’s precision matrix is not "
            f"positive definite, and the integral over {fault.variable} diverges."
        )
    return changed


def enter_joint(
    graph: GaussianGraph, part: Literal["Λ", "η", "Σ", "μ"], cell: int, text: str
) -> FactorGraph:
    """Type or paste into either form of the whole model."""
    limits.refuse_above(limits.APP_MATRIX, len(graph.free), "Λ would have", "rows")
    names, first, second = graph.free, graph.joint.precision, graph.joint.information
    if part in "Σμ":
        first = inverse("Λ", names, first)
        second = first @ second
    if part in "ημ":
        second = _typed_over(part, names, second, cell, text)
    else:
        first = _typed_over(part, names, first, cell, text)
    if part in "Σμ":
        first = inverse("Σ", names, first) if part == "Σ" else graph.joint.precision
        return with_total_of(with_joint(graph, first, first @ second), graph)
    if not _fault(graph):
        check_positive_definite("Λ", names, first)
    return with_joint(graph, first, second)


def _typed_over(subject: str, names: Sequence[str], old: Floats, cell: int, text: str) -> Floats:
    """In a matrix, an entry that is typed stands for its mirror image too, unless that is typed."""
    axes = ["row", "column"] if old.ndim == 2 else ["entry"]
    labels = FactorGraph(dict.fromkeys(axes, names or ["value"]), [])
    blank = np.full(old.shape, np.nan)
    typed = pasted_over(labels, subject, axes, blank, cell, text, read_number)
    typed = np.where(np.isnan(typed), typed.T, typed)
    entered = np.where(np.isnan(typed), old, typed)
    return (
        symmetric(subject, names, entered)
        if old.ndim == 2
        else numbers(subject, entered, old.shape)
    )


def _fault(graph: FactorGraph) -> ImproperError | None:
    try:
        infer(graph, budget=limits.APP)
    except ImproperError as error:
        return error
    return None


EDITS: list[Callable[..., FactorGraph]] = [
    *(gaussian_edits.add_variable, gaussian_edits.add_factor, gaussian_edits.delete),
    *(gaussian_edits.connect, gaussian_edits.disconnect, gaussian_edits.make_child),
    *(observe, enter, enter_joint),
]
