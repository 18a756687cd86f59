"""What to say about one update of a fit."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import counted
from bpviz.explain import markup, results
from bpviz.explain.markup import Block, Distribution, Rich, mark, name, names, symbol
from bpviz.explain.numbers import probability_texts, texts
from bpviz.learning.mrf.fitting import Fit, objective_of
from bpviz.learning.mrf.problem import Problem
from bpviz.model.graph import Factor
from bpviz.numerals import signed

_MOST_PARAMETERS = 6
_MOST_FACTORS = 12
_MOST_BARS = 16
_MOST_CELLS = 64
_NO_PADDING = 1e-9

_SENTENCES = {
    "gis": "Every weight moves at once, in proportion to the log of its observed count over its "
    "expected one.",
    "gradient": "Every weight moves by a multiple of its gradient.",
    "cg": "The step follows the gradient, bent by the last direction so as not to undo it.",
    "lbfgs": "The step follows the gradient, corrected for the curvature seen in the last few.",
    "sgd": "The step follows the gradient of a few random rows, which is cheap and noisy.",
    "pseudo": "Each variable is predicted from all the others, so this step ran no inference.",
}
_FIRST_STEP = "The first step has no earlier one to learn from, so it follows the gradient."


def number(value: float) -> str:
    """A weight or a count, to four digits."""
    return signed(value, ".4g").replace("e−0", "e−").replace("inf", "∞")


def explain_update(fit: Fit, taken: int) -> tuple[Rich, list[Block]]:
    """The sentence and the working for one update."""
    if fit.moves[taken].factor:
        return _one_factor(fit, taken)
    is_first = taken == 1 and fit.method in ("cg", "lbfgs")
    return [_FIRST_STEP if is_first else _SENTENCES[fit.method]], _every_weight(fit, taken)


def counts(fit: Fit, expected: Floats) -> list[Block]:
    """Each expected count as a bar, closing on a tick at its observed count."""
    problem = fit.problem
    small = [factor for factor in problem.model.factors if factor.table.size <= _MOST_BARS]
    # Nothing moves a fixed factor's counts towards the data's, so they need no bars.
    free = [factor for factor in small if factor in problem.free][:_MOST_FACTORS]
    fixed = [factor for factor in small if factor not in problem.free][:_MOST_FACTORS]
    rows = (
        [_feature_counts(problem, expected)]
        if problem.feature_names
        else [_entry_counts(problem, factor, expected) for factor in free]
    )
    if problem.feature_names:
        left_out = markup.first_of(len(rows[0]["states"]), len(problem.feature_names), "features")
        fixed = []
    else:
        said = (
            f"There is room for {len(free):,} of the {counted(len(problem.free), 'fitted table')}."
        )
        left_out = [markup.text(said, tone="quiet")] * (len(free) < len(problem.free))
    letters = max((len(text) for row in rows for text in (row["name"], *row["states"])), default=0)
    return [
        markup.heading("Expected counts (bars) and observed counts (ticks)"),
        results.distributions(rows) | {"width": round(9 + 0.5 * letters, 1)},
        *left_out,
        *[markup.heading("Expected counts in the tables that are held fixed")] * bool(fixed),
        *(_fixed_counts(problem, factor, expected) for factor in fixed),
    ]


def beyond_reach(problem: Problem) -> list[Block]:
    """The variables whose counts a fit cannot match, because it has no table of theirs to move."""
    in_any, in_fitted = (
        {variable for factor in factors for variable in factor.scope}
        for factors in (problem.model.factors, problem.free)
    )
    reasons = (
        (
            [v for v in problem.model.variables if v not in in_any],
            "No factor touches ",
            ". A variable with no factor stays uniform, whatever the data say. Add one to fit it.",
        ),
        (
            [v for v in problem.model.variables if v in in_any - in_fitted],
            "Only fixed tables touch ",
            ", so the counts there need not match the data’s.",
        ),
    )
    return [
        markup.text(opening, *names(variables), ending, tone="warning")
        for variables, opening, ending in reasons
        if variables
    ]


def balance(fit: Fit) -> list[Block]:
    """Under a prior, the largest weights, and the two pulls on each."""
    problem, theta = fit.problem, fit.moves[-1].theta
    likelihood = problem.likelihood
    if not likelihood.sigma or fit.method == "pseudo":
        return []
    logs, pullback = likelihood.parameters.logs(theta)
    gaps = pullback(likelihood.observed - likelihood.of_logs(logs)[1])
    rows = [
        [
            problem.parameter_name(k),
            [mark("out", number(theta[k]))],
            number(gaps[k]),
            number(theta[k] / likelihood.sigma**2),
        ]
        for k in np.argsort(-abs(theta), kind="stable")[:_MOST_PARAMETERS].tolist()
    ]
    return [markup.sheet(["largest", "θ", "observed − expected", "θ/σ²"], rows)]


def _fixed_counts(problem: Problem, factor: Factor, expected: Floats) -> Block:
    cells = [f"{count:.1f}" for count in expected[problem.span[factor.name]]]
    label = [markup.shortened(factor.name)]
    return markup.tables(markup.table(problem.model.variables, label, factor.scope, cells))


def _count_bars(
    title: str, states: Sequence[str], expected: Floats, observed: Floats, full: Floats | float
) -> Distribution:
    """`full` is the count that would fill a bar."""
    cells = [signed(count, ".1f") for count in expected]
    return results.distribution(title, states, cells, (abs(expected) / full).tolist()) | {
        "targets": (abs(observed) / full).tolist(),
        "targetCells": [signed(count, ".10g") for count in observed],
        "headings": ("expected", "observed"),
    }


def _entry_counts(problem: Problem, factor: Factor, expected: Floats) -> Distribution:
    span, data = problem.span[factor.name], problem.likelihood
    states = [*map(", ".join, product(*(problem.model.variables[v] for v in factor.scope)))]
    return _count_bars(factor.name, states, expected[span], data.observed[span], data.total)


def _feature_counts(problem: Problem, entries: Floats) -> Distribution:
    expected = problem.feature_counts(entries)[:_MOST_BARS]
    observed = problem.feature_counts(problem.likelihood.observed)[:_MOST_BARS]
    full = np.maximum(problem.likelihood.total, 1.25 * abs(observed))
    return _count_bars("features", problem.feature_names[:_MOST_BARS], expected, observed, full)


def _one_factor(fit: Fit, taken: int) -> tuple[Rich, list[Block]]:
    problem, move = fit.problem, fit.moves[taken]
    factor, likelihood = problem.model.factor(str(move.factor)), problem.likelihood
    before, after = (
        problem.table(likelihood.parameters.logs(m.theta)[0], factor)
        for m in (fit.moves[taken - 1], move)
    )
    seen = problem.table(likelihood.observed, factor) / likelihood.total
    psi = symbol("ψ", factor.name)
    if fit.method == "ipf":
        below = problem.table(fit.measured(taken - 1)[1], factor) / likelihood.total
        sentence = [
            "Scale ",
            name(factor.name),
            " so that its marginal, found by BP, becomes the data’s.",
        ]
        formula = [mark("out", *psi), " ← ", *psi, " · ", mark("in0", "P̂"), " / ", mark("in1", "P")]
        parts = [
            (psi, texts(before), "own"),
            (["P̂"], probability_texts(seen), "in0"),
            (["P"], probability_texts(below), "in1"),
        ]
    else:
        summed = tuple(axis for axis, v in enumerate(factor.scope) if v not in move.given)
        below = np.broadcast_to(seen.sum(summed, keepdims=True), seen.shape)
        given = (
            [", divided by those of ", *names(move.given), ", which an earlier factor has counted"]
            if move.given
            else []
        )
        sentence = [name(factor.name), " is simply the data’s frequencies", *given, "."]
        shared = f"P̂({', '.join(move.given)})"
        formula = [
            mark("out", *psi),
            " = ",
            mark("in0", f"P̂({', '.join(factor.scope)})"),
            *([" / ", mark("in1", shared)] if move.given else []),
        ]
        parts = [
            (["P̂"], probability_texts(seen), "in0"),
            *([([shared], probability_texts(below), "in1")] if move.given else []),
        ]
    cell, new = int(seen.argmax()), texts(after)
    operators = ["", " · ", " / "] if fit.method == "ipf" else ["", " / "]
    worked = [
        part
        for sign, (_, cells, role) in zip(operators, parts, strict=False)
        for part in (sign, mark(role, cells[cell]))
    ]
    shown = [
        markup.table(problem.model.variables, label, factor.scope, cells, role) | {"marked": cell}
        for label, cells, role in (*parts, (["new"], new, "out"))
    ]
    tables = [markup.tables(*shown)] if factor.table.size <= _MOST_CELLS else []
    return sentence, [
        markup.formula(*formula),
        *tables,
        *[markup.formula(mark("out", new[cell]), " ≈ ", *worked)] * (len(parts) > 1),
    ]


def _every_weight(fit: Fit, taken: int) -> list[Block]:
    problem, move, before = fit.problem, fit.moves[taken], fit.moves[taken - 1].theta
    objective = objective_of(problem, fit.method)
    logs, pullback = objective.parameters.logs(before)
    seen, hoped = pullback(objective.observed), pullback(objective.of_logs(logs)[1])
    with np.errstate(invalid="ignore"):
        change = np.nan_to_num(move.theta - before, nan=0.0, neginf=-math.inf)
    shown = np.argsort(-abs(change), kind="stable")[:_MOST_PARAMETERS].tolist()
    rows = [
        [
            problem.parameter_name(k),
            number(before[k]),
            [mark("in0", number(seen[k]))],
            [mark("in1", number(hoped[k]))],
            [mark("out", number(move.theta[k]))],
        ]
        for k in shown
    ]
    k = shown[0]
    observed, expected = mark("in0", number(seen[k])), mark("in1", number(hoped[k]))
    prior = f" − {number(before[k])}/{objective.sigma:g}²" if objective.sigma else ""
    step: Rich
    again = "Here a row counts once for each of a factor’s variables, as each is predicted in turn."
    notes = [again] * (fit.method == "pseudo")
    if fit.method == "gis" and move.rate and move.direction is not None:
        most = 1 / move.rate
        step = ["log(", observed, " / ", expected, ")"]
        said = f"M = {number(most)} is the most that one row’s features can add up to."
        left = [most * objective.total - float(counts.sum()) for counts in (seen, hoped)]
        if min(left) > _NO_PADDING * objective.total:
            padding = [mark(role, number(n)) for role, n in zip(("in0", "in1"), left, strict=True)]
            rows.append(["padding", "", [padding[0]], [padding[1]], ""])
            step = ["(", *step, " − log(", padding[0], " / ", padding[1], "))"]
            said += " The padding makes every row up to M, and its step is taken off each weight."
        step.append(f" / {number(most)}")
        notes.append(said)
    elif fit.method == "gradient" and move.rate:
        step = [f"{number(move.rate)} · (", observed, " − ", expected, f"{prior})"]
    elif move.rate and move.direction is not None:
        step = [
            f"{number(move.rate)} · ({number(move.direction[k])})",
            mark("remark", "  (the gradient of those rows)"),
        ]
    else:
        slope = seen[k] - hoped[k] - (before[k] / objective.sigma**2 if objective.sigma else 0)
        step = [
            number(change[k]),
            mark(
                "remark",
                "  (its gradient is ",
                observed,
                " − ",
                expected,
                f"{prior} = {number(slope)})",
            ),
        ]
    sign = "−" if step[0].startswith("−") else "+"
    step[0] = step[0].removeprefix("−")
    new = mark("out", number(move.theta[k]))
    worked = markup.formula(new, f" ≈ {number(before[k])} {sign} ", *step)
    counted_as = "through the network" if problem.potentials == "neural" else "count"
    header = ["moved most", "θ", f"observed {counted_as}", "expected", "new θ"]
    return [
        markup.sheet(header, rows),
        worked,
        *(markup.text(note, tone="quiet") for note in notes),
    ]
