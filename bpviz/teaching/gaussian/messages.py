"""A Gaussian message or belief: its formula, its arithmetic and its curve."""

import math
from collections.abc import Sequence

import numpy as np

from bpviz.algebra import canonical
from bpviz.algebra.logs import Floats
from bpviz.algebra.number_types import as_floats
from bpviz.errors import counted
from bpviz.inference.gaussian_result import GaussianResult
from bpviz.teaching import markup
from bpviz.teaching.gaussian import plane
from bpviz.teaching.gaussian.notation import (
    MOST_VARIABLES_SHOWN,
    bracketed,
    factor_table,
    normal,
    number,
    relation,
)
from bpviz.teaching.markup import Block, Rich, joined, mark, name, symbol

_ROLES = 5
_MOST_TERMS = 6
_CURVES = (480, 132)

Heard = tuple[int, Rich, Floats, str]
"""An incoming message's edge, symbol, table and role."""


class Messages:
    def __init__(self, result: GaussianResult) -> None:
        self.result, self.run, self.graph = result, result.run, result.run.graph
        self.names = [node.name for node in result.model.nodes]

    def explain(self, number: int, kicker: str) -> Block:
        edge, step = int(self.run.schedule.edge[number]), int(self.run.schedule.step[number])
        sender, recipient = int(self.graph.sender[edge]), int(self.graph.recipient[edge])
        (about,), message = self.graph.separator(edge), self.result.message(edge, number)
        heard = self._heard(sender, step - 1, but=edge)
        result = mark("out", *symbol("μ", self.names[sender], self.names[recipient]))
        terms: Rich = [mark(role, *label) for _, label, _, role in heard[:_MOST_TERMS]]
        terms += ["⋯"] * (len(heard) > _MOST_TERMS)
        who = [name(self.names[sender]), " tells ", name(self.names[recipient])]
        if sender < len(self.result.model.variables):
            sentence = [*who, " the product of all else that it has heard."]
            sentence = sentence if heard else [*who, " nothing yet: its message is flat."]
            working = self._sum(heard, message)
        else:
            gone = [other for other in self.graph.scopes[sender] if other != about]
            integral = [mark("sigma", "∫"), " "] if gone else []
            own = mark("own", *symbol("ψ", self.names[sender]))
            terms[:0] = [mark("own", *integral, own)]
            terms[-1] = mark("own", terms[-1], *(f" d{markup.shortened(v)}" for v in gone[:3]))
            sentence = [*who, " what its side of the graph says about it."]
            working = self._integral(sender, about, heard, message)
        on_same_axis = heard if sender < len(self.result.model.variables) else []
        blocks = [
            markup.formula(result, " = ", *(joined(terms, " · ") or ["1"])),
            *working,
            self._curves(about, on_same_axis, message),
            _reading("The message", message),
        ]
        focus = {"edge": edge, "node": sender, "shade": int(self.run.schedule.round[number])}
        return markup.panel(kicker, sentence, blocks, focus | {"inputs": _inputs(heard)})

    def _heard(self, cluster: int, step: int, but: int) -> list[Heard]:
        edges = [
            e ^ 1 for e in self.graph.outgoing(cluster) if e != but and self.graph.separator(e)
        ]
        numbers = self.run.newest(np.array(edges, np.intp), step).tolist()
        return [
            (
                edge,
                symbol("μ", self.names[self.graph.sender[edge]], self.names[cluster]),
                self.result.message(edge, number),
                f"in{place % _ROLES}",
            )
            for place, (edge, number) in enumerate(zip(edges, numbers, strict=True))
        ]

    def _sum(self, heard: Sequence[Heard], message: Floats) -> list[Block]:
        """Multiplying adds the precisions, and adds the informations."""
        lines = []
        for column, letter in enumerate("λη"):
            values = [float(table[0, column]) for _, _, table, _ in heard]
            terms: Rich = [
                mark(h[3], bracketed(v)) for h, v in zip(heard[:_MOST_TERMS], values, strict=False)
            ]
            terms += ["⋯"] * (len(heard) > _MOST_TERMS)
            total = float(message[0, column])
            steps = [*joined(terms, " + "), relation(total, *values)] if len(heard) > 1 else []
            lines.append(markup.formula(f"{letter} = ", *steps, mark("out", number(total))))
        return lines

    def _integral(
        self, factor: int, about: str, heard: Sequence[Heard], message: Floats
    ) -> list[Block]:
        scope, own = self.graph.scopes[factor], as_floats(self.run.potential(factor))
        seen = [
            v for v in self.result.model.scope(self.result.model.nodes[factor]) if v not in scope
        ]
        values = [f"{v} = {number(self.result.model.evidence[v])}" for v in seen]
        given = (
            [markup.text("With ", *markup.prose(values), " put in:", tone="quiet")] if seen else []
        )
        if len(scope) > MOST_VARIABLES_SHOWN:
            return [markup.text(f"It integrates out {counted(len(scope) - 1, 'variable')}.")]
        shown = [factor_table(symbol("ψ", self.names[factor]), scope, own, "own")]
        shown += [factor_table(s, self.graph.separator(e), t, r) for e, s, t, r in heard[:_ROLES]]
        if len(scope) != 2:
            return [*given, markup.tables(*shown), *self._sum([], message)]
        kept, (_, _, incoming, role) = scope.index(about), heard[0]
        link, lines = own[0, 1], []
        pivot = [
            "(",
            number(own[1 - kept, 1 - kept]),
            " + ",
            mark(role, bracketed(incoming[0, 0])),
            ")",
        ]
        pull = ["(", number(own[1 - kept, 2]), " + ", mark(role, bracketed(incoming[0, 1])), ")"]
        squared: Rich = ["²"]
        for column, (letter, start, above) in enumerate(
            [("λ", own[kept, kept], squared), ("η", own[kept, 2], [" · ", *pull])]
        ):
            total = float(message[0, column])
            said = [f"{letter} = {number(start)} − {bracketed(link)}", *above, " / ", *pivot]
            lines.append(markup.formula(*said, relation(total), mark("out", number(total))))
        return [*given, markup.tables(*shown), *lines]

    def _curves(self, about: str, heard: Sequence[Heard], message: Floats) -> Block:
        """Wide enough for the final belief and for the message's own peak."""
        mean, variance = self.result.marginals[about]
        spans = [plane.about(mean, math.sqrt(variance))]
        for table in (message, *(table for _, _, table, _ in heard[:_ROLES])):
            if (density := canonical.normal_of(table)) and density.variance < 100 * variance:
                spans.append(plane.about(density.mean, math.sqrt(density.variance), 3))
        span = min(low for low, _ in spans), max(high for _, high in spans)
        frame = plane.Plane((14, 6, _CURVES[0] - 50, _CURVES[1] - 24), span, (0, 1))
        shapes = frame.x_axis()
        shapes.append(
            plane.label(
                _CURVES[0] - 42, _CURVES[1] - 20, markup.shortened(about, 6), "start", "own"
            )
        )
        for _, _, table, role in heard[:_ROLES]:
            shapes.append(frame.path(frame.xs, plane.heights(table, frame.xs), "bp-dashed", role))
        tall = plane.heights(message, frame.xs)
        shapes.append(frame.path([span[0], *frame.xs, span[1]], [0, *tall, 0], "bp-area", "out"))
        shapes.append(frame.path(frame.xs, tall, "bp-stroke", "out"))
        return plane.curves(f"The message as a curve over {about}", _CURVES, shapes)


def _inputs(heard: Sequence[Heard]) -> list[tuple[int, str]]:
    return [(edge, role) for edge, _, _, role in heard]


def _reading(subject: str, table: Floats) -> Block:
    if density := canonical.normal_of(table):
        said = f"{subject} has the shape of {normal(density)}: mean η/λ, variance 1/λ."
    elif table[0].any():
        said = f"{subject} is no density, as λ is not above 0. Only a final belief has to be one."
    else:
        said = f"{subject} is flat: with λ = η = 0, it favours no value."
    return markup.text(said, tone="quiet")
