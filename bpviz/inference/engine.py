"""From a model and a question to a result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import get_args

from bpviz import limits
from bpviz.algebra.semirings import Semiring, at_temperature
from bpviz.errors import InputError, listing, quoted
from bpviz.inference.clusters import clusters_of
from bpviz.inference.conflicts import ImpossibleError, culprits
from bpviz.inference.forest import hang
from bpviz.inference.propagation import Propagation
from bpviz.inference.result import Result
from bpviz.inference.schedules import ScheduleName, parallel, two_pass
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph, Observation

MODES = ("sum", "max")
METHODS = ("auto", "tree")
SCHEDULES = get_args(ScheduleName)


def infer(
    model: FactorGraph,
    mode: str = "sum",
    temperature: float = 1.0,
    evidence: Mapping[str, Observation | None] | None = None,
    method: str = "auto",
    root: str | None = None,
    schedule: str = "two-pass",
    *,
    most_entries: int = limits.TRACE_ENTRIES,
) -> Result:
    """Run belief propagation on a factor forest, in time linear in the size of its tables.

    `evidence` is laid over the model's own; None withdraws a variable's. A temperature of 0 is
    max mode. Raises `InputError` for bad arguments, for a cycle and for Z = 0.
    """
    if not isinstance(model, FactorGraph):
        raise InputError("infer needs a FactorGraph; get one from bpviz.load(file or example).")
    _check_choice("mode", mode, MODES)
    _check_choice("method", method, METHODS)
    _check_choice("schedule", schedule, SCHEDULES)
    if not (isinstance(temperature, Real) and 0 <= float(temperature) <= limits.HOTTEST):
        raise InputError(
            f"The temperature must be a number from 0 to {limits.HOTTEST:,.0f}, not {temperature}."
        )
    if temperature == 0:
        mode, temperature = "max", 1.0
    if evidence:
        model = model.observing(evidence)
    if root is not None:
        model = replace(model, root=model.node(root))
    semiring = at_temperature(0 if mode == "max" else temperature)
    trace = trace_of(model, semiring, schedule, most_entries, decode=mode == "max")
    result = Result(trace, mode, float(temperature))
    if -math.inf in result.log_totals:
        raise _impossible(trace, result.log_totals.index(-math.inf))
    return result


def trace_of(
    model: FactorGraph,
    semiring: Semiring,
    schedule: str = "two-pass",
    most_entries: int = limits.TRACE_ENTRIES,
    decode: bool = False,
) -> Trace:
    graph = clusters_of(model)
    root = None if model.root is None else model.number[model.root]
    forest = hang(graph, root, [*model.variables, *(factor.name for factor in model.factors)])
    plan = two_pass(forest) if schedule == "two-pass" else parallel(forest, graph, most_entries)
    return Trace(model, Propagation(graph, plan, semiring), forest, decode)


def _impossible(trace: Trace, piece: int) -> ImpossibleError:
    root = trace.forest.roots[piece]
    if trace.model.evidence:
        # Evidence is not to blame if the tables contradict each other without it.
        bare = trace_of(replace(trace.model, evidence={}), trace.run.semiring)
        if bare.run.total(root) == -math.inf:
            trace = bare
    return ImpossibleError(trace.model, culprits(trace.run, trace.forest, root))


def _check_choice(what: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise InputError(f"The {what} must be {listing(known, 'or')}, not {quoted(given)}.")
