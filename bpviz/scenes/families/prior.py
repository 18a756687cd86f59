"""The conjugate prior. Each step of the timeline is one observation."""

import numpy as np

from bpviz.draw.axes import Axes, Series
from bpviz.draw.scales import Axis, padded, rounded_out
from bpviz.draw.shapes import Shape
from bpviz.explain import markup
from bpviz.explain.markup import Block, Panel, mark
from bpviz.learning.families.conjugate import STRENGTH, Conjugate
from bpviz.model.graph import FactorGraph
from bpviz.scenes import controls
from bpviz.scenes.controls import Rows
from bpviz.scenes.families import sliders
from bpviz.scenes.families.catalogue import CATALOGUE
from bpviz.scenes.families.notation import number, typeset, usual_text, vector
from bpviz.scenes.families.parameter_plot import ParameterPlane
from bpviz.scenes.families.pictures import RIGHT, STAGE, distribution, picture_of
from bpviz.scenes.families.reading import (
    MEMBER,
    Reader,
    data_of,
    drawable,
    family_of,
    from_usual,
    member_of,
    value_of,
    with_data,
)
from bpviz.scenes.families.settings import PriorSettings
from bpviz.scenes.families.topic import Topic
from bpviz.scenes.scene import Outline
from bpviz.stages.charts import drawing_stage

_STRENGTH = STRENGTH._replace(low=0.1, high=1e6)
_USUAL_STRENGTH, _STRENGTH_TRACK = 3, (0.5, 30)
# For a Gaussian these would be one and two standard deviations.
_DROPS = (0.5, 2.0)
_MILLISECONDS_PER_STEP = 600


