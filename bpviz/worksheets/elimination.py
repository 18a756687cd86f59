"""Variable elimination on paper: one table for each variable, and no second pass."""

from collections.abc import Iterator

from bpviz.explain.calculation import Operand
from bpviz.explain.markup import Rich, joined, mark
from bpviz.inference.result import Result
from bpviz.inference.trace import Choice
from bpviz.model.graph import Node
from bpviz.worksheets.document import Heading, Paragraph, Part
from bpviz.worksheets.sheet import GraphSheet
from bpviz.worksheets.solution import Solution, Sum, name, symbol

_FIXED = " Observed variables are held at their values; a table of only those multiplies the total."


class Eliminated(Solution):
    """A bucket's table is its message up the bucket tree, or at a root its total."""

    def __init__(self, result: Result) -> None:
        cliques = result.trace.structure.cliques
        self.buckets = cliques.buckets if cliques else []
        super().__init__(result)

    def tables(self) -> Iterator[Sum]:
        sent = {sender: number for number, sender, _ in self._sent}
        for cluster in self._clusters():
            if cluster in sent:
                yield self._sum(cluster, sent[cluster], self._message(sent[cluster]))
            else:
                made = table_of(self.trace.nodes[cluster])
                yield self._sum(cluster, None, Operand(made, (), self.trace.run.total(cluster), ""))

    def _clusters(self) -> range:
        return range(len(self.model.nodes), len(self.trace.nodes))

    def _routes(self) -> list[tuple[int, int, int]]:
        return [route for route in super()._routes() if self.trace.forest.up[route[1]] == route[2]]

    def _find_believers(self) -> Iterator[tuple[int, int]]:
        """Only the last variable to go has heard from all the rest."""
        if self.buckets and not self.arithmetic.selects:
            yield list(self.model.variables).index(self.buckets[-1].variable), self._clusters()[-1]

    def _label(self, sender: Node, recipient: Node) -> Rich:
        return table_of(sender) if sender.kind == "clique" else super()._label(sender, recipient)


def table_of(bucket: Node) -> Rich:
    return symbol("τ", bucket.name.removeprefix("C"))


class EliminationSheet(GraphSheet):
    solution: Eliminated
    solving = Eliminated
    methods = ("Variable elimination", "Max-product elimination")
    backtrack = "Go back through the tables to a best assignment."

    def task(self) -> Iterator[Part]:
        order = joined((name(bucket.variable) for bucket in self.solution.buckets), ", ")
        verb = "maximise" if self.maximises else "sum"
        fixed = _FIXED * self.any_observed
        how = f". For each, multiply the tables that have it, and {verb} it out to make a table "
        if order:
            made = mark("math", "τ")
            yield Paragraph(["Eliminate in the order ", *order, how, made, f".{fixed}{self.asks}"])

    def working(self) -> Iterator[Part]:
        for bucket, work in zip(self.solution.buckets, self.solution.tables(), strict=True):
            yield from [Heading("Eliminations")] if bucket is self.solution.buckets[0] else ()
            yield self.item(work, ["Eliminate ", name(bucket.variable), ": "])
        if self.solution.beliefs:
            yield Heading("The last variable’s belief")
            yield from map(self.item, self.solution.beliefs.values())

    def won_at(self, choice: Choice) -> Rich:
        if choice.node.kind != "clique":
            return super().won_at(choice)
        return ["term that won in ", mark("math", *table_of(choice.node))]
