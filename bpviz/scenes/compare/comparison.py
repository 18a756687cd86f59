"""The last panel of Sum and max: each variable's likeliest state, against the MAP."""

import math
from collections.abc import Iterator

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import log_of, ties_with
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import assignment
from bpviz.explain.markup import Block, Panel, mark, names, phrase
from bpviz.explain.numbers import probability_texts, write_weight
from bpviz.explain.results import probability_of, ranked_rows, run_lengths
from bpviz.inference.result import Result


def likeliest(result: Result) -> dict[str, int]:
    """Each variable's likeliest state. Among ties, the MAP's, so that no difference is made up."""
    states = {}
    for variable, marginal in result.marginals.items():
        logs = log_of(marginal)
        tied = ties_with(logs, float(logs.max()) - 1e-11)
        in_map = result.model.state_number(variable, (result.map or {})[variable])
        states[variable] = in_map if tied[in_map] else int(tied.argmax())
    return states


def explain_results(result: Result, arithmetic: Arithmetic, kicker: str) -> Panel:
    """`result` is the max-product run's, which has the true marginals too."""
    model, best = result.model, result.map or {}
    states = likeliest(result)
    separate = {variable: model.variables[variable][state] for variable, state in states.items()}
    weight, best_weight = model.log_weight(separate), float(result.trace.total[0])
    apart = [variable for variable in best if best[variable] != separate[variable]]
    if not apart:
        sentence = ["Here a best assignment (a MAP) gives every variable a likeliest value."]
    elif weight == -math.inf:
        said = "Taken together, the likeliest values are {}. They are not the MAP."
        sentence = phrase(said, [mark("strong", "impossible")])
    elif ties_with(np.array(weight), best_weight):
        said = "They tie with the MAP shown, and differ from it at {}."
        sentence = phrase(f"The likeliest values are another best assignment. {said}", names(apart))
    else:
        said = "The likeliest values are {}: they differ at {}."
        sentence = phrase(said, [mark("strong", "not the MAP")], names(apart))
    narrow = len(model.free) <= limits.SHOWN_ACROSS
    columns = model.free if narrow else [""]

    def row(label: str, chosen: dict[str, str], log: float) -> list[object]:
        cells = [[mark("out", chosen[v])] if v in apart else chosen[v] for v in model.free]
        brief = run_lengths([chosen[v] for v in model.free])
        return [label, *(cells if narrow else [brief]), probability_of(log, result.log_z)]

    rows = [row("Likeliest", separate, weight), row("MAP", best, best_weight)]
    blocks = [
        *_about_ties(result),
        markup.sheet(["", *columns, "probability"], rows),
        markup.sheet(["Best few", *columns, "weight", "probability"], _best_few(result, narrow)),
        _beliefs(result, arithmetic, separate),
    ]
    return markup.panel(kicker, sentence, blocks)


def _about_ties(result: Result) -> list[Block]:
    """With ties, even the max-marginals cannot be read off one variable at a time."""
    logs = result.log_max_marginals or {}
    best = {variable: ties_with(row, float(row.max())) for variable, row in logs.items()}
    tied = [variable for variable, states in best.items() if states.sum() > 1]
    if not tied:
        return []
    firsts = {v: result.model.variables[v][int(states.argmax())] for v, states in best.items()}
    weight = result.model.log_weight(firsts)
    unsafe = f" Their first states weigh {write_weight(weight).text} together, so backtrack."
    worse = weight < float(result.trace.total[0]) - 1e-9
    said = phrase("Several assignments tie for best: the max-marginals tie at {}.", names(tied))
    return [markup.text(*said, unsafe * worse, tone="warning")]


def _best_few(result: Result, narrow: bool) -> list[list[object]]:
    """If `narrow`, each variable has a column. If not, a row says how it differs from the MAP."""
    found = result.best(limits.SHOWN_FEW + 1)

    def described(states: dict[str, str]) -> list[object]:
        if narrow:
            return [states[variable] for variable in result.model.free]
        changed = [(v, state) for v, state in states.items() if state != found[0].assignment[v]]
        but = ["the MAP, but ", *assignment(dict(changed[:3])), " …" * (len(changed) > 3)]
        return [but if changed else "the MAP"]

    return ranked_rows(
        found, (described(states) for states, _ in found[: limits.SHOWN_FEW]), result.log_z
    )


def _beliefs(result: Result, arithmetic: Arithmetic, separate: dict[str, str]) -> Block:
    best, logs = result.map or {}, result.log_max_marginals or {}

    def starred(cell: str, chosen: bool) -> object:
        return [mark("strong", f"★ {cell}")] if chosen else cell

    def rows(v: str) -> Iterator[list[object]]:
        shares, weights = probability_texts(result.marginals[v]), arithmetic.texts(logs[v])
        for state, p, w in zip(result.model.variables[v], shares, weights, strict=True):
            yield [f"{v} = {state}", starred(p, state == separate[v]), starred(w, state == best[v])]

    header = ["", "marginal", f"{arithmetic.prefix}max-marginal"]
    return markup.sheet(header, (row for v in result.model.free for row in rows(v)))
