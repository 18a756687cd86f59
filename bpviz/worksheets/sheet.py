"""An exercise on a model, and its key: the same numbered items, blank or worked out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, product

import numpy as np

from bpviz.algebra.logs import Floats, log_total
from bpviz.explain import markup
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Rich, joined, mark
from bpviz.explain.overview import title_of
from bpviz.formats.typed.weights import write_weight
from bpviz.inference.result import Result
from bpviz.inference.trace import Choice
from bpviz.worksheets.document import Document, Grid, Grids, Heading, Item, Paragraph, Part, Picture
from bpviz.worksheets.solution import Solution, Sum, applied, equation, name, number, symbol

MOST_COLUMNS = 8
MOST_ROWS = 32
_MOST_FACTORS_WRITTEN = 16
BLANK = [" = ", mark("blank")]


class Sheet(ABC):
    """The result's model must be laid out."""

    methods: tuple[str, str]
    """Its name when it sums, and when it maximises."""
    terms: int

    def __init__(self, result: Result, answered: bool) -> None:
        self.result, self.answered, self._numbers = result, answered, count(1)
        self.model, self.trace = result.model, result.trace
        self.arithmetic = Arithmetic(float(result.mode == "sum"))
        self.maximises = self.arithmetic.selects
        self.asks = "" if answered else " Give each formula, and then its value at each state."

    @abstractmethod
    def parts(self) -> Iterator[Part]: ...

    def document(self, student: str = "", seed: str = "") -> Document:
        kind = f"{self.methods[self.maximises]} {'answer key' if self.answered else 'worksheet'}"
        subtitle: Rich = [kind]
        if student:
            subtitle += [" · ", markup.name(student)]
        elif not self.answered:
            subtitle += [" · Name: ", mark("blank")]
        if seed:
            subtitle += [" · seed ", markup.name(seed)]
        return Document(title_of(self.model), subtitle, list(self.parts()))

    def numbered(self, head: Rich, lines: list[Rich]) -> Item:
        return Item(next(self._numbers), head, lines)

    def item(self, work: Sum, lead: Sequence[object] = ()) -> Item:
        lines = work.lines() if self.answered else ([*entry, *BLANK] for entry in work.entries)
        head = work.formula if self.answered else [*work.left_side, *BLANK]
        return self.numbered([*lead, mark("math", *head)], [[mark("math", *n)] for n in lines])

    def total(self, worked: Rich) -> Item:
        return self.numbered(
            [mark("math", *(worked if self.answered else [worked[0], *BLANK]))], []
        )

    def marginals(self, beliefs: dict[str, Sum]) -> Iterator[Item]:
        write = self.arithmetic.write
        for variable, belief in beliefs.items():
            logs, lines = belief.calculation.result.values, []
            total = write(np.array(log_total(logs)))[0]
            entries = write(logs), write(logs - log_total(logs))
            for state, weight, share in zip(self.model.variables[variable], *entries, strict=True):
                relation = " = " if weight.exact and total.exact else " ≈ "
                ratio = [relation, number(weight), "/", number(total)]
                answer = equation(ratio, [], share, share.exact) if self.answered else BLANK
                lines.append([mark("math", "p(", name(variable), " = ", name(state), ")", *answer)])
            yield self.numbered(["The marginal of ", name(variable)], lines)


