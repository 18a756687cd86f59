"""A message is the answer to a smaller model: the one on its sender's side of the edge."""

import numpy as np

from bpviz.algebra.logs import Floats, probabilities
from bpviz.errors import counted
from bpviz.inference.enumeration import Enumeration, is_listable
from bpviz.inference.trace import Trace
from bpviz.teaching import markup
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block, mark, name
from bpviz.teaching.numbers import probability_texts
from bpviz.teaching.working import table

_MOST_ASSIGNMENTS = 2**12
_MOST_NODES = 60


def smaller_model(trace: Trace, arithmetic: Arithmetic, number: int) -> Block:
    """The shaded model's marginal, by enumeration if that is quick, to set beside the message."""
    run = trace.run
    edge = int(run.schedule.edge[number])
    scope, message = run.graph.separator(edge), run.message(edge, number)
    listing = _enumerated(trace, edge, int(run.schedule.round[number]))
    found = message if listing is None else listing.marginal(scope, arithmetic.temperature)
    heading = "The shaded part, as a model of its own"
    if not np.any(found > -np.inf):
        return markup.aside(heading, markup.text("It allows no assignment at all."))
    kind = "max-marginal" if arithmetic.selects else "marginal"
    weights = [w.text for w in arithmetic.write(found)]
    shown = [
        table(
            trace,
            [arithmetic.prefix, "best" if arithmetic.selects else "weight"],
            scope,
            weights,
            "",
        )
    ]
    if not arithmetic.selects:
        shares = probability_texts(probabilities(found[None], arithmetic.temperature))
        symbol = ["p", mark("sub", "T")] if arithmetic.annealed else ["p"]
        shown.append(table(trace, [*symbol, f"({scope[0]})"], scope, shares, ""))
    about = [f"its {kind} of ", name(scope[0])]
    if listing is None:
        verdict = markup.text("It is too big to list, but the message is ", *about, ".")
    else:
        listed = f"Listing its {counted(listing.logs.size, 'assignment')} gives "
        agrees = agree(found, message)
        ending = ": the message again." if agrees else ", which differs from the message."
        verdict = markup.text(listed, *about, ending, tone="good" if agrees else "warning")
    return markup.aside(heading, verdict, markup.tables(*shown))


def agree(logs: Floats, others: Floats) -> bool:
    return bool(np.allclose(logs, others, rtol=1e-11, atol=1e-11))


def _enumerated(trace: Trace, edge: int, depth: int) -> Enumeration | None:
    """The model made of the nodes fewer than `depth` edges behind `edge`, if it is small."""
    graph = trace.run.graph
    frontier, clusters = [edge], list[int]()
    for _ in range(depth):
        senders = graph.sender[frontier].tolist()
        clusters += senders
        if len(clusters) > _MOST_NODES:
            return None
        ways = zip(senders, frontier, strict=True)
        frontier = [out ^ 1 for sender, way in ways for out in graph.outgoing(sender) if out != way]
    variables = trace.model.variables
    sizes = {v: len(variables[v]) for cluster in clusters for v in graph.scopes[cluster]}
    if not is_listable(sizes, _MOST_ASSIGNMENTS):
        return None
    return Enumeration(sizes, ((graph.scopes[c], graph.weights[c]) for c in clusters))
