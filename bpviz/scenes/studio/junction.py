"""A junction tree being built, and then its messages, beside the original graph."""

from collections.abc import Iterable, Sequence
from functools import partial

from bpviz.explain import beliefs, markup, overview, results
from bpviz.explain.cluster_sums import message_sum
from bpviz.explain.markup import Focus, Panel, names
from bpviz.explain.timeline import NO_FILL_IN, Kind, cliques_of, phases, timeline
from bpviz.model.graph import FactorGraph, Node
from bpviz.scenes.exports import Worksheet
from bpviz.scenes.pages import STUDIO
from bpviz.scenes.scene import Outline
from bpviz.scenes.studio import cliques
from bpviz.scenes.studio.elimination import CliqueScene, CliqueSettings
from bpviz.stages.cliques import clique_stage
from bpviz.stages.graph import carried, final_bars, graph_stage
from bpviz.stages.placement import fits_better_stacked
from bpviz.worksheets.graph import GraphSheet


@STUDIO.scene("junction", "Junction tree", "Exact on any graph", CliqueSettings)
class JunctionScene(CliqueScene):
    """Triangulate, find the cliques, join them in a tree, and pass messages on that."""

    algorithms = ("junction",)

    def __init__(self, model: FactorGraph, settings: CliqueSettings) -> None:
        self.model, self.arithmetic = model, settings.arithmetic
        self.result = self.run(model, settings)
        self.trace, self.first = self.result.trace, len(model.nodes)
        self.tree, self.timeline = cliques_of(self.trace), timeline(self.trace)
        self.place = {variable: n for n, variable in enumerate(model.variables)}
        self.phases = phases(self.timeline)
        self._sent = {number: place for place, (_, number) in enumerate(self._steps_of("message"))}

    @classmethod
    def worksheet(cls, model: FactorGraph, settings: CliqueSettings) -> Worksheet:
        titles = "Sum-product on the junction tree", "Max-product on the junction tree"
        solve = partial(cls.run, settings=settings)
        return Worksheet(titles, GraphSheet, settings.arithmetic, solve)

    def _steps_of(self, kind: Kind) -> list[tuple[int, int]]:
        """The number and the subject of each step of one kind."""
        return [(n, step.subject) for n, step in enumerate(self.timeline) if step.kind == kind]

    def outline(self) -> Outline:
        triangulating = self._steps_of("triangulate")
        chords = [
            (self.place[one], self.place[other], step, self.steps + 1)
            for step, turn in triangulating
            if turn != NO_FILL_IN
            for one, other in self.tree.buckets[turn].fill
        ]
        run = self.trace.run
        sent = [(int(run.schedule.edge[n]), step, n) for step, n in self._steps_of("message")]
        graph = graph_stage(self.model, "studio")
        graph = {**graph, **final_bars(self.result, self.arithmetic, self.steps)}
        tree = clique_stage(self.tree) | {
            "hiddenDuring": (0, len(triangulating)),
            "roots": [root - self.first for root in self.trace.forest.roots if root >= self.first],
            "messages": [
                (edge, step, carried(self.arithmetic, run.sent(number)))
                for edge, step, number in sent
            ],
            "marks": {
                "veils": [(place, 0, step) for step, place in self._steps_of("clique")],
                "cuts": [(link, 0, step) for step, link in self._steps_of("join")],
            },
        }
        return {
            "stages": [graph | {"marks": {"chords": chords}, "roots": []}, tree],
            "stacked": fits_better_stacked(graph["box"], tree["box"]),
            "headline": results.headline(self.result, self.arithmetic),
            "order": [bucket.variable for bucket in self.tree.buckets],
        }

    def step(self, taken: int) -> Panel:
        kind, subject, _ = self.timeline[taken]
        if kind == "start":
            return self._start()
        if kind == "results":
            return results.explain_results(self.result, self.arithmetic, self.kicker(taken))
        explain = {
            "triangulate": self._triangulate,
            "clique": self._clique,
            "join": self._join,
            "check": self._check,
            "message": self._message,
            "belief": self._belief,
        }
        return explain[kind](subject, self.kicker(taken))

    def _start(self) -> Panel:
        sentence = [
            markup.PRESS_PLAY,
            "Group the variables into cliques that form a tree, and run BP on that.",
        ]
        blocks = [
            markup.text("It is exact on any graph. The Merge tool does the same by hand."),
            *cliques.about_fixed_variables(self.model, self.arithmetic),
            *overview.note_of(self.model),
        ]
        return markup.panel(overview.title_of(self.model), sentence, blocks)

    def _group(self, variables: Iterable[str], ringed: Sequence[str] = ()) -> Focus:
        return {
            "group": [self.place[v] for v in variables],
            "ringed": [self.place[v] for v in ringed],
        }

    def _triangulate(self, turn: int, kicker: str) -> Panel:
        if turn == NO_FILL_IN:
            return markup.panel(kicker, *cliques.already_triangulated())
        bucket = self.tree.buckets[turn]
        return markup.panel(
            kicker, *cliques.triangulate(bucket), self._group(bucket.clique, [bucket.variable])
        )

    def _clique(self, place: int, kicker: str) -> Panel:
        graph, bucket = self.trace.run.graph, self.tree.cliques[place]
        observed = {Node("variable", variable) for variable in self.model.evidence}
        leaves = [self.trace.nodes[graph.sender[e]] for e in graph.incoming(self.first + place)]
        tables = [node.name for node in leaves if node.kind == "factor"]
        tables += [f"the evidence on {node.name}" for node in leaves if node in observed]
        told = cliques.find_clique(place, bucket, tables)
        return markup.panel(
            kicker, *told, self._group(bucket.clique, bucket.clique), {"node": place}
        )

    def _join(self, link: int, kicker: str) -> Panel:
        ends, shared = self.tree.links[link], self.tree.separators[link]
        return markup.panel(
            kicker,
            *cliques.join(self.tree, link),
            self._group((), shared),
            {"group": ends, "node": ends[0]},
        )

    def _check(self, number: int, kicker: str) -> Panel:
        variable = self.model.nodes[number].name
        told, holding = cliques.running_intersection(self.tree, variable)
        return markup.panel(
            kicker, *told, self._group((), [variable]), {"ringed": holding, "node": holding[0]}
        )

    def _message(self, number: int, kicker: str) -> Panel:
        edge = self.trace.run.schedule.edge[number]
        working, graph = message_sum(self.trace, self.arithmetic, number), self.trace.run.graph
        recipient = int(graph.recipient[edge])
        sentence = [
            cliques.called(working.cluster - self.first),
            f" {self.arithmetic.words.eliminates} ",
            *names(working.summed),
            ". The result is a table over ",
            *names(working.result.scope),
            ", and goes to ",
            cliques.called(recipient - self.first),
            ".",
        ]
        depth: Focus = {"message": self._sent[number], "shade": len(self.tree.cliques)}
        here = self._group(working.scope, working.result.scope)
        return markup.panel(
            kicker,
            sentence,
            working.blocks_with_left_out(),
            here,
            self._on_tree(working.focus()) | depth,
        )

    def _belief(self, cluster: int, kicker: str) -> Panel:
        panel = beliefs.explain_belief(self.trace, self.arithmetic, cluster, kicker)
        place = cluster - self.first
        clique, joined = self.tree.cliques[place].clique, any(place in e for e in self.tree.links)
        sentence = [
            cliques.called(place),
            " has a message from every neighbour" if joined else " has no neighbour to wait for",
            ", so its belief over ",
            *names(clique),
            " is final.",
        ]
        return panel | {
            "sentence": sentence,
            "focus": [self._group(clique, clique), self._on_tree(panel["focus"][0])],
        }

    def _on_tree(self, focus: Focus) -> Focus:
        """A cluster's focus, for the stage that has only the cliques."""
        inputs = [(edge, role) for edge, role in focus["inputs"] if edge < 2 * len(self.tree.links)]
        return focus | {"node": focus["node"] - self.first, "inputs": inputs}
