"""Where contours of a likelihood or a posterior are drawn, for two parameters or more."""

from collections.abc import Sequence

import numpy as np

from bpviz.algebra.family import Family
from bpviz.algebra.logs import Floats
from bpviz.teaching.markup import Block
from bpviz.views.chart_overlay import Frame, Key, Style, padded, titled
from bpviz.views.scenes.families.pictures import RIGHT


class ParameterPlane:
    """Each w is placed at its first two usual parameters, which are far less correlated."""

    def __init__(self, family: Family, title: str, keys: Sequence[Key], *holding: Floats) -> None:
        self.family = family
        x, y = self.placed(np.vstack(holding))
        axes = [titled(parameter.symbol) for parameter in family.usual[:2]]
        self.frame = Frame(1, RIGHT, title, padded(x), padded(y), keys, axes[0], axes[1])

    def placed(self, w: Floats) -> tuple[Floats, Floats]:
        usual = self.family.to_usual(w)
        return usual[..., 0], usual[..., 1]

    def path(self, w: Floats, style: Style, series: int | None) -> Block:
        return self.frame.path(*self.placed(w), style, series)

    def dots(self, w: Floats, style: Style, series: int | None, radius: float = 5) -> Block:
        return self.frame.dots(*self.placed(w), style, series, radius)
