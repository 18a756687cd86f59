"""The first and last panels of a run, and the panel that stands in when there can be no run."""

from functools import reduce
from itertools import islice

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.algebra.semirings import Table
from bpviz.errors import InputError, counted
from bpviz.inference.conflicts import ImpossibleError
from bpviz.inference.enumeration import Enumeration, enumerate_model
from bpviz.inference.forest import CycleError
from bpviz.inference.result import Result
from bpviz.inference.trace import Trace
from bpviz.model.graph import FactorGraph
from bpviz.teaching import markup
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.beliefs import total_of
from bpviz.teaching.markup import Block, Rich, joined, mark, names
from bpviz.teaching.numbers import probability_texts, write_weight
from bpviz.teaching.subtree import agree

_MOST_ASSIGNMENTS = 2**16
_MOST_FACTORS_WRITTEN = 8
_MOST_ROWS = 3_000


def grand_total(trace: Trace) -> Table:
    """The product over the pieces of the forest of what their beliefs add up to."""
    run = trace.run
    totals = (run.total(root)[None] for root in trace.forest.roots)
    return reduce(run.semiring.combine, totals, run.semiring.ones((1,)))


def headline(result: Result, arithmetic: Arithmetic) -> Rich:
    if not arithmetic.annealed:
        return total_of(arithmetic, grand_total(result.trace))
    number = arithmetic.write(np.array(result.log_z))[0]
    return [arithmetic.prefix, "Z", mark("sub", "T"), " = " if number.exact else " ≈ ", number.text]


def explain_start(trace: Trace, arithmetic: Arithmetic) -> Block:
    model = trace.model
    roots = names([model.nodes[root].name for root in trace.forest.roots])
    if trace.run.schedule.name == "parallel":
        plan = ["Press Play. In each round, every node sends to all its neighbours at once."]
    else:
        plural = "s" * (len(trace.forest.roots) > 1)
        plan = [
            f"Press Play. Messages go from the leaves in to the root{plural}, ",
            *roots,
            ", and back.",
        ]
    blocks = [_model_formula(model, arithmetic), {"type": "legend"}]
    if note := model.about.get("note"):
        source = (
            [markup.text(str(model.about["source"]), tone="quiet")]
            if "source" in model.about
            else []
        )
        blocks.append(markup.aside("What to notice", markup.text(str(note)), *source))
    return markup.panel(str(model.about.get("title") or "Untitled"), plan, blocks)


def explain_results(result: Result, arithmetic: Arithmetic, kicker: str) -> Block:
    model, total = result.model, mark("strong", *headline(result, arithmetic))
    if result.map is None:
        kind = "annealed marginals" if arithmetic.annealed else "marginals"
        sentence = [f"These are the exact {kind}, and ", total, "."]
    else:
        sentence = ["The starred states are a best assignment, with ", total, "."]
    listed = list(islice(model.variables, _MOST_ROWS))
    blocks = [
        _check(result, arithmetic),
        *_about_the_map(result),
        {"type": "distributions", "rows": [_row(result, arithmetic, name) for name in listed]},
    ]
    return markup.panel(kicker, sentence, blocks)


def explain_obstacle(error: InputError) -> Block:
    """Why there are no messages to show. The model itself stays as it was drawn."""
    if isinstance(error, CycleError):
        blocks = [
            markup.formula(mark("out", error.path)),
            markup.text(
                "A node sends along an edge only once it has heard along all its others. Around a "
                "cycle every node waits for the one before it, so none can go first."
            ),
            markup.text(
                "Nor does cutting one of these edges split the graph in two, so a message can no "
                "longer sum up a side of its own."
            ),
            markup.text("Delete one of the marked edges, or undo.", tone="quiet"),
        ]
        sentence = ["This graph has a cycle, so two passes no longer do."]
        return markup.panel("Not a tree", sentence, blocks, {"alarm": error.cycle, "ring": True})
    if isinstance(error, ImpossibleError):
        advice = markup.text(
            "Every assignment has weight 0, so there is nothing to normalise. Change one of the "
            "marked nodes, or undo."
        )
        return markup.panel("Impossible", [str(error)], [advice], {"alarm": error.culprits})
    return markup.panel("Too large", [str(error)], [])


def explain_blank() -> Block:
    hints = [
        ("Double-click", " the canvas to add a variable."),
        ("Drag", " one variable onto another to put a factor between them."),
        ("Click", " a factor to edit its table, or a variable to set its states and evidence."),
        ("Right-click", " anything for more."),
    ]
    blocks = [markup.text(mark("strong", verb), rest) for verb, rest in hints]
    return markup.panel("Blank canvas", ["Draw a factor tree."], [*blocks, {"type": "legend"}])


def _model_formula(model: FactorGraph, arithmetic: Arithmetic) -> Block:
    terms = [
        mark("own", "ψ", mark("sub", f.name), mark("arguments", f"({', '.join(f.scope)})"))
        for f in model.factors[:_MOST_FACTORS_WRITTEN]
    ]
    rest = [" ⋯"] if len(model.factors) > _MOST_FACTORS_WRITTEN else []
    product = [*joined(terms, " · "), *rest] or ["1"]
    if arithmetic.annealed:
        return markup.formula("p", mark("sub", "T"), "(x) ∝ (", *product, ")", mark("sup", "1/T"))
    return markup.formula("p(x) ∝ ", *product)


def _row(result: Result, arithmetic: Arithmetic, variable: str) -> Block:
    states = result.model.variables[variable]
    if result.map is None or result.log_max_marginals is None:
        shares = result.marginals[variable]
        return {
            "name": variable,
            "states": states,
            "cells": probability_texts(shares),
            "bars": shares.tolist(),
        }
    logs = result.log_max_marginals[variable]
    return {
        "name": variable,
        "states": states,
        "cells": arithmetic.texts(logs),
        "bars": arithmetic.shares(logs),
        "starred": states.index(result.map[variable]),
    }


def _about_the_map(result: Result) -> list[Block]:
    if result.map_log_score is None:
        return []
    chance = write_weight(result.map_log_score - result.log_z)
    about = "" if chance.exact else "about "
    tied = any(pick.ties > 1 for pick in result.trace.picks)
    return [
        markup.text(
            f"Its probability is {about}{chance.text}{', and others tie with it' if tied else ''}. "
            "The numbers below are the max-marginals."
        )
    ]


def _check(result: Result, arithmetic: Arithmetic) -> Block:
    listing = enumerate_model(result.model, _MOST_ASSIGNMENTS)
    if listing is None:
        return markup.text(
            f"Too large to check by listing: there are over {_MOST_ASSIGNMENTS:,} assignments.",
            tone="quiet",
        )
    listed = counted(listing.logs.size, "assignment")
    if all(agree(*pair) for pair in _compared(result, listing, arithmetic.temperature)):
        return markup.text(f"Listing all {listed} gives the same answers.", tone="good")
    return markup.text(f"Listing all {listed} disagrees. Please report this.", tone="warning")


def _compared(
    result: Result, listing: Enumeration, temperature: float
) -> list[tuple[Floats, Floats]]:
    trace, model = result.trace, result.model
    total = grand_total(trace)
    pairs = [(listing.marginal((), temperature), total)]
    for cluster, variable in enumerate(model.variables):
        elsewhere = total - result.log_totals[trace.forest.piece[cluster]]
        pairs.append(
            (listing.marginal((variable,), temperature), trace.run.belief(cluster) + elsewhere)
        )
    if result.map is not None:
        best = tuple(model.state_number(*choice) for choice in result.map.items())
        pairs.append((listing.logs[best], total))
    return pairs
