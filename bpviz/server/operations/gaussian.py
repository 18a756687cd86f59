"""The edits to a Gaussian model that start from typed text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Literal

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.formats.typed.drafts import Cells, kept_as_draft
from bpviz.formats.typed.pasted import EditedTable
from bpviz.formats.typed.weights import read_at, read_number
from bpviz.inference.engine import infer
from bpviz.inference.gaussian.result import ImproperError
from bpviz.model import edits
from bpviz.model.gaussian import edits as gaussian_edits
from bpviz.model.gaussian.factor import Form
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.model.gaussian.joint import with_joint, with_moments
from bpviz.model.gaussian.matrices import check_positive_definite, numbers, symmetric
from bpviz.model.graph import FactorGraph


def new_gaussian(size: int) -> FactorGraph:
    """Independent standard normals in a row, ready for a pasted matrix."""
    graph: Any = GaussianGraph({}, [])
    for place in range(size):
        graph = gaussian_edits.add_variable(graph, f"x{place + 1}", (208 * place, 0))
    return edits.set_title(graph, "My Gaussian model")


def observe(graph: GaussianGraph, variable: str, state: str | None) -> FactorGraph:
    """Observe a variable at a typed value or, if that is blank, take its evidence away."""
    typed = (state or "").strip()
    value = read_at(f"In the evidence on {variable}", typed) if typed else None
    return graph.observing({variable: value})


def enter(
    graph: GaussianGraph, node: str, form: Form, part: str, text: Cells | str, cell: int = 0
) -> FactorGraph:
    """Type or paste into a factor, in any of its forms."""
    old = graph.factor(graph.node(node).name)
    parts = gaussian_edits.parts_of(old, form) if old.scope else {}
    if part not in parts:
        raise InputError(f"Factor {old.name} has no such cell any more.")
    names = old.scope[: len(parts[part])]
    subject = f"The {part} of factor {old.name}"
    with _entering(subject, names, parts[part], text, cell) as typed:
        parts[part] = typed
        changed = edits.with_factor(graph, gaussian_edits.made_from(old, form, parts))
        if (error := _improper(changed)) and not _improper(graph):
            raise InputError(
                f"Factor {old.name} is unchanged: with these entries the model’s precision matrix "
                f"is not positive definite, and the integral over {error.variable} diverges."
            )
    return changed


def enter_joint(
    graph: GaussianGraph, part: Literal["Λ", "η", "Σ", "μ"], text: Cells | str, cell: int = 0
) -> FactorGraph:
    """Type or paste into either form of the whole model."""
    limits.refuse_above(limits.APP_MATRIX, len(graph.free), "Λ would have", "rows")
    names, first, second = graph.free, graph.joint.precision, graph.joint.information
    if part in "Σμ":
        if error := _improper(graph):
            raise error
        second, first = graph.moments
    with _entering(part, names, second if part in "ημ" else first, text, cell) as typed:
        first, second = (first, typed) if part in "ημ" else (typed, second)
        if part in "Σμ":
            return with_moments(graph, second, first)
        if not _improper(graph):
            check_positive_definite("Λ", names, first)
        return with_joint(graph, first, second)


@contextmanager
def _entering(
    subject: str, names: Sequence[str], old: Floats, text: Cells | str, cell: int
) -> Iterator[Floats]:
    """Yields the vector or matrix with the text in it. A pasted block that is refused is kept.

    In a matrix, an entry stands for its mirror image too, unless that is given as well.
    """
    axes = ["row", "column"] if old.ndim == 2 else ["entry"]
    labels = FactorGraph(dict.fromkeys(axes, names or ["value"]), [])
    table = EditedTable(labels, subject, axes, np.full(old.shape, np.nan), read_number)
    cells = table.pasted(text, cell) if isinstance(text, str) else text
    typed = table.typed(cells)
    typed = np.where(np.isnan(typed), typed.T, typed)
    new = np.where(np.isnan(typed), old, typed)
    new = symmetric(subject, names, new) if old.ndim == 2 else numbers(subject, new, old.shape)
    with kept_as_draft(cells) if isinstance(text, str) else nullcontext():
        yield new


def _improper(graph: FactorGraph) -> ImproperError | None:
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
