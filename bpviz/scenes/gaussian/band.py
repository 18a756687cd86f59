"""Every variable's belief as an error bar, joined into a band along a chain."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from bpviz.algebra import canonical
from bpviz.algebra.canonical import Normal
from bpviz.draw.curve_stage import curve_stage
from bpviz.explain.gaussian import plane
from bpviz.explain.gaussian.plane import Shape
from bpviz.explain.markup import Block, shortened
from bpviz.inference.cliques.orderings import neighbours_of
from bpviz.inference.gaussian.result import GaussianResult

MOST_VARIABLES = 200
_SIZE = (800, 250)
_MOST_LABELS = 14
_MOST_BARS = 40

Beliefs = Sequence[Normal | None]
"""Of the free variables. None is a belief that is not a density."""


class Band:
    def __init__(self, exact: GaussianResult, also: Beliefs = ()) -> None:
        """The plot has room for the marginals and, unless they would dwarf those, for `also`."""
        model, near = exact.model, neighbours_of(exact.model)
        self.names, self.final = model.free, [exact.marginals[name] for name in model.free]
        self.chain = all(other in near[one] for one, other in pairwise(self.names)) and (
            sum(map(len, near.values())) == 2 * len(self.names) - 2 > 0
        )
        # Where each observation alone would put the variable that it is of.
        self.readings = [
            (self.names.index(scope[0]), density.mean)
            for factor, (scope, table) in zip(model.factors, model.sliced, strict=True)
            if len(scope) == 1 < len(factor.scope) and (density := canonical.normal_of(table))
        ]
        ends = [end for m, v in self.final for end in plane.about(m, math.sqrt(v), 3.2)]
        low, high = min(ends), max(ends)
        ends += [y for _, y in self.readings if 2 * low - high < y < 2 * high - low]
        wider = (end for b in also if b for end in plane.about(b.mean, math.sqrt(b.variance), 2.1))
        ends += [y for y in wider if 3 * low - 2 * high < y < 3 * high - 2 * low]
        box = (56, 34, _SIZE[0] - 10, _SIZE[1] - 26)
        self.frame = plane.Plane(box, (-0.5, len(self.names) - 0.5), (min(ends), max(ends)))

    def stage(self, dashed: str) -> Block:
        """`dashed` says what the dashed marks are."""
        frame, stride = self.frame, -(-len(self.names) // _MOST_LABELS)
        labels = [(float(n), shortened(name, 8)) for n, name in enumerate(self.names)][::stride]
        seen = [reading for reading in self.readings if frame.shows(reading[1])]
        unseen = len(self.readings) - len(seen)
        readings = "○ reading" + f" ({unseen} off the plot)" * bool(unseen)
        key = "    ".join(filter(None, [readings * bool(self.readings), dashed and f"┄ {dashed}"]))
        title = f"Beliefs{plane.counted_from(frame.up)}: mean ± 2 standard deviations"
        shapes = [
            *frame.y_axis(),
            *frame.x_axis(labels),
            *(frame.dot(x, y, "bp-reading") for x, y in seen),
            plane.label(56, 18, title, "start", "in0"),
            plane.label(_SIZE[0] - 10, 18, key, "end"),
        ]
        return curve_stage("band", "Beliefs, with error bars", _SIZE, shapes)

    def shapes(self, beliefs: Beliefs, rival: Beliefs = (), active: str = "") -> Block:
        frame, shapes = self.frame, list[Shape]()
        for xs, _, lows, highs in self._stretches(rival):
            if len(xs) > 1:
                shapes += [frame.path(xs, ends, "bp-dashed", "own") for ends in (lows, highs)]
            else:
                sides = [xs[0] + side for side in (-0.09, 0.09, 0.09, -0.09, -0.09)]
                shapes.append(frame.path(sides, [*lows * 2, *highs * 2, *lows], "bp-dashed", "own"))
        for xs, means, lows, highs in self._stretches(beliefs):
            shapes.append(frame.path([*xs, *xs[::-1]], [*lows, *highs[::-1]], "bp-area", "in0"))
            shapes.append(frame.path(xs, means, "bp-stroke", "in0"))
            for x, mean, *ends in zip(xs, means, lows, highs, strict=True):
                role = "out" if self.names[x] == active else "in0"
                if len(self.names) <= _MOST_BARS or role == "out" or len(xs) == 1:
                    shapes.append(frame.path([x, x], ends, "bp-stroke", role))
                    shapes += [frame.dot(x, mean, "bp-point", role)] * frame.shows(mean)
        for role, shown in (("own", rival), ("in0", beliefs)):
            shapes += [mark for run in self._stretches(shown) for mark in self._beyond(run, role)]
        return {"shapes": shapes}

    def _beyond(self, stretch: list[list[int]], role: str) -> list[Shape]:
        """An arrowhead beside each belief that runs off the plot."""
        frame, (xs, _, lows, highs) = self.frame, stretch
        off = [(x, frame.box[3] - 2, "▼") for x, y in zip(xs, lows, strict=True) if y < frame.up[0]]
        off += [
            (x, frame.box[1] + 12, "▲") for x, y in zip(xs, highs, strict=True) if y > frame.up[1]
        ]
        return [plane.label(float(frame.x(x)) + 13, y, head, role=role) for x, y, head in off]

    def _stretches(self, beliefs: Beliefs) -> list[list[list[int]]]:
        """Runs of neighbours that have densities: their places, means, lows and highs."""
        rows = [
            (x, b.mean, b.mean - 2 * math.sqrt(b.variance), b.mean + 2 * math.sqrt(b.variance))
            for x, b in enumerate(beliefs)
            if b
        ]
        runs = groupby(enumerate(rows), lambda row: row[1][0] - row[0] * self.chain)
        return [[*map(list, zip(*(row for _, row in run), strict=True))] for _, run in runs]
