"""A message is the answer to a smaller model: the one on its sender's side of the edge."""

import math

from bpviz import limits
from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.beliefs import marginal_table
from bpviz.explain.markup import Block, name
from bpviz.inference.clusters import reverse
from bpviz.inference.enumeration import Enumeration, is_listable
from bpviz.inference.trace import Trace


def smaller_model(trace: Trace, arithmetic: Arithmetic, number: int) -> Block:
    """The shaded model's own answer, by enumeration if that is quick, to set beside the message."""
    run, variables = trace.run, trace.model.variables
    edge = int(run.schedule.edge[number])
    scope, message = run.graph.separator(edge), run.sent(number)
    listing = _enumerated(trace, edge, run.depth(number))
    found = message if listing is None else arithmetic.listed(listing, scope)
    label = [arithmetic.prefix, arithmetic.words.quantity]
    shown = [markup.table(variables, label, scope, [n.text for n in arithmetic.write(found)])]
    has_marginal = arithmetic.temperature > 0 and max(arithmetic.logs(found)) > -math.inf
    shown += [marginal_table(trace, arithmetic, scope, found)] if has_marginal else []
    then = f" {arithmetic.to_marginal}, that is its marginal." if has_marginal else ""
    scale = ", up to scale" if arithmetic.notation == "normalised" else ""
    if listing is None:
        verdict = markup.text(
            f"It has too many assignments to list. The message is its answer{scale}.", then
        )
    else:
        listed = [f"Listing its {counted(listing.logs.size, 'assignment')} by ", name(scope[0])]
        agrees = arithmetic.agree(found, message)
        ending = f" gives the same numbers{scale}." if agrees else " differs from the message."
        verdict = markup.text(*listed, ending, then, tone="good" if agrees else "warning")
    sender = trace.model.nodes[run.graph.sender[edge]]
    also = f" and {markup.shortened(scope[0])}" if sender.kind == "factor" else ""
    return markup.aside(
        f"The shaded part{also}, as a model of its own", verdict, markup.tables(*shown)
    )


def _enumerated(trace: Trace, edge: int, depth: int) -> Enumeration | None:
    """The model made of the nodes fewer than `depth` edges behind `edge`, if it is small."""
    graph = trace.run.graph
    frontier, clusters = [edge], list[int]()
    for _ in range(depth):
        senders = [graph.sender[way] for way in frontier]
        clusters += senders
        if len(clusters) > limits.SUBTREE_NODES:
            return None
        ways = zip(senders, frontier, strict=True)
        frontier = [e for sender, way in ways for e in graph.incoming(sender) if e != reverse(way)]
    variables = trace.model.variables
    sizes = {v: len(variables[v]) for cluster in clusters for v in graph.scopes[cluster]}
    if not is_listable(sizes, limits.SUBTREE_ASSIGNMENTS):
        return None
    return Enumeration(sizes, ((graph.scopes[c], graph.weights(c)) for c in clusters))
