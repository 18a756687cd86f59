"""The trace of the run on show as CSV, in its own semiring and notation."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import product

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import weight_of
from bpviz.algebra.semirings import Table
from bpviz.errors import InputError
from bpviz.handouts.csv_text import cell, csv_file
from bpviz.handouts.limits import TRACE_ROWS
from bpviz.handouts.run import Run
from bpviz.inference.engine import infer, trace_of
from bpviz.inference.gaussian_result import GaussianMessage, GaussianResult
from bpviz.inference.structure import structure_of
from bpviz.inference.trace import Message, Trace
from bpviz.teaching.arithmetic import BY_SEMIRING, Arithmetic, Boolean, Counting, MinSum
from bpviz.teaching.columns import Columns

_NUMBERS = ("value", "log_value")
_ROUTE = ("step", "kind", "from", "from_kind", "to", "variables")
_TRACE = (*_ROUTE, "states", *_NUMBERS)

_Rows = Iterator[Sequence[str]]


def trace_csv(run: Run) -> str:
    """A row for each entry of each message and, in max mode, for each choice."""
    if run.view.page == "compare":
        return _compared(run)
    if run.view.page == "trellis":
        header = ("step", "kind", "position", "variable", "state", *_NUMBERS)
        return csv_file(header, _trellis_rows(*run.columns))
    result, arithmetic = run.result, run.view.arithmetic
    if isinstance(result, GaussianResult):
        return csv_file((*_ROUTE, "part", "entry", "value"), _gaussian_rows(result))
    if not result.exact and arithmetic.notation == "raw":
        # Loopy BP has no raw numbers.
        arithmetic = Arithmetic(arithmetic.temperature, "normalised")
    return csv_file(_TRACE, _rows(result.trace, arithmetic))


def _compared(run: Run) -> str:
    model, view = run.model, run.view
    if view.topic == "semirings":
        arithmetic = BY_SEMIRING[view.semiring]
        trace = trace_of(model, arithmetic.semiring, structure_of(model, "tree"))
        return csv_file(_TRACE, _rows(trace, arithmetic))
    if view.topic != "beside":
        hint = " Anneal in the studio (--temperature) lists those of one temperature."
        hint *= view.topic == "temperature"
        raise InputError(f"The topic {view.topic} shows no messages to list.{hint}")
    rows = (
        (f"{mode}-product", *row)
        for mode, temperature in (("sum", 1), ("max", 0))
        for row in _rows(
            infer(model, mode, method="tree").trace, Arithmetic(temperature, view.notation), runs=2
        )
    )
    return csv_file(("run", *_TRACE), rows)


def _rows(trace: Trace, arithmetic: Arithmetic, runs: int = 1) -> _Rows:
    variables, size = trace.model.variables, 0

    @cache
    def labels(*states: Sequence[str]) -> list[str]:
        return [cell(*at) for at in product(*states)]

    _refuse_rows(runs * len(trace))
    for message in map(trace.message, range(len(trace.run.schedule.edge))):
        _refuse_rows(size := size + runs * message.elements.size)
        route, entries = _route(message), labels(*(variables[v] for v in message.scope))
        for states, numbers in zip(entries, _numbers(arithmetic, message.elements), strict=True):
            yield route, states, numbers
    for choice in trace.choices:
        node, chosen = choice.node, (cell(*choice.chosen), cell(*choice.chosen.values()))
        if choice.chosen:
            yield str(choice.step), "choice", cell(node.name), node.kind, "", *chosen, "", ""


def _trellis_rows(columns: Columns, lead: int) -> _Rows:
    """What the columns show, at the steps that show it."""
    trellis, chain, length = columns.trellis, columns.chain, len(columns.chain)
    best = trellis.result.map
    _refuse_rows(sum(len(chain.states(t)) for t in range(length)) * (1 if best else 3))

    def column(step: int, kind: str, t: int, logs: Table) -> _Rows:
        for state, numbers in zip(chain.states(t), _numbers(columns.arithmetic, logs), strict=True):
            yield str(lead + step), kind, str(t + 1), cell(chain.variables[t]), cell(state), numbers

    for t, logs in enumerate(columns.log_alpha):
        yield from column(t + 1, "delta" if best else "alpha", t, logs)
    for t, variable in reversed([*enumerate(chain.variables)]):
        if best:
            chosen = cell(variable), cell(best[variable])
            yield str(lead + 2 * length - t), "choice", str(t + 1), *chosen, "", ""
        else:
            yield from column(2 * length - t, "beta", t, trellis.log_beta[t])
    for t in () if best else range(length):
        belief = trellis.log_forward[t] + trellis.log_beta[t]
        yield from column(2 * length + t + 1, "belief", t, belief)


def _numbers(arithmetic: Arithmetic, table: Table) -> Iterator[str]:
    """For each entry, two cells: the number on show with all its digits, and the weight's log."""
    shown = arithmetic.shown(table)
    logs = arithmetic.logs(shown)
    values: list[float | str | None]
    if isinstance(arithmetic, Boolean):
        values = [number.text for number in arithmetic.write(shown)]
    elif isinstance(arithmetic, Counting):
        values = [str(Decimal(count)) for count in shown.ravel().tolist()]
    elif isinstance(arithmetic, MinSum) or arithmetic.notation == "log":
        values = shown.ravel().tolist()
    else:
        values = [*map(weight_of, logs)]
    for value, log in zip(values, logs, strict=True):
        yield f"{_digits(value).removesuffix('.0')},{_digits(log)}"


def _digits(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    return repr(value + 0.0) if value is not None and math.isfinite(value) else ""


def _gaussian_rows(result: GaussianResult) -> _Rows:
    for message in result.trace:
        for part, rank in (("precision", 2), ("information", 1), ("log_constant", 0)):
            values = np.ravel(getattr(message, part)).tolist()
            for at, value in zip(product(message.scope, repeat=rank), values, strict=True):
                yield _route(message), part, cell(*at), _digits(value)


def _route(message: Message | GaussianMessage) -> str:
    sender, recipient = message.sender, message.recipient
    ends = cell(sender.name), sender.kind, cell(recipient.name), cell(*message.scope)
    return ",".join([str(message.step), "message", *ends])


def _refuse_rows(count: int) -> None:
    limits.refuse_above(TRACE_ROWS, count, "The trace has at least", "rows")
