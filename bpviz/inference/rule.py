"""The one rule of belief propagation.

    μ_{c→d} = Σ_{variables of c that d lacks}  ψ_c · ∏_{e ∈ N(c)∖d} μ_{e→c}
    b_c     =                                  ψ_c · ∏_{e ∈ N(c)}   μ_{e→c}

If c is a factor, that is the factor-to-variable message. If c is a variable there is nothing to
sum out and ψ_c is its evidence, which leaves the variable-to-factor message. The semiring says
what Σ and ∏ mean.

Both functions work on a stack of like clusters: `potential` has shape (clusters, *states), and
`heard[p]`, the messages that arrived at port p, has shape (clusters, edges, *states at p).
"""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from bpviz.algebra.semirings import Axes, Semiring, Table


def belief(
    semiring: Semiring, potential: Table, rank: int, ports: Sequence[Axes], heard: Sequence[Table]
) -> Table:
    """The potential times everything heard."""
    return semiring.product(_terms(semiring, potential, rank, ports, heard))


def messages(
    semiring: Semiring,
    potential: Table,
    rank: int,
    ports: Sequence[Axes],
    heard: Sequence[Table],
    port: int,
) -> Table:
    """The message out along each edge of `port`, in the shape of `heard[port]`."""
    terms = _terms(semiring, potential, rank, ports, heard, but=port)
    summed = semiring.project_product(terms, ports[port], rank)[:, None]
    if heard[port].shape[1] == 1:
        return summed
    # Messages at this port mention no summed variable, so they move outside the sum.
    # Each recipient gets all of them but its own.
    return semiring.combine(summed, semiring.combine_all_but_each(heard[port]))


def _terms(
    semiring: Semiring,
    potential: Table,
    rank: int,
    ports: Sequence[Axes],
    heard: Sequence[Table],
    but: int | None = None,
) -> list[Table]:
    """What is multiplied: everything heard, `but` for what arrived at one port, and ψ."""
    incoming = [
        (axes, semiring.spread(semiring.combine_all(heard[port]), axes, rank))
        for port, axes in enumerate(ports)
        if port != but
    ]
    if len(incoming) > rank:
        # A crowded clique. Products of the terms that end on one axis stay small the longest.
        incoming.sort(key=lambda term: term[0][::-1])
        ending = groupby(incoming, lambda term: term[0][-1:])
        terms = [semiring.product([table for _, table in group]) for _, group in ending]
    else:
        terms = [table for _, table in incoming]
    # Smallest first, so that few of the products are as large as the potential.
    return [*sorted(terms, key=attrgetter("size")), potential]
