"""Two variables: their contours, their marginals, and one given the other."""

import math

import numpy as np

from bpviz import limits
from bpviz.algebra import canonical
from bpviz.algebra.canonical import Normal
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.model.gaussian import GaussianGraph
from bpviz.teaching import markup
from bpviz.teaching.gaussian import plane
from bpviz.teaching.gaussian.notation import (
    bracketed,
    cleaned,
    grid,
    normal,
    number,
    relation,
    signed,
    sub,
    tidy,
)
from bpviz.teaching.gaussian.plane import Plane, Shape
from bpviz.teaching.markup import Block, mark, name
from bpviz.views import controls
from bpviz.views.curve_stage import curve_stage
from bpviz.views.scene import View
from bpviz.views.scenes.gaussian.base import GaussianScene

_SIZE = (560, 480)
_LEFT, _TOP, _RIGHT, _BOTTOM = 64, 96, 430, 428
_REACH = 3.3
_MILLISECONDS_PER_SLICE = 120


class PairScene(GaussianScene):
    """Each position of the slice is a step, so dragging it needs nothing from the server."""

    def __init__(self, model: GaussianGraph, view: View) -> None:
        if len(model.free) < 2:
            raise InputError("A pair needs two variables that are not observed.")
        limits.refuse_above(limits.GAUSSIAN_CLIQUE, len(model.free), "Σ would have", "rows")
        self.solve(model)
        self.b = view.given if view.given in model.free else model.free[0]
        self.others = [variable for variable in model.free if variable != self.b]
        self.a = view.subject if view.subject in self.others else self.others[0]
        (mean,), (covariance,) = canonical.moments(model.joint.table[None])
        both = [model.free.index(self.a), model.free.index(self.b)]
        self.covariance = cleaned(covariance)[np.ix_(both, both)]
        self.mean = np.array([tidy(Normal(mean[n], covariance[n, n])).mean for n in both])
        (own, shared), (_, other) = self.covariance.tolist()
        self.slope = shared / other
        self.offset = tidy(Normal(self.mean[0] - self.slope * self.mean[1], own)).mean
        self.noise = own - self.slope * shared
        up, across = (
            plane.about(m, math.sqrt(v), _REACH)
            for m, v in zip(self.mean, (own, other), strict=True)
        )
        self.frame = Plane((_LEFT, _TOP, _RIGHT, _BOTTOM), across, up)
        self.slices = _round_numbers(across)
        self.phases = (("slices", len(self.slices)),)

    def outline(self) -> Block:
        stage = curve_stage("pair", f"{self.a} against {self.b}", _SIZE, self._backdrop())
        stage |= {"drag": self.frame.x(self.slices).tolist()}
        choices = [
            controls.choice("Plot", "subject", {v: v for v in self.others}, compact=True),
            controls.choice("given", "given", {v: v for v in self.model.free}, compact=True),
        ]
        return {
            "stages": [stage],
            "headline": self.headline(),
            "controls": [choices],
            "pace": _MILLISECONDS_PER_SLICE,
        }

    def step(self, taken: int) -> Block:
        a, b = map(markup.shortened, (self.a, self.b))
        (own, shared), (_, other) = self.covariance.tolist()
        cells = [*map(number, np.column_stack([self.covariance, self.mean]).ravel().tolist())]
        line = f"{a} = {number(self.slope)} · {b}{signed(self.offset)} + N(0, {number(self.noise)})"
        blocks = [
            markup.tables(grid(["Σ"], [a, b], [a, b, "μ"], cells, "in0")),
            markup.aside(
                "The conditional linear Gaussian",
                markup.formula(mark("strong", line)),
                markup.text(
                    f"W = {number(shared)} / {number(other)}"
                    f"{relation(self.slope)}{number(self.slope)}"
                ),
                markup.text(
                    f"b = {number(self.mean[0])} − {bracketed(self.slope)} · "
                    f"{bracketed(self.mean[1])}"
                    f"{relation(self.offset, self.slope)}{number(self.offset)}"
                ),
                markup.text(
                    *sub("Σ", f"{a}|{b}"),
                    f" = {number(own)} − {bracketed(shared)}² / {number(other)}"
                    f"{relation(self.noise)}{number(self.noise)}",
                ),
            ),
        ]
        if not taken:
            sentence = [
                "Drag across the plot to fix ",
                name(b),
                ", and see what is left of ",
                name(a),
                ".",
            ]
            picked = markup.text("To marginalise, just pick out the pair’s block of Σ and μ:")
            return markup.panel(
                "A pair", sentence, [picked, *blocks, *self.given(), self._actions()]
            )
        value = self.slices[taken - 1]
        given = tidy(Normal(self.slope * value + self.offset, self.noise))
        sentence = ["Given ", name(b), f" = {number(value)}, ", name(a), f" is {normal(given)}."]
        same = markup.text("Moving the slice moves the mean along a line. The variance stays.")
        observe = {"op": "observe", "variable": self.b, "state": repr(value)}
        keep = self._actions((f"Observe {b} = {number(value)}", observe))
        overlay = {"shapes": self._slice(value, given)}
        return markup.panel(
            self.kicker(taken), sentence, [same, *blocks, *self.given(), keep], overlay
        )

    def _actions(self, *first: tuple[str, Block]) -> Block:
        last = list(self.model.evidence)[-1:]
        undoing = ({"op": "observe", "variable": variable, "state": None} for variable in last)
        return markup.actions(
            [*first, *((f"Clear the evidence on {o['variable']}", o) for o in undoing)]
        )

    def _backdrop(self) -> list[Shape]:
        frame, (own, other) = self.frame, self.covariance.diagonal()
        shapes = [*frame.y_axis(), *frame.x_axis()]
        turn = np.linspace(0, math.tau, 91)
        for radius in (3, 2, 1):
            xs = self.mean[1] + radius * math.sqrt(other) * np.cos(turn)
            ys = (
                self.slope * xs
                + self.offset
                + radius * math.sqrt(max(self.noise, 0)) * np.sin(turn)
            )
            shapes.append(frame.path(xs, ys, "bp-contour", "in0"))
        ends = np.array(frame.across)
        shapes.append(frame.path(ends, self.slope * ends + self.offset, "bp-dashed", "own"))
        above = Plane((_LEFT, 26, _RIGHT, _TOP - 10), frame.across, (0, 1 / math.sqrt(other)))
        tall = _density(Normal(self.mean[1], other), frame.xs)
        a, b = map(markup.shortened, (self.a, self.b))
        return [
            *shapes,
            above.path(frame.xs[[0, *range(plane.POINTS), -1]], [0, *tall, 0], "bp-contour", "in0"),
            self._sideways(Normal(self.mean[0], own), "bp-contour", "in0"),
            plane.label((_LEFT + _RIGHT) / 2, _BOTTOM + 42, b, role="own"),
            plane.label(_LEFT - 8, _TOP - 14, markup.shortened(a, 7), "end", "own"),
            plane.label(_RIGHT, 50, f"p({b})", "end", "in0"),
            plane.label(_RIGHT + 12, _TOP - 14, f"p({a})", "start", "in0"),
        ]

    def _slice(self, value: float, given: Normal) -> list[Shape]:
        frame, spread = self.frame, 2 * math.sqrt(given.variance)
        x = float(frame.x(value))
        a, b = (markup.shortened(variable, 7) for variable in (self.a, self.b))
        return [
            ("path", {"d": f"M{x} 26V{_BOTTOM}", "class": "bp-stroke", "data-role": "out"}, ""),
            frame.path([value] * 2, [given.mean - spread, given.mean + spread], "bp-thick", "out"),
            frame.path([value, frame.across[1]], [given.mean] * 2, "bp-dashed", "out"),
            frame.dot(value, given.mean, "bp-point", "out"),
            self._sideways(given, "bp-contour", "out"),
            plane.label(x, 18, f"{b} = {number(value)}", role="out"),
            plane.label(_RIGHT + 12, _BOTTOM + 18, f"p({a} | {b})", "start", "out"),
        ]

    def _sideways(self, density: Normal, look: str, role: str) -> Shape:
        """The marginal and the conditional are drawn to one scale, beside the y axis."""
        beside = Plane(
            (_RIGHT + 12, _TOP, _SIZE[0] - 6, _BOTTOM),
            (0, 1 / math.sqrt(self.noise)),
            self.frame.up,
        )
        ys = np.linspace(
            *plane.about(density.mean, math.sqrt(density.variance), _REACH), plane.POINTS
        )
        return beside.path([0, *_density(density, ys), 0], [ys[0], *ys, ys[-1]], look, role)


def _density(of: Normal, at: Floats) -> Floats:
    """Without the factor 1/√(2π)."""
    values: Floats = np.exp(-((at - of.mean) ** 2) / (2 * of.variance)) / math.sqrt(of.variance)
    return values


def _round_numbers(span: plane.Span) -> list[float]:
    (first, _), (second, _), *_ = plane.ticks(span)
    pitch = (second - first) / 20
    places = range(math.ceil(span[0] / pitch) + 2, math.floor(span[1] / pitch) - 1)
    return [float(f"{n * pitch:.12g}") for n in places]
