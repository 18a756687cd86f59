"""Gaussian BP: two passes on a tree, or round after round on any graph."""

import math

import numpy as np

from bpviz import limits
from bpviz.algebra.canonical import Normal
from bpviz.errors import counted
from bpviz.inference import gaussian, loopy
from bpviz.inference.gaussian_result import ExactGaussianResult, GaussianResult, LoopyGaussianResult
from bpviz.model.gaussian import GaussianGraph
from bpviz.teaching import markup
from bpviz.teaching.gaussian.messages import Messages
from bpviz.teaching.gaussian.notation import number, short, tidy
from bpviz.teaching.markup import Block
from bpviz.views.scene import View
from bpviz.views.scenes.gaussian import band
from bpviz.views.scenes.gaussian.base import GaussianScene

_MOST_MESSAGES = 20_000
_MILLISECONDS_PER_ROUND = 600


def _alike(one: Normal | None, other: Normal | None) -> bool:
    if not (one and other):
        return one is other
    slack = 1e-4 * math.sqrt(one.variance)
    return abs(one.mean - other.mean) < slack and math.isclose(
        one.variance, other.variance, rel_tol=1e-4
    )


class _PassingScene(GaussianScene):
    in_rounds = False

    def follow(self, exact: GaussianResult, result: GaussianResult) -> None:
        self.followed, self.run, self.final = result, result.run, exact.marginals
        self.band = band.Band(exact) if len(self.model.free) <= band.MOST_VARIABLES else None
        self.free = np.array(self.places(self.model.free), np.intp)
        graph, edges = self.run.graph, self.run.schedule.edge.tolist()
        # What passes to or from an observed variable is only a constant.
        telling = {edge for edge in range(len(graph.sender)) if graph.axes(edge)}
        self.sent = [number for number, edge in enumerate(edges) if edge in telling]

    def beliefs(self, step: int) -> list[Normal | None]:
        """Once the run has taken so many of its own steps."""
        return self.followed.beliefs_at(self.free, np.full_like(self.free, step))

    def stages(self, steps: list[int], dashed: str) -> list[Block]:
        """`steps` has the scene's step for each message that is shown."""
        run, messages = self.run, []
        arrivals = {place: {0: 0} for place in self.free.tolist()}
        for sent, step in zip(self.sent, steps, strict=True):
            edge = int(run.schedule.edge[sent])
            precision, information = self.followed.message(edge, sent)[0].tolist()
            messages.append([edge, step, [f"λ {short(precision)}", f"η {short(information)}"]])
            arrivals.get(int(run.graph.recipient[edge]), {})[step] = int(run.schedule.step[sent])
        asked = [(place, *when) for place, own in arrivals.items() for when in own.items()]
        places, shown, own = np.array(asked, np.intp).T
        history: dict[str, list[tuple[int, Normal | None]]] = {v: [] for v in self.model.free}
        for place, step, density in zip(
            places.tolist(), shown.tolist(), self.followed.beliefs_at(places, own), strict=True
        ):
            versions = history[self.model.nodes[place].name]
            # In rounds, most of the later beliefs would be drawn just as the one before.
            if not (self.in_rounds and versions and _alike(versions[-1][1], density)):
                versions.append((step, density))
        graph = self.graph(history) | {"messages": messages}
        return [graph, *([self.band.stage(dashed)] if self.band else [])]


