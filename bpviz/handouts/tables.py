"""CSV files: the trace of a run, and a class's answers. A spreadsheet runs no name as a formula."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import weight_of
from bpviz.formats.observations import csv_cells
from bpviz.formats.sequences import write_names
from bpviz.handouts.limits import TRACE_ROWS
from bpviz.inference.gaussian_result import GaussianMessage, GaussianResult
from bpviz.inference.result import Result
from bpviz.inference.trace import Message
from bpviz.teaching.numbers import probability_texts, write_weight

_TRACE = ("step", "kind", "from", "from_kind", "to", "variables", "states", "value", "log_value")
_GAUSSIAN_TRACE = (*_TRACE[:6], "part", "entry", "value")


def trace_csv(result: Result | GaussianResult) -> str:
    """A row for each entry of each message and, in max mode, for each choice."""
    if isinstance(result, GaussianResult):
        return _file(_GAUSSIAN_TRACE, _gaussian_rows(result))
    return _file(_TRACE, _trace_rows(result))


def answers_csv(students: Sequence[str], results: Sequence[Result]) -> str:
    """A row for each student, to mark from."""
    states = results[0].model.variables
    if results[0].map:
        header = ["best weight", *states]
        answers = [[*map(_cell, (result.map or {}).values())] for result in results]
    else:
        header = ["Z", *(f"p({v} = {state})" for v in states for state in states[v])]
        answers = [[t for p in r.marginals.values() for t in probability_texts(p)] for r in results]
    rows = (
        [_cell(student), write_weight(float(result.trace.total[0])).text, *answer]
        for student, result, answer in zip(students, results, answers, strict=True)
    )
    return _file(["student", *header], rows)


def _trace_rows(result: Result) -> Iterator[Sequence[str]]:
    trace, variables, size = result.trace, result.model.variables, 0

    @cache
    def labels(*states: Sequence[str]) -> list[str]:
        return [_cell(*at) for at in product(*states)]

    limits.refuse_above(TRACE_ROWS, len(trace), "The trace has at least", "rows")
    for message in map(trace.message, range(len(trace.run.schedule.edge))):
        size += message.elements.size
        limits.refuse_above(TRACE_ROWS, size, "The trace has at least", "rows")
        route, scope = _route(message), message.scope
        logs = message.log_values.ravel().tolist()
        for states, log in zip(labels(*(variables[v] for v in scope)), logs, strict=True):
            weight = weight_of(log)
            value = "" if weight is None else repr(weight).removesuffix(".0")
            yield (
                route,
                states,
                value,
                repr(log + 0.0) * (weight != 0),
            )
    for choice in trace.choices:
        node, chosen = choice.node, (_cell(*choice.chosen), _cell(*choice.chosen.values()))
        if choice.chosen:
            yield str(choice.step), "choice", _cell(node.name), node.kind, "", *chosen, "", ""


def _gaussian_rows(result: GaussianResult) -> Iterator[Sequence[str]]:
    for message in result.trace:
        for part, rank in (("precision", 2), ("information", 1), ("log_constant", 0)):
            values = np.ravel(getattr(message, part)).tolist()
            for at, value in zip(product(message.scope, repeat=rank), values, strict=True):
                yield _route(message), part, _cell(*at), repr(value) * math.isfinite(value)


def _route(message: Message | GaussianMessage) -> str:
    sender, recipient = message.sender, message.recipient
    ends = _cell(sender.name), sender.kind, _cell(recipient.name), _cell(*message.scope)
    return ",".join([str(message.step), "message", *ends])


@lru_cache(maxsize=1 << 16)
def _cell(*names: str) -> str:
    return csv_cells([names[0] if len(names) == 1 else write_names(names)])[0]


def _file(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = "\n".join([",".join(map(_cell, header)), *map(",".join, rows), ""])
    # Without the mark, Excel reads the file in a local code page.
    return text if text.isascii() else f"\ufeff{text}"
