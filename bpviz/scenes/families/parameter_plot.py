"""Where contours of a likelihood or a posterior are drawn, for two parameters or more."""

from collections.abc import Sequence

import numpy as np

from bpviz.algebra.families.discrete import Tabulated
from bpviz.algebra.families.family import Family
from bpviz.algebra.logs import Floats
from bpviz.draw.axes import Axes, Series
from bpviz.draw.palette import Colour, Look
from bpviz.draw.scales import Axis, padded
from bpviz.draw.shapes import Shape
from bpviz.scenes.families.pictures import RIGHT


class ParameterPlane:
    """Each w is placed at its first two usual parameters, which are far less correlated. A Markov
    network's potentials span too many powers of ten for that, so it keeps w."""

    def __init__(
        self, family: Family, title: str, keys: Sequence[Series], *holding: Floats
    ) -> None:
        self.family, self.natural = family, isinstance(family, Tabulated)
        across, up, *others = (p.symbol for p in (family.natural if self.natural else family.usual))
        x, y = self.placed(np.vstack(holding))
        self.frame = Axes(RIGHT, Axis(padded(x), across), Axis(_padded_above_0(y), up), title, keys)
        self.note = f"In the contours, each w is drawn at its {across} and {up}." + (
            " They are a slice through the peak, since w has a third part." * bool(others)
        )

    def placed(self, w: Floats) -> tuple[Floats, Floats]:
        """The x and y on this plot of each row of natural parameters."""
        at = w if self.natural else self.family.to_usual(w)
        return at[..., 0], at[..., 1]

    def path(self, w: Floats, look: Look, colour: Colour) -> Shape:
        """A line through these natural parameters."""
        return self.frame.path(*self.placed(w), look, colour)


def _padded_above_0(values: Floats) -> tuple[float, float]:
    low, high = padded(values)
    return max(low, 0) if values.min() > 0 else low, high