class GraphSheet(Sheet):
    """Two passes, on the graph or on its junction tree."""

    solving = Solution
    methods = ("Sum-product", "Max-product")
    backtrack = "Backtrack from the root to a best assignment."

    def __init__(self, result: Result, answered: bool) -> None:
        super().__init__(result, answered)
        self.solution = self.solving(result)
        self.terms = self.solution.terms
        self.roots = [self.trace.nodes[root] for root in self.trace.forest.roots]
        self.any_observed = any(map(self.model.is_observed, self.model.evidence))

    def parts(self) -> Iterator[Part]:
        return chain(self._statement(), self.task(), self.working(), self._conclusion())

    def _statement(self) -> Iterator[Part]:
        model, on_cliques = self.model, self.solution.on_cliques
        factors = [(symbol("ψ", f.name), f.scope, f.table) for f in model.factors]
        seen = [(symbol("e", v), (v,), model.likelihood(v)) for v in model.evidence]
        terms = [applied(label, scope) for label, scope, _ in factors + seen]
        terms[_MOST_FACTORS_WRITTEN:] = [["⋯"]] * (len(terms) > _MOST_FACTORS_WRITTEN)
        written = [part for term in terms for part in ("·", *term)][1:] or ["1"]
        yield Paragraph([mark("math", "p(x) ∝ ", *written)])
        yield Picture(model, [] if on_cliques else self.roots)
        yield Grids([grid for table in factors + seen for grid in self._grids(*table)])
        if observed := {v: s for v, s in model.evidence.items() if isinstance(s, str)}:
            yield Paragraph(["Observed, and shaded above: ", *_assignment(observed.items()), "."])
        if model.evidence:
            yield Paragraph(["Each table ", mark("math", "e"), " is the evidence on a variable."])

    def task(self) -> Iterator[Part]:
        on_cliques = self.solution.on_cliques
        yield from self._cliques() if on_cliques else ()
        named = _listed(name(r.name) for r in self.roots if r.kind == "clique" or not on_cliques)
        sums = " Take the maximum in place of each sum." if self.maximises else ""
        rule = f"{self.asks} Messages are not normalised.{sums}"
        rooted = [f"The {'roots are' if len(named) > 1 else 'root is'} ", *named, "."]
        yield Paragraph([*rooted, rule] if named else [rule.strip()])

    def working(self) -> Iterator[Part]:
        for title, inward in (("leaves to root", True), ("root to leaves", False)):
            if sums := self.solution.messages(inward):
                yield Heading(f"Messages, {title}")
                yield from map(self.item, sums)
        if self.solution.beliefs:
            yield Heading("Beliefs")
        if len(self.trace.totals) > 1 and not self.solution.on_cliques:
            yield Paragraph(["The graph is in pieces, and a belief speaks only of its own piece."])
        yield from map(self.item, self.solution.beliefs.values())

    def won_at(self, choice: Choice) -> Rich:
        where = "term that won at " if choice.given else "best entry of the belief at "
        return [where, name(choice.node.name)]

    def _conclusion(self) -> Iterator[Part]:
        beliefs = self.solution.beliefs
        marginals = "Z and the marginal" + "s" * (len(beliefs) != 1)
        yield Heading("The best assignment" if self.maximises else marginals)
        left = [mark("name", "best weight")] if self.maximises else ["Z"]
        yield self.total(equation(left, *self.solution.total()))
        yield from self._backtracking() if self.maximises else self.marginals(beliefs)

    def _backtracking(self) -> Iterator[Item]:
        best, lines = self.solution.result.map or {}, []
        for choice in self.trace.choices if self.answered else ():
            if choice.chosen and not all(map(self.model.is_observed, choice.chosen)):
                given = _assignment(choice.given.items())
                the = ["Given ", *given, ", the "] if given else ["The "]
                tie = f" ({choice.ties} choices tie; any will do.)" if choice.ties > 1 else ""
                how = [*the, *self.won_at(choice), " has "]
                lines.append([*how, *_assignment(choice.chosen.items()), f".{tie}"])
        if self.answered:
            lines.append(
                [mark("strong", "A best assignment:"), " ", *_assignment(best.items()), "."]
            )
        else:
            free = (variable for variable in best if not self.model.is_observed(variable))
            lines = [[mark("math", name(variable), *BLANK)] for variable in free]
        yield self.numbered([self.backtrack], lines)

    def _cliques(self) -> Iterator[Part]:
        graph, nodes = self.trace.run.graph, self.trace.nodes
        fixed = " Observed variables are held at their values, and left out of the cliques."
        yield Paragraph([f"Send messages on this junction tree.{fixed * self.any_observed}"])
        rows = []
        for clique in range(len(self.model.nodes), len(nodes)):
            near = [nodes[graph.recipient[edge]] for edge in graph.outgoing[clique]]
            tables = [symbol("ψ", node.name) for node in near if node.kind == "factor"]
            soft = (n.name for n in near if n.kind == "variable" and n.name in self.model.evidence)
            tables += [symbol("e", variable) for variable in soft]
            cells = (
                [name(nodes[clique].name)],
                map(name, graph.scopes[clique]),
                (mark("math", *table) for table in tables),
                (name(node.name) for node in near if node.kind == "clique"),
            )
            rows.append([joined(cell, ", ") for cell in cells])
        header: list[Rich] = [["clique"], ["variables"], ["tables"], ["neighbours"]]
        yield Grids([Grid([], header, rows[part], 1) for part in parts_of(len(rows), MOST_ROWS)])

    def _grids(self, label: Rich, scope: Sequence[str], table: Floats) -> Iterator[Grid]:
        """The last variable runs across. A table too large for the page comes in parts."""
        states, down = self.model.variables, scope[:-1]
        columns: list[Rich] = [
            [mark("math", name(v), " = ", name(s))] for v in scope[-1:] for s in states[v]
        ] or [["weight"]]
        stubs = [[[name(state)] for state in at] for at in product(*(states[v] for v in down))]
        cells = [
            [[mark("math", mark("number", write_weight(weight)))] for weight in row]
            for row in table.reshape(len(stubs), -1).tolist()
        ]
        title = [mark("math", *applied(label, scope))]
        parts = parts_of(len(stubs), MOST_ROWS), parts_of(len(columns), MOST_COLUMNS)
        for rows, across in product(*parts):
            body = [
                [*stub, *row[across]] for stub, row in zip(stubs[rows], cells[rows], strict=True)
            ]
            yield Grid(title, [*([name(v)] for v in down), *columns[across]], body, len(down))


def parts_of(length: int, most: int) -> list[slice]:
    return [slice(start, start + most) for start in range(0, length, most)]


def _assignment(states: Iterable[tuple[str, str]]) -> Rich:
    return _listed(mark("math", name(variable), " = ", name(state)) for variable, state in states)


def _listed(items: Iterable[Rich]) -> Rich:
    return joined(items, ", ")
