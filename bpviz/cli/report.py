"""A result as text for a terminal."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bpviz.algebra.semirings import Table
from bpviz.errors import counted
from bpviz.explain.arithmetic import BY_SEMIRING
from bpviz.explain.numbers import probability_texts, texts, write_weight
from bpviz.explain.results import ranks
from bpviz.inference.gaussian.result import GaussianResult, LoopyGaussianResult
from bpviz.inference.loopy.result import LoopyResult
from bpviz.inference.result import Result, Totals
from bpviz.inference.trace import Trace
from bpviz.learning.mrf.methods import METHODS

if TYPE_CHECKING:
    from bpviz.learning.mrf.fitting import Fit

_MOST_ENTRIES_LISTED = 200
_WIDEST_PADDING = 40
_METHODS = {
    "tree": "on a tree",
    "elimination": "by variable elimination",
    "junction": "on a junction tree",
    "loopy": "by loopy BP",
}


def report(result: Result, with_trace: bool, best: int) -> str:
    found = result.best(best) if best else []
    steps = _trace(result.trace, texts) if with_trace else ()
    rows = [
        [
            rank,
            write_weight(score).text,
            write_weight(score - result.log_z).text,
            _assignment({v: s for v, s in states.items() if result.model.evidence.get(v) != s}),
        ]
        for rank, (states, score) in zip(ranks(found), found, strict=True)
    ]
    ranked = _table(["rank", "weight", "probability", "assignment"], rows)
    return "\n\n".join(filter(None, [_headline(result), ranked, *steps, _beliefs(result)]))


def gaussian_report(result: GaussianResult, with_trace: bool) -> str:
    def written(numbers: Table, digits: int = 6) -> str:
        rows = np.atleast_2d(numbers).tolist()
        return "; ".join(
            " ".join("-" if math.isnan(n) else f"{n:.{digits}g}" for n in row) for row in rows
        )

    verdict = (
        f"APPROXIMATE, {result.verdict}" if isinstance(result, LoopyGaussianResult) else "exact"
    )
    total = "log Z" if result.exact else "Bethe estimate of log Z"
    log_z = written(np.array(round(result.log_z, 13) + 0.0), 10)
    headline = f"Gaussian BP{_how(result)}: {verdict}\n{total} = {log_z}"
    if any(math.isnan(mean) for mean, _ in result.marginals.values()):
        headline += "\nA dash is a belief that is not a density. The method auto is exact."
    elif result.map_log_score is not None:
        headline += f"\nThe MAP is at the means, with log weight {result.map_log_score:.10g}"
    sent = [
        [
            *(str(m.step), f"{m.sender.name} -> {m.recipient.name}", ",".join(m.scope)),
            *(written(m.precision), written(m.information)),
        ]
        for m in (result.trace if with_trace else ())
    ]
    rows = [
        [
            name,
            # Far from 0, a mean's last digits are those that matter.
            written(np.array(mean), 16 if mean * mean > 1e8 * variance else 10),
            "observed" if name in result.model.evidence else written(np.array(variance), 10),
        ]
        for name, (mean, variance) in result.marginals.items()
    ]
    steps = _table(["step", "message", "over", "precision", "information"], sent)
    return "\n\n".join(
        filter(None, [headline, steps, _table(["variable", "mean", "variance"], rows)])
    )


def totals_report(totals: Totals, with_trace: bool) -> str:
    def written(table: Table) -> list[str]:
        return [
            f"{e:.12g}" if isinstance(e, float) else str(e).lower() for e in table.ravel().tolist()
        ]

    trace = totals.trace
    rows = [
        [name * (not place), state, text]
        for name, belief in totals.beliefs.items()
        for place, (state, text) in enumerate(
            zip(trace.model.variables[name], written(belief), strict=True)
        )
    ]
    headline = f"Total in the {trace.run.semiring.name} semiring: {written(trace.total)[0]}"
    headline += f"\nEach state's belief is {BY_SEMIRING[trace.run.semiring.name].words.meaning}."
    steps = _trace(trace, written) if with_trace else ()
    return "\n\n".join(
        filter(None, [headline, *steps, _table(["variable", "state", "belief"], rows)])
    )


def fit_report(fit: "Fit") -> str:
    problem, theta = fit.problem, fit.moves[-1].theta
    ending = "converged" if fit.converged else "NOT converged"
    headline = (
        f"{METHODS[fit.method]} on {counted(round(problem.likelihood.total), 'row')}: "
        f"{counted(fit.updates, 'update')}, {ending}\nlog-likelihood = {fit.log_likelihood:.10g}"
    )
    weights = [
        [name, f"{weight:.6g}"] for name, weight in zip(problem.feature_names, theta, strict=False)
    ]
    expected, logs = fit.measured(-1)[1], problem.likelihood.parameters.logs(theta)[0]
    rows = [
        [
            problem.entry_name(n),
            write_weight(logs[n]).text,
            f"{problem.likelihood.observed[n]:g}",
            f"{expected[n]:.4f}",
        ]
        for n in problem.free_entries[:_MOST_ENTRIES_LISTED].tolist()
    ]
    more = len(problem.free_entries) - len(rows)
    rest = f"… and {more:,} more; -o writes them all." if more else ""
    tables = (
        _table(["feature", "weight"], weights),
        _table(["entry", "potential", "observed", "expected"], rows),
    )
    return "\n\n".join(filter(None, [headline, *tables, rest]))


def _how(result: Result | GaussianResult) -> str:
    model = result.model
    annealed = f" at T = {result.temperature:g}" if result.temperature != 1 else ""
    sizes = f"{counted(len(model.variables), 'variable')}, {counted(len(model.factors), 'factor')}"
    return f"{annealed} {_METHODS[result.method]} ({sizes})"


def _headline(result: Result) -> str:
    how = f"{result.mode.capitalize()}-product{_how(result)}"
    lines = [f"{how}: exact", _total("Z", result.log_z)]
    if isinstance(result, LoopyResult):
        lines = [
            f"{how}: APPROXIMATE, {result.verdict}",
            _total("Bethe estimate of Z", result.log_z),
        ]
        if result.converged and not result.marginals_converged:
            lines.append("The sum-product run behind Z and the marginals did NOT converge.")
    if result.map_log_score is not None:
        lines.append(
            _total(
                "MAP weight" if result.exact else "Weight of the decoded assignment",
                result.map_log_score,
            )
        )
    return "\n".join(lines)


def _total(name: str, log: float) -> str:
    weight = write_weight(log)
    return f"{name}{weight.relation}{weight.text}  (log {log:.10g})"


def _trace(trace: Trace, write: Callable[[Table], list[str]]) -> Iterator[str]:
    on_cliques = trace.structure.cliques is not None
    rows = [
        [
            str(m.step),
            f"{m.sender.name} -> {m.recipient.name}",
            *[",".join(m.scope)] * on_cliques,
            "  ".join(write(m.elements)),
        ]
        for m in trace.messages
    ]
    yield _table(["step", "message", *["over"] * on_cliques, "values"], rows)
    rows = [
        [str(c.step), c.node.name, _assignment(c.given), _assignment(c.chosen)]
        for c in trace.choices
    ]
    yield _table(["step", "backtrack at", "given", "choose"], rows)


def _assignment(states: dict[str, str]) -> str:
    return ", ".join(f"{name}={state}" for name, state in states.items())


def _beliefs(result: Result) -> str:
    best, logs = result.map, result.log_max_marginals
    rows = []
    for name, states in result.model.variables.items():
        columns = [[name, *[""] * (len(states) - 1)], states]
        columns.append(probability_texts(result.marginals[name]))
        if best and logs:
            columns += [texts(logs[name]), ["*" * (state == best[name]) for state in states]]
        rows += [list(row) for row in zip(*columns, strict=True)]
    return _table(
        ["variable", "state", "marginal", *(["max-marginal", "MAP"] if best else [])], rows
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    lines = [header, *rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
