"""CSV files: the trace of a run, and a class's answers. A spreadsheet runs no name as a formula."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from bpviz import limits
from bpviz.algebra.logs import weight_of
from bpviz.formats.observations import _written
from bpviz.formats.sequences import write_names
from bpviz.handouts.limits import TRACE_ROWS
from bpviz.inference.result import Result
from bpviz.teaching.numbers import probability_texts, write_weight

_TRACE = ("step", "kind", "from", "from_kind", "to", "variables", "states", "value", "log_value")


def trace_csv(result: Result) -> str:
    """A row for each entry of each message and, in max mode, for each choice."""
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
    cell = cache(_cell)

    @cache
    def labels(*states: Sequence[str]) -> list[str]:
        return [cell(*at) for at in product(*states)]

    limits.refuse_above(TRACE_ROWS, len(trace), "The trace has at least", "rows")
    for message in map(trace.message, range(len(trace.run.schedule.edge))):
        size += message.elements.size
        limits.refuse_above(TRACE_ROWS, size, "The trace has at least", "rows")
        sender, scope = message.sender, message.scope
        route = f"{cell(sender.name)},{sender.kind},{cell(message.recipient.name)},{cell(*scope)}"
        logs = message.log_values.ravel().tolist()
        for states, log in zip(labels(*(variables[v] for v in scope)), logs, strict=True):
            weight = weight_of(log)
            value = "" if weight is None else repr(weight).removesuffix(".0")
            yield (
                str(message.step),
                "message",
                route,
                states,
                value,
                repr(log + 0.0) * (weight != 0),
            )
    for choice in trace.choices:
        node, chosen = choice.node, (cell(*choice.chosen), cell(*choice.chosen.values()))
        if choice.chosen:
            yield str(choice.step), "choice", cell(node.name), node.kind, "", *chosen, "", ""


def _cell(*names: str) -> str:
    return _written([names[0] if len(names) == 1 else write_names(names)])[0]


def _file(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = "\n".join([",".join(map(_cell, header)), *map(",".join, rows), ""])
    # Without the mark, Excel reads the file in a local code page.
    return text if text.isascii() else f"\ufeff{text}"
