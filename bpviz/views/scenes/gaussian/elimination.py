"""Variable elimination on the graph, beside Gaussian elimination on Λ."""

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import as_floats
from bpviz.errors import counted
from bpviz.inference import gaussian
from bpviz.inference.gaussian_result import ExactGaussianResult
from bpviz.model.gaussian import GaussianGraph, product
from bpviz.teaching import markup
from bpviz.teaching.gaussian import blocks
from bpviz.teaching.markup import Block, name, symbol
from bpviz.views.elimination_marks import elimination_marks
from bpviz.views.matrix_stage import heat_map, matrix_stage
from bpviz.views.scene import View
from bpviz.views.scenes.elimination import buckets_for
from bpviz.views.scenes.gaussian.base import GaussianScene


class EliminationScene(GaussianScene):
    """Two steps for each variable: multiply its factors, then integrate it out."""

    def __init__(self, model: GaussianGraph, view: View) -> None:
        self.model, self.buckets = (
            model,
            buckets_for(model, view.order, view.heuristic, limits.APP.table),
        )
        structure = gaussian.on_cliques(model, "elimination", self.buckets, limits.APP)
        self.exact = self.result = ExactGaussianResult(model, structure)
        self.run, self.up = self.exact.run, structure.forest.up
        self.order = [bucket.variable for bucket in self.buckets]
        self.turn = {variable: turn for turn, variable in enumerate(self.order)}
        self.with_matrix = len(self.order) <= limits.APP_MATRIX
        self.phases = (("eliminate", 2 * len(self.order)), ("", 1))

    def outline(self) -> Block:
        marginals = self.exact.marginals if self.exact else {}
        graph = self.graph({name: [(self.steps, density)] for name, density in marginals.items()})
        stages = [graph | {"marks": elimination_marks(self.model, self.buckets, 2), "roots": []}]
        if self.with_matrix:
            stages.append(matrix_stage("rows", self.order, [self._rows(0, None)]))
        return {"stages": stages, "stacked": True, "headline": self.headline(), "order": self.order}

    def step(self, taken: int) -> Block:
        if not taken:
            return self._start()
        if taken == self.steps:
            ending = ["Λ is now triangular, and the last row gives the last variable’s mean."]
            said = markup.text("Back-substitution, which is the outward pass, gives the rest.")
            maps = self._focus(len(self.order), None)
            return markup.panel(self.kicker(taken), ending, [said, self.marginals()], {}, maps)
        turn, second = divmod(taken - 1, 2)
        bucket, gathered = self.buckets[turn], self._gathered(turn)
        total = product(bucket.clique, ((scope, table) for _, scope, table in gathered))
        focus = {"group": self.places(bucket.clique)}
        sentence: markup.Rich
        if not second:
            sentence = ["Multiply the factors that mention ", name(bucket.variable), "."]
            shown = blocks.multiplying(gathered, bucket.clique, total)
            return markup.panel(self.kicker(taken), sentence, shown, focus, self._focus(turn, turn))
        left = self._message(self.up[turn]) if bucket.rest else total
        shown = blocks.marginalising(bucket.clique, total, bucket.variable, _made(turn), left)
        also = "The whole Λ holds the other factors too, so its entries change by the same amounts."
        shown += [markup.text(also, tone="quiet")] * bool(bucket.rest and self.with_matrix)
        pairs = [f"{markup.shortened(one)}–{markup.shortened(other)}" for one, other in bucket.fill]
        filled = ["Fill-in: ", *markup.prose(pairs), ". A zero of Λ is lost, and an edge appears."]
        shown += [markup.text(*filled, tone="warning")] * bool(pairs)
        sentence = [
            "Integrate out ",
            name(bucket.variable),
            ". On Λ, that clears the column below it.",
        ]
        sentence = sentence if bucket.rest else ["Integrate out ", name(bucket.variable), "."]
        return markup.panel(self.kicker(taken), sentence, shown, focus, self._focus(turn + 1, turn))

    def _start(self) -> Block:
        fill = sum(len(bucket.fill) for bucket in self.buckets)
        widest = max(len(bucket.clique) for bucket in self.buckets)
        work = sum(len(bucket.rest) * len(bucket.clique) for bucket in self.buckets)
        dense = sum(n * (n + 1) for n in range(len(self.buckets)))
        cost = (
            f"It has {counted(fill, 'fill-in edge')}, and no product is over more than "
            f"{counted(widest, 'variable')}. It updates {counted(work, 'entry', 'entries')}, where "
            f"a Λ with no zeros would need {dense:,}."
        )
        return self.opening(
            "Press Play. Eliminating a variable is a step of Gaussian elimination on Λ.",
            markup.text(f"This order: {markup.shortened(', '.join(self.order), 160)}."),
            markup.text(cost),
        )

    def _gathered(self, turn: int) -> list[blocks.Named]:
        own: list[blocks.Named] = [
            (symbol("ψ", factor.name), scope, table)
            for factor, (scope, table) in zip(self.model.factors, self.model.sliced, strict=True)
            if scope and min(map(self.turn.__getitem__, scope)) == turn
        ]
        graph = self.run.graph
        edges = [edge ^ 1 for edge in graph.outgoing(turn) if edge != self.up[turn]]
        return own + [
            (_made(int(graph.sender[e])), graph.separator(e), self._message(e)) for e in edges
        ]

    def _message(self, edge: int) -> Floats:
        return self.result.message(edge, int(self.run.newest(np.array([edge]), self.run.steps)[0]))

    def _focus(self, done: int, pivot: int | None) -> Block:
        return {"maps": [self._rows(done, pivot)]} if self.with_matrix else {}

    def _rows(self, done: int, pivot: int | None) -> Block:
        """Λ and η, in the order of elimination, after row operations have cleared some columns."""
        kind, size = self.result.number_type, len(self.order)
        with kind.arithmetic():
            exact = product(self.order, self.model.sliced_in(kind), kind)[:-1]
            for n in range(done):
                exact[n + 1 :] -= np.outer(exact[n + 1 :, n] / exact[n, n], exact[n])
                exact[n + 1 :, n] *= 0
        rows = as_floats(exact)
        looks = np.full(rows.shape, "", object)
        looks[: pivot or 0] = "bp-done"
        if pivot is not None:
            near = [self.turn[variable] for variable in self.buckets[pivot].rest]
            looks[np.ix_(near, [*near, size])] = "bp-kept"
            looks[pivot, near] = looks[near, pivot] = "bp-cross"
            looks[pivot, [pivot, size]] = "bp-pivot"
        for pair in (pair for bucket in self.buckets[:done] for pair in bucket.fill):
            first, second = sorted(map(self.turn.__getitem__, pair))
            looks[first, second] += " bp-filled"
            looks[second, first] += " bp-filled" * (first >= done)
        title = "Gaussian elimination on Λ"
        return heat_map(title, "Λη", rows[:, :-1], rows[:, -1], looks.ravel().tolist())


def _made(turn: int) -> markup.Rich:
    return symbol("τ", str(turn + 1))
