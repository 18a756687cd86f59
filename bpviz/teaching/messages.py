"""What to say about a message."""

import numpy as np

from bpviz.errors import counted
from bpviz.inference.trace import Trace
from bpviz.teaching import markup
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block, Rich, name, names
from bpviz.teaching.subtree import smaller_model
from bpviz.teaching.working import Working, message_symbol

_MOST_CHOICES = 24


def explain_message(trace: Trace, arithmetic: Arithmetic, number: int, kicker: str) -> Block:
    working = working_of(trace, arithmetic, number)
    formula, tables = working.blocks()
    sender, recipient = ends_of(trace, number)
    why = markup.text(
        "Struck out: ",
        sender,
        " never tells ",
        recipient,
        " what it hears from ",
        recipient,
        ".",
        tone="note",
    )
    blocks = [formula, why, tables, smaller_model(trace, arithmetic, number)]
    if trace.run.schedule.name == "parallel":
        blocks += _round(trace, number)
    return markup.panel(
        kicker, _sentence(working, recipient), blocks, message_focus(working, number)
    )


def working_of(trace: Trace, arithmetic: Arithmetic, number: int) -> Working:
    sender = trace.run.graph.sender[trace.run.schedule.edge[number]]
    return Working(trace, arithmetic, int(sender), number)


def ends_of(trace: Trace, number: int) -> tuple[Rich, Rich]:
    message = trace.message(number)
    return name(message.sender.name), name(message.recipient.name)


def message_focus(working: Working, number: int) -> Block:
    depth = int(working.trace.run.schedule.round[number])
    return working.focus() | {"message": number, "shade": depth}


def featured_message(trace: Trace, round_number: int) -> int:
    """The message to explain first in a round: one that has just become final."""
    numbers = _sent_in(trace, round_number)
    final = trace.forest.reach[trace.run.schedule.edge[numbers]] == round_number
    return int(numbers[final.argmax()])


def _sentence(working: Working, recipient: Rich) -> Rich:
    sender, arithmetic = name(working.node.name), working.arithmetic
    if working.node.kind == "factor":
        if not working.calculation.summed:
            return [sender, " has no other neighbour, so it sends ", recipient, " its own table."]
        others = names(working.calculation.summed)
        thinks = (
            [*others, "’s side thinks"]
            if len(working.calculation.summed) == 1
            else ["the sides of ", *others, " think"]
        )
        return [
            sender,
            " tells ",
            recipient,
            " what ",
            *thinks,
            f", and {arithmetic.words.eliminates} ",
            *others,
            ".",
        ]
    heard = names(working.senders)
    if not heard:
        content = "its evidence" if working.has_evidence else f"all {arithmetic.words.units}"
        return [sender, " has no other neighbour, so it sends ", recipient, f" {content}."]
    if len(working.calculation.inputs) == 1:
        return [sender, " passes on to ", recipient, " what it heard from ", *heard, "."]
    evidence = "its evidence and " if working.has_evidence else ""
    return [
        sender,
        f" {arithmetic.words.combines} {evidence}what it heard from ",
        *heard,
        ", and tells ",
        recipient,
        ".",
    ]


def _sent_in(trace: Trace, round_number: int) -> np.ndarray:
    return np.arange(*trace.run.schedule.step.searchsorted([round_number, round_number + 1]))


def _round(trace: Trace, number: int) -> list[Block]:
    schedule = trace.run.schedule
    round_number = int(schedule.round[number])
    numbers = _sent_in(trace, round_number)
    settled = int(np.count_nonzero(trace.forest.reach <= round_number))
    status = markup.text(
        f"This round sends {counted(len(numbers), 'message')}; "
        f"{settled} of {len(trace.forest.reach)} are now final, and need not be sent again. "
        "Click any arrow to see its working.",
        tone="quiet",
    )
    if len(numbers) > _MOST_CHOICES:
        return [status]
    options = ((message_symbol(trace, int(schedule.edge[n])), f"message:{n}") for n in numbers)
    return [status, markup.choices(options, f"message:{number}")]
