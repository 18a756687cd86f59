"""What to say about a message."""

import numpy as np

from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Block, Rich, name, names
from bpviz.explain.subtree import smaller_model
from bpviz.explain.working import Working, message_symbol
from bpviz.inference.trace import Trace

_MOST_CHOICES = 24


def explain_message(trace: Trace, arithmetic: Arithmetic, number: int, kicker: str) -> Block:
    working = working_of(trace, arithmetic, number)
    formula, tables = working.blocks()
    _, recipient = ends_of(trace, number)
    why = markup.text(
        "Struck out: a message to ",
        recipient,
        " leaves out the one from ",
        recipient,
        ".",
        tone="note",
    )
    blocks = [formula, why, tables, smaller_model(trace, arithmetic, number)]
    if trace.run.schedule.name == "parallel":
        blocks += _round(trace, number)
    return markup.panel(
        kicker, sentence_for(working, recipient), blocks, message_focus(working, number)
    )


def working_of(trace: Trace, arithmetic: Arithmetic, number: int) -> Working:
    sender = trace.run.graph.sender[trace.run.schedule.edge[number]]
    return Working(trace, arithmetic, int(sender), number)


def ends_of(trace: Trace, number: int) -> tuple[Rich, Rich]:
    message = trace.message(number)
    return name(message.sender.name), name(message.recipient.name)


def message_focus(working: Working, number: int) -> Block:
    depth = working.trace.run.depth(number)
    return working.focus() | {"message": number, "shade": depth}


def featured_message(trace: Trace, round_number: int) -> int:
    """The message to explain first in a round: one that has just become final."""
    numbers = np.array(sent_in(trace, round_number))
    final = trace.forest.reach[trace.run.schedule.edge[numbers]] == round_number
    return int(numbers[final.argmax()])


def sentence_for(working: Working, recipient: Rich) -> Rich:
    """What a node does to make one of its messages."""
    sender, words = name(working.node.name), working.arithmetic.words
    own = "its table" if working.node.kind == "factor" else "its evidence" * working.has_evidence
    if not working.heard:
        content = own or f"all {words.units}"
        return [sender, f" has no other neighbour, so it sends {content} to ", recipient, "."]
    messages = [f"the message{'s' * (len(working.heard) > 1)} from ", *names(working.senders)]
    if all(number is None for number in working.heard.values()):
        messages += [f" (all {words.units}, as nothing has arrived yet)"]
    if not own and len(working.heard) == 1:
        return [sender, " passes ", *messages, " on to ", recipient, "."]
    summed = working.calculation.summed
    return [
        sender,
        f" {words.combines} {own}{' and ' * bool(own)}",
        *messages,
        *([f", and {words.eliminates} ", *names(summed)] if summed else []),
        ". The result goes to ",
        recipient,
        ".",
    ]


def sent_in(trace: Trace, round_number: int) -> range:
    """The numbers of the messages of one round."""
    return range(*trace.run.schedule.step.searchsorted([round_number, round_number + 1]))


def _round(trace: Trace, number: int) -> list[Block]:
    schedule = trace.run.schedule
    round_number = int(schedule.step[number])
    numbers = sent_in(trace, round_number)
    settled = int(np.count_nonzero(trace.forest.reach <= round_number))
    status = markup.text(
        f"This round sends {counted(len(numbers), 'message')}; "
        f"{settled} of {len(trace.forest.reach)} are now final, and are not sent again. "
        "Click any arrow to see its working.",
        tone="quiet",
    )
    if len(numbers) > _MOST_CHOICES:
        return [status]
    options = ((message_symbol(trace, int(schedule.edge[n])), f"message:{n}") for n in numbers)
    return [status, markup.choices(options, f"message:{number}")]