class PriorScene(Topic[PriorSettings]):
    """A step for each observation, which updates the conjugate prior."""

    def __init__(self, model: FactorGraph, asked: PriorSettings) -> None:
        self.settings = settings = Reader(asked)
        self.entry = CATALOGUE[settings.good.family]
        settings.read(MEMBER, member_of)
        settings.read(("guess", "strength"), self._believe)
        with_data(settings, self._observe, "guess", "strength")
        self.phases = [("one observation a step", len(self.data))]
        last, truth = self._after(self.steps), [self.source] if self.source else []
        names = ("likeliest", "source")[: 1 + len(truth)]
        members = [last.mode, self.guess, *truth]
        self.picture = picture_of(self.entry, members, self.data, names)
        curved = len(self.guess.w) == 1
        keys = [Series("prior", "dashed", "grey"), Series("now", "line", 0)]
        keys += [Series("source", "rings", 1)] * len(truth)
        some = [self._after(int(n)) for n in np.unique(np.geomspace(1, self.steps, 4).round())]
        holding = [member.w for member in members]
        if curved:
            ends = np.vstack([*holding, *(c.contours([3])[0] for c in (self.prior, *some))])
            height = max(float(c.curve()[1].max()) for c in (self.prior, *some))
            self.plane: ParameterPlane | None = None
            across, up = Axis(padded(ends), "w"), Axis(rounded_out(0, 1.08 * height))
            self.frame = Axes(RIGHT, across, up, "Density over w", keys)
        else:
            # The widest contours of the first steps would leave the last too small to see.
            loops = [c.contours(_DROPS[:1])[0] for c in (self.prior, *some)]
            loops += [c.contours(_DROPS[1:])[0] for c in some[-2:]]
            self.plane = ParameterPlane(
                self.family, "Density over w, in contours", keys, *holding, *loops
            )
            self.frame = self.plane.frame

    def _believe(self, settings: PriorSettings) -> None:
        self.family = family_of(settings)
        self.guess = from_usual(self.family, settings.guess, self.entry.guess)
        strength = value_of(settings.strength, "β", _USUAL_STRENGTH)
        _STRENGTH.check(strength)
        self.prior = Conjugate.around(self.guess, strength)

    def _observe(self, settings: PriorSettings) -> None:
        self._believe(settings)
        self.data, self.source = data_of(settings)
        self.seen = self.family.statistics(self.data)
        self.alphas = np.cumsum([self.prior.alpha, *self.seen], axis=0)
        drawable(self._after(len(self.data)).mode)

    def control_rows(self) -> Rows:
        good = self.settings.good
        guess = [
            slider | {"label": f"{slider['label']}′", "meaning": f"prior’s {slider['meaning']}"}
            for slider in sliders.usual_sliders(good, self.guess, "guess")
        ]
        strength = sliders.one_slider(STRENGTH, "strength", self.prior.beta, _STRENGTH_TRACK)
        return [
            sliders.data_row(good, self.settings.asked),
            [
                *sliders.source_column(good, self.source is not None),
                controls.column("The prior’s peak, and its strength", *guess, strength),
            ],
        ]

    def outline(self) -> Outline:
        shapes: list[Shape]
        if self.plane:
            shapes = [self.plane.path(self.prior.contours(_DROPS[:1])[0], "dashed", "grey")]
        else:
            shapes = [self.frame.path(*self.prior.curve(), "dashed", "grey")]
        if self.source:
            w = self.source.w
            place = self.plane.placed(w) if self.plane else (w, np.zeros(1))
            shapes += [*self.picture.faint(self.source), self.frame.dots(*place, "rings", 1, 6)]
        return {
            "stages": [drawing_stage("prior", [self.picture.frame, self.frame], shapes, STAGE)],
            "headline": [],
            "pace": _MILLISECONDS_PER_STEP,
        }

    def explain(self, taken: int) -> Panel:
        now = self._after(taken)
        shapes = [*self.picture.bold(now.mode), *self._belief(now)]
        peak = mark("strong", usual_text(now.mode))
        if taken:
            row = self.data[taken - 1]
            shapes = [*self.picture.seen(self.data[:taken]), *shapes, self.picture.latest(row)]
            sentence = [
                f"After observing ▲ x = {vector(np.atleast_1d(row))}, the peak over w is at ",
                peak,
                ".",
            ]
        else:
            sentence = ["Press Play to observe. Over w, the prior peaks at ", peak, "."]
        share = self.prior.beta / now.beta
        blocks = [
            markup.formula("p(w | α, β) ∝ exp(αᵀw − βA(w))"),
            self._ledger(taken),
            markup.text(
                "An observation adds its φ(x) to α, and 1 to β. Nothing else about it is kept."
                if taken
                else "The prior is like β observations already made, whose φ(x) add up to α."
            ),
            markup.aside(
                "At the peak, E[φ] = α/β",
                markup.text(
                    f"That is the prior’s own α/β with a weight of {100 * share:.3g}%, and the "
                    f"data’s average of φ with {100 * (1 - share):.3g}%."
                ),
                markup.text(
                    self.entry.conjugate,
                    " A change of variable moves a density’s peak.",
                    tone="quiet",
                ),
            ),
        ]
        if self.plane:
            blocks.append(markup.text(self.plane.note, tone="quiet"))
        return markup.panel(self.kicker(taken), sentence, blocks, {"shapes": shapes})

    def _after(self, taken: int) -> Conjugate:
        return Conjugate(self.family, self.alphas[taken], self.prior.beta + taken)

    def _belief(self, now: Conjugate) -> list[Shape]:
        if not self.plane:
            return distribution(self.frame, *now.curve(), stems=False, filled=True)
        inner, outer = now.contours(_DROPS)
        return [
            self.plane.path(outer, "area", 0),
            self.plane.path(inner, "line", 0),
            self.plane.dots(now.mode.w, "dots", 0, 3.5),
        ]

    def _ledger(self, taken: int) -> Block:
        names = [*(f"α, for {name}" for name in self.family.statistic_names), "β"]
        now = [*self.alphas[taken], self.prior.beta + taken]
        if not taken:
            rows = zip(names, now, strict=True)
            return markup.sheet(["", "prior"], ([typeset(n), number(v)] for n, v in rows))
        before = [*self.alphas[taken - 1], now[-1] - 1]
        lines = zip(names, before, [*self.seen[taken - 1], 1], now, strict=True)
        return markup.sheet(
            ["", "before", "added", "now"],
            (
                [
                    typeset(name),
                    number(old, abs(added)),
                    [mark("out", number(added))],
                    number(new, abs(added)),
                ]
                for name, old, added, new in lines
            ),
        )
