"""Sum-product beside max-product."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import log_of, ties_with
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import assignment
from bpviz.explain.cluster_sums import ClusterSum, belief_sum, message_sum
from bpviz.explain.markup import Block, Panel, Rich, mark, name, names
from bpviz.explain.messages import ends_of, message_focus
from bpviz.explain.narrator import Narrator
from bpviz.explain.numbers import probability_texts, scaled, write_weight
from bpviz.explain.results import probability_of, ranks, run_lengths
from bpviz.explain.worked_sum import WorkedSum
from bpviz.inference.result import Result

SIDES = ("Sum-product", "Max-product")


def differing(sums: Narrator, maxes: Narrator) -> list[int]:
    """The numbers of the messages that are not the same in the two runs."""
    return [
        number
        for number in range(len(sums.trace.run.schedule.edge))
        if not sums.arithmetic.agree(*(side.trace.run.sent(number) for side in (sums, maxes)))
    ]


def explain_message(
    sums: Narrator, maxes: Narrator, number: int, differs: bool, kicker: str
) -> Panel:
    """The panel for one message in both runs, with the reason that it `differs` or not."""
    workings = [message_sum(side.trace, side.arithmetic, number) for side in (sums, maxes)]
    sender, recipient = ends_of(sums.trace, number)
    why = _why(workings[0], differs)
    verdict = mark("strong", "differs" if differs else "is the same")
    results = [scaled(working.result.values, "normalised") for working in workings]
    if differs and sums.arithmetic.agree(*results):
        verdict = mark("strong", "differs in scale only")
    sentence = ["The message from ", sender, " to ", recipient, " ", verdict, f": {why}."]
    return markup.panel(
        kicker, sentence, _both(workings), *(message_focus(w, number) for w in workings)
    )


def _why(summing: WorkedSum, differs: bool) -> str:
    """The reason that a message of sum-product is, or is not, that of max-product."""
    largest = replace(summing, arithmetic=Arithmetic(0, summing.arithmetic.notation)).totals
    if not summing.arithmetic.agree(summing.totals, largest):
        return "one adds its terms, and the other keeps the largest"
    same = "each sum is just its largest term" if summing.summed else "nothing is summed out here"
    return f"{same}, but the incoming messages differ" if differs else same


def explain_belief(sums: Narrator, maxes: Narrator, cluster: int, kicker: str) -> Panel:
    """The panel for one node's belief in both runs."""
    workings = [belief_sum(side.trace, side.arithmetic, cluster) for side in (sums, maxes)]
    sentence = [
        "At ",
        name(workings[0].node.name),
        ", one belief adds up the assignments that have each state. The other keeps the best.",
    ]
    return markup.panel(
        kicker, sentence, _both(workings), *(working.focus() for working in workings)
    )


def likeliest(result: Result) -> dict[str, int]:
    """Each variable's likeliest state. Among ties, the MAP's, so that no difference is made up."""
    states = {}
    for variable, marginal in result.marginals.items():
        logs = log_of(marginal)
        tied = ties_with(logs, float(logs.max()) - 1e-11)
        in_map = result.model.state_number(variable, (result.map or {})[variable])
        states[variable] = in_map if tied[in_map] else int(tied.argmax())
    return states


def explain_results(result: Result, maxes: Narrator, kicker: str) -> Panel:
    """`result` is the max-product run's, which has the true marginals too."""
    model, best = result.model, result.map or {}
    states = likeliest(result)
    separate = {variable: model.variables[variable][state] for variable, state in states.items()}
    weight, best_weight = model.log_weight(separate), float(result.trace.total[0])
    apart = [variable for variable in best if best[variable] != separate[variable]]
    if not apart:
        sentence: Rich = ["Here a best assignment (a MAP) gives every variable a likeliest value."]
    elif weight == -math.inf:
        sentence = [
            "Taken together, the likeliest values are ",
            mark("strong", "impossible"),
            ". They are not the MAP.",
        ]
    elif ties_with(np.array(weight), best_weight):
        sentence = [
            "The likeliest values are another best assignment. They tie with the MAP shown, and "
            "differ from it at ",
            *names(apart),
            ".",
        ]
    else:
        sentence = markup.phrase(
            "The likeliest values are {}: they differ at {}.",
            [mark("strong", "not the MAP")],
            names(apart),
        )
    free = [v for v in best if not model.is_observed(v)]
    shown = free if len(free) <= limits.SHOWN_ACROSS else []

    def row(label: str, chosen: dict[str, str], log: float) -> list[object]:
        cells = [[mark("out", chosen[v])] if v in apart else chosen[v] for v in shown]
        return [label, *cells, probability_of(log, result.log_z)]

    rows = [row("Likeliest", separate, weight), row("MAP", best, best_weight)]
    if len(shown) < len(free):
        rows = [
            [label, run_lengths([at[v] for v in free]), row[-1]]
            for (label, at), row in zip([("Likeliest", separate), ("MAP", best)], rows, strict=True)
        ]
        shown = [""]
    blocks = [
        *_about_ties(result),
        markup.sheet(["", *shown, "probability"], rows),
        _best_few(result),
        _beliefs(result, maxes, separate),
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
    return [
        markup.text(
            "Several assignments tie for best: the max-marginals tie at ",
            *names(tied),
            ".",
            unsafe * worse,
            tone="warning",
        )
    ]


def _both(workings: list[ClusterSum]) -> list[Block]:
    return [
        block
        for side, working in zip(SIDES, workings, strict=True)
        for block in (markup.heading(side), working.tables())
    ]


def _best_few(result: Result) -> Block:
    found = result.best(limits.SHOWN_FEW + 1)
    free = [v for v in result.model.variables if not result.model.is_observed(v)]
    narrow = len(free) <= limits.SHOWN_ACROSS

    def described(states: dict[str, str]) -> list[object]:
        if narrow:
            return [states[variable] for variable in free]
        changed = {v: state for v, state in states.items() if state != found[0].assignment[v]}
        more = " …" * (len(changed) > 3)
        return [
            ["the MAP, but ", *assignment(dict(islice(changed.items(), 3))), more]
            if changed
            else "the MAP"
        ]

    rows = (
        [
            rank,
            *described(states),
            write_weight(score).text,
            write_weight(score - result.log_z).text,
        ]
        for rank, (states, score) in zip(ranks(found), found[: limits.SHOWN_FEW], strict=False)
    )
    return markup.sheet(["Best few", *(free if narrow else [""]), "weight", "probability"], rows)


def _beliefs(result: Result, maxes: Narrator, separate: dict[str, str]) -> Block:
    best, logs = result.map or {}, result.log_max_marginals or {}

    def starred(cell: str, chosen: bool) -> object:
        return [mark("strong", f"★ {cell}")] if chosen else cell

    rows = (
        [f"{v} = {state}", starred(p, state == separate[v]), starred(weight, state == best[v])]
        for v, states in result.model.variables.items()
        if not result.model.is_observed(v)
        for state, p, weight in zip(
            states,
            probability_texts(result.marginals[v]),
            maxes.arithmetic.texts(logs[v]),
            strict=True,
        )
    )
    return markup.sheet(["", "marginal", f"{maxes.arithmetic.prefix}max-marginal"], rows)
