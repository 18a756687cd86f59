"""From a model and a question to a result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import get_args

import numpy as np

from bpviz import limits
from bpviz.algebra.annealing import at_temperature
from bpviz.algebra.semirings import SEMIRINGS, Semiring
from bpviz.errors import InputError, listing, quoted
from bpviz.inference.clusters import ClusterGraph, clusters_of
from bpviz.inference.conflicts import ImpossibleError, culprits
from bpviz.inference.forest import Forest, hang
from bpviz.inference.propagation import Propagation
from bpviz.inference.result import Result
from bpviz.inference.schedules import ScheduleName, parallel, two_pass
from bpviz.inference.totals import Totals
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
    model = _as_asked(model, evidence, root)
    check_choice("mode", mode, MODES)
    check_choice("method", method, METHODS)
    if not (isinstance(temperature, Real) and 0 <= float(temperature) <= limits.HOTTEST):
        raise InputError(
            f"The temperature must be a number from 0 to {limits.HOTTEST:,.0f}, not {temperature}."
        )
    if temperature == 0:
        mode, temperature = "max", 1.0
    semiring = at_temperature(0 if mode == "max" else temperature)
    trace = trace_of(model, semiring, schedule, most_entries, decode=mode == "max")
    if trace.total[0] == -math.inf:
        raise _impossible(trace, int(trace.totals.argmin()))
    return Result(trace, mode, float(temperature))


def propagate(
    model: FactorGraph,
    semiring: Semiring | str,
    evidence: Mapping[str, Observation | None] | None = None,
    root: str | None = None,
    schedule: str = "two-pass",
) -> Totals:
    """Run belief propagation on a factor forest in any commutative semiring, or a named one."""
    if isinstance(semiring, str):
        check_choice("semiring", semiring, list(SEMIRINGS))
        semiring = SEMIRINGS[semiring]
    model = _as_asked(model, evidence, root)
    # A sum of logs can drop a negligible term, but a product that reaches 0 is a wrong answer.
    multiplies = semiring.times is np.multiply
    try:
        with np.errstate(under="raise", over="raise") if multiplies else np.errstate():
            return Totals.of(trace_of(model, semiring, schedule))
    except FloatingPointError:
        raise InputError(
            f"In {semiring.name}, this model's numbers leave the range of a float. "
            "Use a log form: log-sum or log-max."
        ) from None


def trace_of(
    model: FactorGraph,
    semiring: Semiring,
    schedule: str = "two-pass",
    most_entries: int = limits.TRACE_ENTRIES,
    decode: bool = False,
) -> Trace:
    check_choice("schedule", schedule, SCHEDULES)
    graph, forest = hung(model)
    plan = two_pass(forest) if schedule == "two-pass" else parallel(forest, graph, most_entries)
    return Trace(model, Propagation(graph, plan, semiring), forest, decode)


def hung(model: FactorGraph) -> tuple[ClusterGraph, Forest]:
    graph = clusters_of(model)
    root = None if model.root is None else model.number[model.root]
    return graph, hang(graph, root, [*model.variables, *(factor.name for factor in model.factors)])


def _as_asked(
    model: FactorGraph, evidence: Mapping[str, Observation | None] | None, root: str | None
) -> FactorGraph:
    if not isinstance(model, FactorGraph):
        raise InputError("The model must be a FactorGraph; bpviz.load reads one from a file.")
    if evidence:
        model = model.observing(evidence)
    return model if root is None else replace(model, root=model.node(root))


def _impossible(trace: Trace, piece: int) -> ImpossibleError:
    root = trace.forest.roots[piece]
    if trace.model.evidence:
        # Evidence is not to blame if the tables contradict each other without it.
        bare = trace_of(replace(trace.model, evidence={}), trace.run.semiring)
        if bare.run.total(root) == -math.inf:
            trace = bare
    return ImpossibleError(trace.model, culprits(trace.run, trace.forest, root))


def check_choice(what: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise InputError(f"The {what} must be {listing(known, 'or')}, not {quoted(given)}.")
