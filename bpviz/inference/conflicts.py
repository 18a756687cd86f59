"""Why Z is 0: the evidence and the factors whose zeros, together, rule out everything."""

from collections.abc import Sequence

import numpy as np

from bpviz.algebra.semirings import BOOLEAN
from bpviz.errors import InputError, listing
from bpviz.inference.clusters import reverse
from bpviz.inference.propagation import Propagation
from bpviz.model.graph import FactorGraph


class ImpossibleError(InputError):
    """No assignment has any weight. `culprits` are the numbers of the nodes in conflict."""

    def __init__(self, model: FactorGraph, culprits: Sequence[int]) -> None:
        self.culprits = tuple(sorted(culprits))
        nodes = [model.nodes[number] for number in self.culprits]
        factors = [node.name for node in nodes if node.kind == "factor"]
        seen = [_observed(model, node.name) for node in nodes if node.kind == "variable"]
        blamed = f"factor{'s' * (len(factors) > 1)} {listing(factors)}"
        if seen:
            cause = f"the zeros in {blamed} rule it out" if factors else "its weights are all 0"
            shown = ", ".join(seen) if len(seen) <= 8 else listing(seen)
            text = f"The evidence ({shown}) has probability zero: {cause}."
        elif len(factors) == 1:
            text = f"Z is 0, because every entry of {blamed} is 0."
        else:
            text = f"Z is 0: between them, the zeros in {blamed} rule out every assignment."
        super().__init__(text)


def _observed(model: FactorGraph, variable: str) -> str:
    seen = model.evidence[variable]
    weights = seen if isinstance(seen, str) else f"[{', '.join(f'{w:g}' for w in np.ravel(seen))}]"
    return f"{variable}={weights}"


def culprits(run: Propagation, root: int) -> list[int]:
    """Trace the zeros in a root's belief back to the tables that they came from."""
    graph, zero = run.graph, run.semiring.zero
    found = []
    # Each entry is a cluster and the cells of its table that must be shown to be ruled out.
    pending = [(root, np.ones(graph.shapes[root], bool))]
    while pending:
        cluster, open_cells = pending.pop()
        rank = open_cells.ndim
        reasons: list[tuple[int | None, np.ndarray]] = [(None, graph.weights(cluster) == 0)]
        for edge in graph.incoming(cluster):
            if reverse(edge) != run.forest.up[cluster]:
                ruled_out = run.message(edge) == zero
                reasons.append((edge, BOOLEAN.spread(ruled_out, graph.recipient_axes[edge], rank)))
        # The broadest reason first, so that a message that is all zeros takes the blame alone.
        reasons.sort(key=lambda reason: -np.count_nonzero(open_cells & reason[1]))
        for source, zeros in reasons:
            explained = open_cells & zeros
            if not explained.any():
                continue
            open_cells = open_cells & ~zeros
            if source is None:
                found.append(cluster)
                continue
            needed = BOOLEAN.project(explained, graph.recipient_axes[source], rank)
            shape = graph.shapes[child := graph.sender[source]]
            spread = BOOLEAN.spread(needed, graph.sender_axes[source], len(shape))
            pending.append((child, np.broadcast_to(spread, shape)))
    return found
