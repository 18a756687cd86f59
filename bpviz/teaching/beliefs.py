"""What to say about a belief, and about each choice of the backtracking."""

import numpy as np

from bpviz.algebra.logs import probabilities, ties_with
from bpviz.errors import counted
from bpviz.inference.trace import Trace
from bpviz.teaching import markup
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block, Rich, joined, mark, name, names
from bpviz.teaching.numbers import probability_texts
from bpviz.teaching.working import Working, table


def explain_belief(trace: Trace, arithmetic: Arithmetic, cluster: int, kicker: str) -> Block:
    working = Working(trace, arithmetic, cluster, trace.run.steps)
    own = ["its table and "] if working.node.kind == "factor" else []
    own += ["its evidence and "] if working.has_evidence else []
    heard = ["everything it heard, from ", *names(working.senders), "."]
    sentence = [name(working.node.name), f" {arithmetic.combines} ", *own, *heard]
    if not working.heard:
        rest = "its evidence" if working.has_evidence else f"all {arithmetic.unit}"
        sentence = [name(working.node.name), f" has no factors, so its belief is {rest}."]
    blocks = [working.formula(), working.block(trace.run.belief(cluster)), _meaning(working)]
    return markup.panel(kicker, sentence, blocks, working.focus())


def total_of(arithmetic: Arithmetic, total: np.ndarray) -> Rich:
    """`Z = 143520`, or whatever stands in Z's place in this arithmetic."""
    number = arithmetic.write(total)[0]
    return [
        arithmetic.prefix,
        *arithmetic.total_name,
        " = " if number.exact else " ≈ ",
        number.text,
    ]


def _meaning(working: Working) -> Block:
    trace, arithmetic, scope = working.trace, working.arithmetic, working.scope
    total = mark("strong", *total_of(arithmetic, trace.run.total(working.cluster)))
    piece = " for this piece of the graph" if len(trace.forest.roots) > 1 else ""
    raw = "Before normalising, the" if arithmetic.notation == "normalised" else "The"
    if arithmetic.selects:
        return markup.aside(
            "The max-marginal",
            markup.text(
                f"{raw} entries are the weights of the best assignments that agree with them. "
                "Their greatest is the same at every node: ",
                total,
                f"{piece}.",
            ),
        )
    shares = probabilities(trace.run.belief(working.cluster)[None], arithmetic.temperature)
    symbol = ["p", mark("sub", "T")] if arithmetic.annealed else ["p"]
    marginal = table(
        trace, [*symbol, f"({', '.join(scope)})"], scope, probability_texts(shares), ""
    )
    said: Rich
    if arithmetic.annealed:
        said = [
            "This is the annealed model's belief to the power T. Raise it to 1/T and normalise:"
        ]
    else:
        said = [f"{raw} weights add up to ", total, f"{piece}. Dividing by it gives the marginal."]
    if working.node.kind == "factor":
        said.append(" It is not the factor's own table: the rest of the graph has had its say.")
    return markup.aside("The marginal", markup.text(*said), markup.tables(marginal))


def explain_pick(trace: Trace, arithmetic: Arithmetic, number: int, kicker: str) -> Block:
    pick, choice = trace.picks[number], trace.choices[number]
    up = trace.forest.up[pick.cluster]
    working = Working(trace, arithmetic, pick.cluster, trace.run.steps, up if pick.given else None)
    chosen, here = _assignment(choice.chosen), name(choice.node.name)
    if pick.given:
        given = _assignment(choice.given)
        sentence = ["With ", *given, " fixed, ", here, " recalls which term won: ", *chosen, "."]
        sent = int(trace.run.newest(np.array([up]), trace.run.steps)[0])
        block = working.block(trace.run.message(up, sent))
        block.pop("leftOut", None)
        block["entry"] = next(iter(pick.given.values()))
    else:
        sentence = ["The root, ", here, ", takes the best entry of its belief: ", *chosen, "."]
        belief = trace.run.belief(pick.cluster)
        block = working.block(belief)
        block["entry"] = int(ties_with(belief, float(belief.max())).argmax())
    blocks = [block]
    if pick.ties > 1:
        blocks.append(
            markup.text(
                f"{counted(pick.ties, 'choice')} tie here, and any of them leads to a best "
                "assignment. We take the first, and later choices follow from it.",
                tone="warning",
            )
        )
    return markup.panel(kicker, sentence, blocks, working.focus() | {"back": bool(pick.given)})


def _assignment(states: dict[str, str]) -> Rich:
    return joined(
        (mark("name", f"{variable} = {state}") for variable, state in states.items()), ", "
    )
