"""What to say about a belief, and about each choice of the backtracking."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import probabilities, ties_with
from bpviz.algebra.semirings import Table
from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.calculation import term
from bpviz.explain.markup import Block, Rich, joined, mark, name, names, symbol
from bpviz.explain.numbers import probability_texts, scaled
from bpviz.explain.working import Working
from bpviz.inference.trace import Trace


def explain_belief(trace: Trace, arithmetic: Arithmetic, cluster: int, kicker: str) -> Block:
    working, words = Working(trace, arithmetic, cluster), arithmetic.words
    own = ["its table and "] if working.node.kind == "factor" else []
    own += ["its evidence and "] if working.has_evidence else []
    heard = [f"the message{'s' * (len(working.heard) > 1)} from ", *names(working.senders), "."]
    sentence = [name(working.node.name), f" {words.combines} ", *own, *heard]
    if not own and len(working.heard) == 1:
        sentence = ["The belief of ", name(working.node.name), " is just ", *heard]
    if not working.heard:
        rest = "its evidence" if working.has_evidence else f"all {words.units}"
        sentence = [name(working.node.name), f" has no factors, so its belief is {rest}."]
    return markup.panel(kicker, sentence, [*working.blocks(), _meaning(working)], working.focus())


def total_of(arithmetic: Arithmetic, total: Table) -> Rich:
    """`Z = 143520`, or whatever stands in Z's place in this arithmetic."""
    number = arithmetic.write(total)[0]
    return [arithmetic.prefix, arithmetic.words.total, number.relation, number.text]


def marginal_table(
    trace: Trace, arithmetic: Arithmetic, scope: Sequence[str], belief: Table
) -> Block:
    shares = probability_texts(probabilities(belief[None], arithmetic.temperature))
    label = term("own", symbol("p", "T") if arithmetic.annealed else ["p"], scope)[1:]
    return markup.table(trace.model.variables, label, scope, shares)


def assignment(states: Mapping[str, str]) -> Rich:
    return joined((name(f"{variable} = {state}") for variable, state in states.items()), ", ")


def _meaning(working: Working) -> Block:
    trace, arithmetic, calculation = working.trace, working.arithmetic, working.calculation
    if not arithmetic.temperature:
        scale = "Before rescaling, each" if arithmetic.notation == "normalised" else "Each"
        said = f"{scale} entry is {arithmetic.words.meaning}{_within_its_piece(working)}."
        return markup.aside("What it means", markup.text(said))
    if not np.any(calculation.result.values > -np.inf):
        return markup.aside("No marginal", markup.text("Every assignment has weight 0."))
    blocks = [markup.text(*_to_the_marginal(working))]
    if working.node.kind == "factor":
        blocks.append(markup.text(_against_its_table(working)))
    small = calculation.result.values.size <= limits.APP_TABLE_ENTRIES
    if small and (arithmetic.annealed or arithmetic.notation != "normalised"):
        marginal = marginal_table(trace, arithmetic, calculation.scope, calculation.result.values)
        blocks.append(markup.tables(marginal))
    return markup.aside("The marginal", *blocks)


def _against_its_table(working: Working) -> str:
    tables = working.calculation.result.values, working.trace.run.potential(working.cluster)
    if working.arithmetic.agree(*(scaled(table, "normalised") for table in tables)):
        return "Here the belief has the same proportions as the factor’s own table."
    return "The belief is not proportional to the factor’s own table: the messages reweight it."


def _within_its_piece(working: Working) -> str:
    return ", within this piece of the graph" if len(working.trace.forest.roots) > 1 else ""


def _to_the_marginal(working: Working) -> Rich:
    trace, arithmetic = working.trace, working.arithmetic
    if arithmetic.annealed:
        return [f"{arithmetic.to_marginal}, the belief is the annealed model’s marginal."]
    if arithmetic.notation == "normalised":
        return ["Normalised, the belief is the marginal. Z is lost with the scale; Raw keeps it."]
    own = trace.run.total(working.cluster)
    total: Rich = [mark("strong", *total_of(arithmetic, own))]
    if not arithmetic.agree(own, trace.total):
        share = mark("strong", arithmetic.write(own)[0].text)
        total = [share, f", this piece’s {'term of log' if arithmetic.prefix else 'factor of'} Z"]
    if arithmetic.prefix:
        return ["The entries’ log-sum-exp is ", *total, ". Subtract it and exponentiate."]
    return ["The entries add up to ", *total, ". Dividing by it gives the marginal."]


def explain_pick(trace: Trace, arithmetic: Arithmetic, number: int, kicker: str) -> Block:
    pick, choice, run = trace.picks[number], trace.choices[number], trace.run
    chosen, here = assignment(choice.chosen), name(choice.node.name)
    if (up := trace.forest.up[pick.cluster]) is not None:
        sent = run.schedule.last_on(up)
        working, entry = (
            Working(trace, arithmetic, pick.cluster, sent),
            next(iter(pick.given.values())),
        )
        given = assignment(choice.given)
        sentence = [
            "With ",
            *given,
            " fixed, ",
            here,
            " looks up which term was the largest: ",
            *chosen,
            ".",
        ]
    else:
        working, belief = Working(trace, arithmetic, pick.cluster), run.belief(pick.cluster)
        entry = int(ties_with(belief, float(belief.max())).argmax())
        sentence = ["The root, ", here, ", takes the best entry of its belief: ", *chosen, "."]
    blocks = [working.calculation.block() | {"entry": entry}, *tie_note(pick.ties)]
    return markup.panel(kicker, sentence, blocks, working.focus() | {"back": bool(pick.given)})


def tie_note(ties: int) -> list[Block]:
    said = (
        f"{counted(ties, 'choice')} tie here, and any of them leads to a best assignment. "
        "We take the first, and later choices follow from it."
    )
    return [markup.text(said, tone="warning")] if ties > 1 else []