class TwoPassScene(_PassingScene):
    def __init__(self, model: GaussianGraph, view: View) -> None:
        structure = gaussian.structure_of(model, "tree", None, limits.APP)
        result = ExactGaussianResult(model, structure)
        self.model, self.exact, self.roots = model, result, structure.forest.roots
        self.follow(result, result)
        self.told, half = Messages(result), len(self.sent) // 2
        self.phases = (("inward", half), ("outward", half), ("", 1))
        self.inward = self.beliefs(self.run.steps // 2)

    def outline(self) -> Block:
        stages = self.stages(list(range(1, len(self.sent) + 1)), "after the inward pass")
        stages[0]["roots"] = self.roots
        return {"stages": stages, "stacked": True, "headline": self.headline()}

    def step(self, taken: int) -> Block:
        active, now = "", self.run.steps if taken else 0
        if not taken:
            panel = self.opening(
                "Press Play. The rule is the same as ever, but a message is now two numbers.",
                markup.formula("μ(x) ∝ exp(ηx − ½ λx²)"),
                markup.text(
                    "A product adds the λs and the ηs. An integral takes the place of the sum."
                ),
            )
        elif taken == self.steps:
            sentence = ["Every message is in, so each belief is the exact marginal."]
            panel = markup.panel(self.kicker(taken), sentence, [self.marginals()])
        else:
            sent = self.sent[taken - 1]
            panel, now = self.told.explain(sent, self.kicker(taken)), sent + 1
            (active,) = self.run.graph.separator(int(self.run.schedule.edge[sent]))
        rival = self.inward if 2 * taken > len(self.sent) else ()
        drawn = self.band.shapes(self.beliefs(now), rival, active) if self.band else {}
        return panel | {"focus": [next(iter(panel["focus"]), {}), drawn]}


class LoopyScene(_PassingScene):
    in_rounds = True

    def __init__(self, model: GaussianGraph, view: View) -> None:
        exact = self.solve(model)
        rounds = min(loopy.Settings.rounds, max(3, _MOST_MESSAGES // (2 * len(model.links))))
        settings = loopy.Settings(view.sweep, view.damping, rounds)
        self.result = LoopyGaussianResult(model, settings, limits.APP.trace)
        self.follow(exact, self.result)
        self.phases = (("rounds", len(self.result.residuals)),)

    def outline(self) -> Block:
        stages = self.stages(self.run.schedule.step[self.sent].tolist(), "exact")
        stages[0] |= {"roots": [], "settled": False}
        verdict = "converges" if self.result.converged else "does not converge"
        pace = _MILLISECONDS_PER_ROUND
        return {
            "stages": stages,
            "stacked": True,
            "headline": [f"Loopy BP {verdict}"],
            "pace": pace,
        }

    def step(self, taken: int) -> Block:
        beliefs, exact = self.beliefs(taken), [self.final[name] for name in self.model.free]
        drawn = self.band.shapes(beliefs, exact) if self.band else {}
        if not taken:
            said = "Press Play. Every message is sent again in each round, until none changes."
            return self.opening(said) | {"focus": [{}, drawn]}
        unknown = Normal(math.nan, math.nan)
        rows = (
            [
                name,
                *(
                    number(value)
                    for pair in zip(tidy(belief or unknown), tidy(truth), strict=True)
                    for value in pair
                ),
            ]
            for name, belief, truth in zip(self.model.free, beliefs, exact, strict=True)
        )
        blocks = [markup.sheet(["", "mean", "exact", "variance", "exact"], rows)]
        change = self.result.residuals[taken - 1]
        sentence = (
            f"After {counted(taken, 'round')}, a message still changes by {100 * change:.3g}%."
        )
        if taken == self.steps:
            sentence = f"Loopy BP {self.result.verdict}."
            blocks[:0] = self._verdict(beliefs, exact)
        if not all(beliefs):
            blocks.append(markup.text("A dash is a belief that is not a density.", tone="quiet"))
        return markup.panel(self.kicker(taken), [sentence], blocks, {}, drawn)

    def _verdict(self, beliefs: list[Normal | None], exact: list[Normal]) -> list[Block]:
        pairs = [(belief, truth) for belief, truth in zip(beliefs, exact, strict=True) if belief]
        if not self.result.converged or len(pairs) < len(exact):
            return [
                markup.text("These beliefs mean nothing. Elimination is exact.", tone="warning")
            ]
        astray = max(abs(b.mean - t.mean) / math.sqrt(t.variance) for b, t in pairs)
        worst = max((b.variance / t.variance - 1 for b, t in pairs), key=abs)
        means = (
            "The means are exact."
            if astray < 1e-5
            else f"The means are within {astray:.1g} deviations."
        )
        if abs(worst) < 1e-7:
            return [markup.text(f"{means} Here, so are the variances.", tone="good")]
        way = "large" if worst > 0 else "small"
        wrong = f"The variances are not: one is {100 * abs(worst):.3g}% too {way}."
        return [markup.text(means, tone="good"), markup.text(wrong, tone="warning")]
