"""The one rule of belief propagation, for a cluster c with potential ψ_c and neighbours N(c).

    μ_{c→d} = Σ_{variables of c that d lacks}  ψ_c · ∏_{e ∈ N(c)∖d} μ_{e→c}
    b_c     =                                  ψ_c · ∏_{e ∈ N(c)}   μ_{e→c}

If c is a factor, that is the factor-to-variable message. If c is a variable there is nothing to
sum out and ψ_c is its evidence, which leaves the variable-to-factor message. If c is a clique, it
is the junction tree's message. The semiring says what Σ and ∏ mean.

Each incoming message comes with the axes of c that it is about. A potential of None is all ones.
Any table may have batch axes before those of its variables.
"""

from collections.abc import Sequence

from bpviz.algebra.semirings import Axes, Semiring, Shape, Table, Term, all_axes


def message(
    semiring: Semiring, shape: Shape, potential: Table | None, incoming: Sequence[Term], kept: Axes
) -> Table:
    """The potential times the messages from all the other neighbours, summed down to `kept`."""
    terms = incoming if potential is None else [*incoming, (potential, all_axes(len(shape)))]
    return semiring.sum_of_product(terms, kept, shape)


def belief(
    semiring: Semiring, shape: Shape, potential: Table | None, incoming: Sequence[Term]
) -> Table:
    """The potential times the messages from all the neighbours, with nothing summed out."""
    return message(semiring, shape, potential, incoming, all_axes(len(shape)))


def messages_to_each(
    semiring: Semiring, shape: Shape, potential: Table, incoming: Sequence[Term]
) -> list[Table]:
    """The reply to each incoming message, for a cluster that has many.

    The replies to one half of the neighbours share a single sum over what only the other half has.
    """
    if len(incoming) == 1:
        return [message(semiring, shape, potential, [], incoming[0][1])]
    first, second, replies = incoming[: len(incoming) // 2], incoming[len(incoming) // 2 :], []
    for half, others in ((first, second), (second, first)):
        kept = tuple(sorted({axis for _, axes in half for axis in axes}))
        shared = message(semiring, shape, potential, others, kept)
        renumbered = [(table, tuple(map(kept.index, axes))) for table, axes in half]
        replies += messages_to_each(semiring, tuple(shape[a] for a in kept), shared, renumbered)
    return replies
