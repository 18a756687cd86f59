"""What to say about variable elimination. A bucket's result is its message up the bucket tree."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bpviz.errors import counted
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.cluster_sums import elimination_sum, message_symbol
from bpviz.explain.markup import Block, Focus, Panel, Rich, mark, name, names
from bpviz.explain.worked_sum import Operand
from bpviz.inference.cliques.orderings import Bucket, eliminate
from bpviz.inference.trace import Trace


class Cost(NamedTuple):
    """An order's largest table, its entries in all, and its fill-in edges."""

    largest: int
    total: int
    fill: int

    @staticmethod
    def of(buckets: Sequence[Bucket]) -> "Cost":
        """The cost of these eliminations."""
        sizes = [bucket.entries for bucket in buckets]
        return Cost(max(sizes, default=0), sum(sizes), sum(len(bucket.fill) for bucket in buckets))


class Eliminations:
    """`on_tree` is the same model's run of BP, if it is a forest."""

    def __init__(self, trace: Trace, arithmetic: Arithmetic, on_tree: Trace | None) -> None:
        self.trace, self.arithmetic, self.on_tree = trace, arithmetic, on_tree
        self.buckets = trace.structure.cliques.buckets if trace.structure.cliques else []
        self.first = len(trace.model.nodes)
        sizes = [bucket.entries for bucket in self.buckets]
        self._spent, self._largest = list(accumulate(sizes)), list(accumulate(sizes, max))

    def gathered(self, turn: int) -> list[int]:
        """The clusters that a bucket multiplies: the model's nodes, and earlier buckets."""
        graph, cluster = self.trace.run.graph, self.first + turn
        edges = (edge for edge in graph.outgoing[cluster] if edge != self.trace.forest.up[cluster])
        return [graph.recipient[edge] for edge in edges]

    def sent(self, turn: int) -> int | None:
        """The number of a bucket's result as a message, or None if no later bucket uses it."""
        run, up = self.trace.run, self.trace.forest.up[self.first + turn]
        return None if up is None else run.schedule.last_on(up)

    def explain(self, turn: int, kicker: str) -> Panel:
        trace, bucket = self.trace, self.buckets[turn]
        work = elimination_sum(trace, self.arithmetic, turn)
        lost = "Earlier tables were rescaled, so this number is not the true total; Raw keeps it."
        rescaled = self.arithmetic.notation == "normalised" and not bucket.rest
        rescaled &= any(cluster >= self.first for cluster in self.gathered(turn))
        sentence = ["Eliminate ", name(bucket.variable), self._how(len(work.inputs))]
        blocks = [
            work.formula(),
            work.tables(with_product=True),
            *[markup.text(lost, tone="quiet")] * rescaled,
            *self._as_message(turn, work.result),
            self._cost(turn),
        ]
        place = {variable: n for n, variable in enumerate(trace.model.variables)}
        factors = [n for n in self.gathered(turn) if len(place) <= n < self.first]
        focus: Focus = {
            "node": place[bucket.variable],
            "group": [*(place[v] for v in bucket.clique), *factors],
        }
        return markup.panel(kicker, sentence, blocks, focus)

    def _how(self, tables: int) -> str:
        arithmetic = self.arithmetic
        out = "maximise over it" if arithmetic.selects else "sum it out"
        out = "take a soft maximum over it" if arithmetic.annealed else out
        if not tables:
            return f": no table has it, so start from all {arithmetic.words.units}, and {out}."
        if tables == 1:
            return f": take the one table that has it, and {out}."
        combine = "add" if arithmetic.prefix else "multiply"
        return f": {combine} the {tables:,} tables that have it, and {out}."

    def _cost(self, turn: int) -> Block:
        bucket = self.buckets[turn]
        fill = [f"{one} – {other}" for one, other in bucket.fill]
        joins: Rich = (
            [f"Fill-in edge{'s' * (len(fill) > 1)}: ", *names(fill), ". "]
            if fill
            else ["No fill-in. "]
        )
        said = (
            f"The product has {counted(bucket.entries, 'entry', 'entries')}. So far: "
            f"{self._spent[turn]:,} in all, and {self._largest[turn]:,} in the largest table."
        )
        return markup.aside("The cost", markup.text(*joins, said))

    def _as_message(self, turn: int, result: Operand) -> list[Block]:
        """On a tree, the message of BP's that this result is, if it is one."""
        tree, model, bucket = self.on_tree, self.trace.model, self.buckets[turn]
        if tree is None or len(bucket.rest) != 1:
            return []
        graph = tree.run.graph
        for edge in graph.incoming(list(model.variables).index(bucket.rest[0])):
            has_it = bucket.variable in graph.scopes[graph.sender[edge]]
            if has_it and self.arithmetic.agree(tree.run.message(edge), result.values):
                same = mark("out", *message_symbol(tree, edge))
                return [
                    markup.text(
                        *result.symbol,
                        " is ",
                        same,
                        ", a message of BP’s inward pass towards ",
                        name(bucket.rest[0]),
                        ".",
                        tone="good",
                    )
                ]
        return []

    def against_bp(self) -> list[Block]:
        """On a tree, the work for all the marginals: by elimination, and by two passes."""
        if self.on_tree is None or not self.buckets:
            return []
        # BP's inward pass is the order that goes from the leaves in, whatever order is on show.
        once = Cost.of(eliminate(self.trace.model, [], "min-fill", np.inf)).total
        runs = len(self.buckets)
        total, belief = self.arithmetic.words.total, "max-" * self.arithmetic.selects + "marginal"
        rows = [
            [
                "Eliminating leaves first (BP’s inward pass)",
                f"{total} and one {belief}",
                f"{once:,}",
            ],
            [
                f"One like it for each of {counted(runs, 'variable')}",
                f"every {belief}",
                f"{once * runs:,}",
            ],
            ["BP: in, and back out", f"every {belief}", f"{2 * once:,}"],
        ]
        return [markup.heading("On a tree"), markup.sheet(["", "gives", "entries"], rows)]
