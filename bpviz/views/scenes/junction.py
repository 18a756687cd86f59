"""A junction tree being built, and then its messages, beside the original graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bpviz.errors import listing
from bpviz.inference.junction import junction_tree
from bpviz.model.graph import FactorGraph
from bpviz.teaching import beliefs, cliques, markup, overview, results
from bpviz.teaching.markup import Block, names
from bpviz.teaching.messages import working_of
from bpviz.views.clique_stage import clique_stage
from bpviz.views.geometry import fits_better_stacked
from bpviz.views.graph_stage import carried, final_bars, graph_stage
from bpviz.views.scene import View
from bpviz.views.scenes.elimination import run_on_cliques
from bpviz.views.scenes.studio import DrawnScene

Teller = Callable[[str], Block]
"""Makes a step's panel, given its kicker."""


class JunctionScene(DrawnScene):
    def __init__(self, model: FactorGraph, view: View) -> None:
        self.model, self.arithmetic, self.result = (
            model,
            view.arithmetic,
            run_on_cliques(model, view),
        )
        self.trace, self.first = self.result.trace, len(model.nodes)
        self.tree = tree = self.trace.structure.cliques or junction_tree([])
        self.place = {variable: n for n, variable in enumerate(model.variables)}
        self.filling = [bucket for bucket in tree.buckets if bucket.fill]
        self.links = sorted(range(len(tree.links)), key=lambda link: -len(tree.separator(link)))
        edges = self.trace.run.schedule.edge.tolist()
        # The links between cliques come first; the rest only carry the model's tables in and out.
        self.sent = [(n, edge) for n, edge in enumerate(edges) if edge < 2 * len(tree.links)]
        shared = Counter(variable for bucket in tree.cliques for variable in bucket.clique)
        stages: dict[str, list[Teller]] = {
            "triangulate": [partial(self._triangulate, n) for n in range(len(self.filling) or 1)],
            "cliques": [partial(self._clique, n) for n in range(len(tree.cliques))],
            "join": [partial(self._join, link) for link in self.links],
            "check": [partial(self._check, v) for v, count in shared.items() if count > 1],
            "messages": [partial(self._message, place) for place in range(len(self.sent))],
            "beliefs": [partial(self._belief, n) for n in range(len(tree.cliques))],
            "": [partial(results.explain_results, self.result, self.arithmetic)],
        }
        self.phases = [(label, len(tellers)) for label, tellers in stages.items() if tellers]
        self._tellers = [teller for tellers in stages.values() for teller in tellers]
        self._opens: dict[str, int] = {}
        for label in stages:
            self._opens[label] = 1 + sum(len(stages[earlier]) for earlier in self._opens)

    def outline(self) -> Block:
        opens, end, run = self._opens, self.steps + 1, self.trace.run
        chords = [
            [self.place[one], self.place[other], step, end]
            for step, bucket in enumerate(self.filling, start=1)
            for one, other in bucket.fill
        ]
        graph = graph_stage(self.model, "studio") | final_bars(
            self.result, self.arithmetic, self.steps
        )
        tree: Block = clique_stage(self.tree) | {
            "hiddenDuring": [0, opens["cliques"] - 1],
            "roots": [root - self.first for root in self.trace.forest.roots if root >= self.first],
            "messages": [
                [edge, step, carried(self.arithmetic, run.message(edge, number))]
                for step, (number, edge) in enumerate(self.sent, start=opens["messages"])
            ],
            "marks": {
                "veils": [[n, 0, opens["cliques"] + n] for n in range(len(self.tree.cliques))],
                "cuts": [[link, 0, opens["join"] + n] for n, link in enumerate(self.links)],
            },
        }
        return {
            "stages": [graph | {"marks": {"chords": chords}, "roots": []}, tree],
            "stacked": fits_better_stacked(graph["box"], tree["box"]),
            "headline": results.headline(self.result, self.arithmetic),
            "order": [bucket.variable for bucket in self.tree.buckets],
        }

    def step(self, taken: int) -> Block:
        if taken:
            return self._tellers[taken - 1](self.kicker(taken))
        sentence = [
            "Press Play. Group the variables into cliques that form a tree, and run BP on that."
        ]
        sliced = " Observed variables only slice tables, so they are in no clique." * any(
            isinstance(seen, str) for seen in self.model.evidence.values()
        )
        said = "It is exact on any graph. The Merge tool does the same by hand." + sliced
        scopes = self.trace.run.graph.scopes[len(self.place) : self.first]
        constants = [
            f.name for f, scope in zip(self.model.factors, scopes, strict=True) if not scope
        ]
        said += (
            f" That leaves just a number of {listing(constants)}, by which Z is multiplied."
            * bool(constants)
        )
        blocks = [markup.text(said), *overview.note_of(self.model)]
        return markup.panel(overview.title_of(self.model), sentence, blocks)

    def _group(self, variables: Iterable[str], ringed: Sequence[str] = ()) -> Block:
        return {
            "group": [self.place[v] for v in variables],
            "ringed": [self.place[v] for v in ringed],
        }

    def _triangulate(self, place: int, kicker: str) -> Block:
        if not self.filling:
            return markup.panel(kicker, *cliques.already_triangulated())
        bucket = self.filling[place]
        return markup.panel(
            kicker, *cliques.triangulate(bucket), self._group(bucket.clique, [bucket.variable])
        )

    def _clique(self, place: int, kicker: str) -> Block:
        graph, bucket = self.trace.run.graph, self.tree.cliques[place]
        leaves = (self.trace.nodes[n] for n in graph.recipient[graph.outgoing(self.first + place)])
        told = cliques.find_clique(
            place, bucket, [node.name for node in leaves if node.kind == "factor"]
        )
        return markup.panel(
            kicker, *told, self._group(bucket.clique, bucket.clique), {"node": place}
        )

    def _join(self, link: int, kicker: str) -> Block:
        ends, shared = self.tree.links[link], self.tree.separator(link)
        return markup.panel(
            kicker,
            *cliques.join(self.tree, link),
            self._group((), shared),
            {"group": ends, "node": ends[0]},
        )

    def _check(self, variable: str, kicker: str) -> Block:
        told, holding = cliques.running_intersection(self.tree, variable)
        return markup.panel(
            kicker, *told, self._group((), [variable]), {"ringed": holding, "node": holding[0]}
        )

    def _message(self, place: int, kicker: str) -> Block:
        number, edge = self.sent[place]
        working, graph = working_of(self.trace, self.arithmetic, number), self.trace.run.graph
        calculation, recipient = working.calculation, int(graph.recipient[edge])
        sentence = [
            cliques.called(working.cluster - self.first),
            f" {self.arithmetic.words.eliminates} ",
            *names(calculation.summed),
            ", and tells ",
            cliques.called(recipient - self.first),
            " about ",
            *names(calculation.result.scope),
            ".",
        ]
        depth = {"message": place, "shade": len(self.tree.cliques)}
        here = self._group(calculation.scope, calculation.result.scope)
        return markup.panel(
            kicker, sentence, working.blocks(), here, self._on_tree(working.focus()) | depth
        )

    def _belief(self, place: int, kicker: str) -> Block:
        panel = beliefs.explain_belief(self.trace, self.arithmetic, self.first + place, kicker)
        clique = self.tree.cliques[place].clique
        sentence = [
            cliques.called(place),
            " has heard from every side. Its belief covers all its variables.",
        ]
        return panel | {
            "sentence": sentence,
            "focus": [self._group(clique, clique), self._on_tree(panel["focus"][0])],
        }

    def _on_tree(self, focus: Block) -> Block:
        """A cluster's focus, for the stage that has only the cliques."""
        inputs = [(edge, role) for edge, role in focus["inputs"] if edge < 2 * len(self.tree.links)]
        return focus | {"node": focus["node"] - self.first, "inputs": inputs}
