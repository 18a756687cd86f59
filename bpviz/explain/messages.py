"""What to say about a message."""

import numpy as np

from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.cluster_sums import ClusterSum, message_sum, message_symbol
from bpviz.explain.markup import Block, Focus, Panel, Rich, name, names, phrase
from bpviz.explain.subtree import smaller_model
from bpviz.inference.trace import Trace

_MOST_CHOICES = 24


def explain_message(trace: Trace, arithmetic: Arithmetic, number: int, kicker: str) -> Panel:
    """The panel for a run's message: its working, and what it says of the graph behind it."""
    work = message_sum(trace, arithmetic, number)
    formula, tables = work.blocks_with_left_out()
    _, recipient = ends_of(trace, number)
    why = "Struck out: a message to ", recipient, " leaves out the one from ", recipient, "."
    blocks = [formula, markup.text(*why, tone="note"), tables]
    blocks.append(smaller_model(trace, arithmetic, number))
    if trace.run.schedule.name == "parallel":
        blocks += _round(trace, number)
    return markup.panel(kicker, sentence_for(work, recipient), blocks, message_focus(work, number))


def ends_of(trace: Trace, number: int) -> tuple[Rich, Rich]:
    """The names of a message's sender and recipient."""
    message = trace.message(number)
    return name(message.sender.name), name(message.recipient.name)


def message_focus(work: ClusterSum, number: int) -> Focus:
    """Lights up a message's inputs, and shades the part of the graph that it sums over."""
    return work.focus() | {"message": number, "shade": work.trace.run.depth(number)}


def featured_message(trace: Trace, round_number: int) -> int:
    """The message to explain first in a round: one that has just become final."""
    numbers = np.array(sent_in(trace, round_number))
    final = trace.forest.reach[trace.run.schedule.edge[numbers]] == round_number
    return int(numbers[final.argmax()])


def sentence_for(work: ClusterSum, recipient: Rich) -> Rich:
    """What a node does to make one of its messages."""
    sender, words = name(work.node.name), work.arithmetic.words
    own, messages = work.in_words()
    if not work.roles:
        content = own or f"all {words.units}"
        return [sender, f" has no other neighbour, so it sends {content} to ", recipient, "."]
    if not any(map(work.has_arrived, work.roles)):
        messages += [f" (all {words.units}, as nothing has arrived yet)"]
    if not own and len(work.roles) == 1:
        return [sender, " passes ", *messages, " on to ", recipient, "."]
    does = [f"{words.combines} {own}{' and ' * bool(own)}", *messages]
    does += [f", and {words.eliminates} ", *names(work.summed)] if work.summed else []
    return phrase("{} {}. The result goes to {}.", [sender], does, [recipient])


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
