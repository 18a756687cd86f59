"""What to say about one message of loopy BP."""

from bpviz.algebra.logs import Floats
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.cluster_sums import ClusterSum, message_sum
from bpviz.explain.markup import Panel
from bpviz.explain.messages import ends_of, sentence_for
from bpviz.explain.numbers import scaled
from bpviz.inference.loopy.result import LoopyResult

_MOST_ENTRIES_QUOTED = 8


def explain_loopy_message(result: LoopyResult, arithmetic: Arithmetic, number: int) -> Panel:
    """How the message on an arrow came about: from which inputs, and after what damping."""
    trace, run = result.trace, result.trace.run
    edge, step = int(run.schedule.edge[number]), int(run.schedule.step[number])
    sender, recipient = ends_of(trace, number)
    sent = run.sent(number)
    old = run.before(edge, number)

    def quoted(message: Floats) -> str:
        entries = arithmetic.texts(scaled(message, "normalised"), _MOST_ENTRIES_QUOTED)
        return f"({', '.join(entries)}{', …' * (message.size > len(entries))})"

    def afresh(messages_sent: int) -> ClusterSum:
        work = message_sum(trace, arithmetic, number, messages_sent)
        return work.with_inputs(work.inputs)

    # A message may read some of its own round's too.
    work = afresh(number)
    fresh = work.result.values
    damping = result.settings.damping if work.node.kind == "factor" else 0
    mixed = (1 - damping) * fresh + damping * old if damping else fresh
    sentence = sentence_for(work, recipient)
    if not arithmetic.agree(scaled(mixed, "normalised"), sent):
        # The record has the messages at the end of each round, and not their turns within it.
        work = afresh(run.schedule.sent_by(step))
        sentence = ["If its turn came next, ", sender, " would send ", recipient, " this message."]
        said = (
            f"The arrow still carries {quoted(sent)}. The residual schedule sends the messages "
            "that would change most, so others wait, while their inputs move on."
        )
    elif damping:
        said = (
            f"Damping mixes this with the old message, {quoted(old)}, in logs: {1 - damping:g} of "
            f"the new and {damping:g} of the old. Normalised, the arrow carries {quoted(sent)}."
        )
    else:
        said = f"Normalised, it is the message on the arrow: {quoted(sent)}."
    blocks = [*work.blocks_with_left_out(), markup.text(said)]
    focus = work.focus() | {"message": number}
    return markup.panel(f"A message of round {step}", sentence, blocks, focus)
