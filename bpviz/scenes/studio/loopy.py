"""Loopy BP, round by round, beside the exact answers where those can be had."""

import contextlib
from functools import lru_cache

import numpy as np

from bpviz import limits, progress
from bpviz.algebra.logs import Floats, probabilities
from bpviz.caching import cached_property
from bpviz.draw.charts import Plot, line
from bpviz.draw.palette import SERIES
from bpviz.draw.scales import Axis, decades
from bpviz.errors import InputError
from bpviz.explain import markup, overview
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Block, Panel, Rich, mark, name
from bpviz.explain.messages import explain_loopy_message
from bpviz.explain.numbers import Notation, probability_texts, write_weight
from bpviz.inference.cliques.orderings import TooLargeError
from bpviz.inference.engine import infer, run_loopy
from bpviz.inference.forest import CycleError
from bpviz.inference.loopy.result import LoopyResult
from bpviz.inference.loopy.rounds import TURNS_PER_ROUND, Settings
from bpviz.inference.result import Result
from bpviz.inference.structure import structure_of
from bpviz.model.graph import FactorGraph
from bpviz.model.pictures import picture_of
from bpviz.scenes.details import Detail
from bpviz.scenes.exports import HasTrace, Messages, Traced, Worksheet
from bpviz.scenes.pages import STUDIO
from bpviz.scenes.scene import DrawnScene, Outline, number_below
from bpviz.scenes.settings import (
    MODE,
    NUMBERS,
    TEMPERATURE,
    ModeSettings,
    RoundSettings,
    SubjectSettings,
)
from bpviz.stages.charts import chart_stage, picture_stage
from bpviz.stages.graph import bars, final_bars, graph_stage, in_flight
from bpviz.stages.types import Sent, Stage

_MILLISECONDS_PER_ROUND = 600


class LoopySettings(ModeSettings, RoundSettings, SubjectSettings):
    """Loopy BP rescales every message, so it has no raw numbers to show."""

    switches = (MODE, NUMBERS | {"options": NUMBERS["options"][1:]})
    controls = (*RoundSettings.controls, TEMPERATURE)

    @property
    def arithmetic(self) -> Arithmetic:
        """With normalised numbers in place of raw ones."""
        notation: Notation = "log" if self.notation == "log" else "normalised"
        return Arithmetic(super().arithmetic.temperature, notation)


@STUDIO.scene("loopy", "Loopy", "Loopy BP: approximate, on any graph", LoopySettings)
class LoopyScene(DrawnScene, HasTrace):
    """A step for each round. A `result` that is given is shown as it was run."""

    algorithms = ("loopy",)

    def __init__(
        self, model: FactorGraph, settings: LoopySettings, result: LoopyResult | None = None
    ) -> None:
        self.model, self.picture, self.settings = model, picture_of(model), settings
        self.arithmetic, self.result = settings.arithmetic, result or _run(model, settings)
        self.exact = None if self.picture else _exact(model, self.arithmetic.temperature)
        self.phases = (("rounds", len(self.result.residuals)),)

    @classmethod
    def traced(cls, model: FactorGraph, settings: LoopySettings) -> Traced:
        return [Messages(_run(model, settings).trace, settings.arithmetic)]

    @classmethod
    def worksheet(cls, model: FactorGraph, settings: LoopySettings) -> Worksheet:
        raise InputError("A worksheet is for an exact method, such as the junction tree.")

    @cached_property
    def shares(self) -> list[Floats]:
        """For each variable, the lengths of its bars, with a row for each round from 0."""
        histories = self.result.trace.run.histories(range(len(self.model.variables)))
        return [_shares(np.array([*h.values()]), self.arithmetic.temperature) for h in histories]

    @cached_property
    def targets(self) -> list[Floats] | None:
        """The same bars for the exact answer."""
        if self.exact is None:
            return None
        beliefs = (self.exact.trace.run.belief(n)[None] for n in range(len(self.model.variables)))
        return [_shares(logs, self.arithmetic.temperature)[0] for logs in beliefs]

    @cached_property
    def errors(self) -> Floats:
        """For each variable and round, its bars' largest distance from the exact ones."""
        pairs = zip(self.shares, self.targets or [], strict=False)
        return np.array([abs(shares - target).max(axis=1) for shares, target in pairs])

    @cached_property
    def subject(self) -> int:
        """The number of the variable to plot: by default, that with the largest final error."""
        names = list(self.model.variables)
        if self.settings.subject in names:
            return names.index(self.settings.subject)
        return int(self.errors[:, -1].round(9).argmax()) if self.targets else 0

    def outline(self) -> Outline:
        if self.picture:
            shares = np.array(self.shares)
            stage: Stage = picture_stage(
                self.picture,
                list((shares[..., 1] / shares.sum(axis=2)).T),
                "the beliefs (approximate)",
            )
        else:
            beliefs = [
                [bars(*row) for row in enumerate(rows.tolist())]
                for rows in progress.each("Drawing the beliefs", self.shares)
            ]
            stage = graph_stage(self.model, "studio") | {
                "beliefs": beliefs,
                "roots": [],
                "chosen": final_bars(self.result, self.arithmetic, self.steps)["chosen"],
                "messages": self._arrows(),
                "settled": None if self.result.converged else False,
            }
        chart = chart_stage("rounds", self._plots(), list(range(self.steps + 1)), (900, 215))
        return {
            "stages": [stage, chart | {"grow": 0.62}],
            "stacked": True,
            "headline": ["approximate", "" if self.result.converged else ", not converged"],
            "pace": _MILLISECONDS_PER_ROUND,
            "subject": list(self.model.variables)[self.subject],
        }

    def step(self, taken: int) -> Panel:
        result, kicker = self.result, f"Step {taken} of {self.steps} · loopy BP, approximate"
        if taken == 0:
            sentence: Rich = [markup.PRESS_PLAY, "Loopy BP sends every message again and again."]
            blocks = [markup.text(self._outlook()), *overview.note_of(self.model)]
            return markup.panel(overview.title_of(self.model), sentence, blocks)
        damped = " before damping" * bool(result.settings.damping)
        change = f"{result.residuals[taken - 1]:.2g}"
        sentence = [
            f"In round {taken}, the residual, which measures how much the messages still "
            f"change{damped}, was ",
            mark("strong", change),
            ".",
        ]
        if taken == self.steps:
            sentence = ["Loopy BP ", mark("strong", result.verdict), "."]
            sentence += [] if result.converged else [self._advice()]
        return markup.panel(
            kicker,
            sentence,
            self._about_the_picture(taken) if self.picture else self._beliefs(taken),
        )

    def detail(self, kind: str, subject: str) -> Detail | None:
        trace = self.result.trace
        number = number_below(len(trace.run.schedule.edge), subject) if kind == "message" else None
        if number is None:
            return super().detail(kind, subject)
        return explain_loopy_message(self.result, self.arithmetic, number)

    def _outlook(self) -> str:
        try:
            structure_of(self.model, "tree")
            said = "This graph has no cycle, so the messages close on the exact ones."
        except CycleError:
            said = "It ignores the cycles, so it may not converge, or converge to wrong beliefs."
        said += " Each message is scaled to sum to 1, so there are no raw numbers."
        if not self.picture and len(self.result.trace.run.schedule.edge) > limits.APP_LOOPY_ARROWS:
            said += " This run has too many messages to draw."
        return said

    def _advice(self) -> str:
        if _falling(self.result.residuals[self.steps // 2 :]):
            return (
                " It was still "
                f"settling{', and less damping would be quicker' * bool(self.settings.damping)}."
            )
        return " Do not trust these beliefs. If they swing, try more damping or another schedule."

    def _answer(self) -> Block:
        result = self.result
        if result.map is None or result.map_log_score is None:
            z = markup.symbol("Z", "T") if self.arithmetic.annealed else ["Z"]
            return markup.text(
                *("Bethe’s estimate of ", *z, f" is {write_weight(result.log_z).text}"),
                f"; the exact value is {write_weight(self.exact.log_z).text}."
                if self.exact
                else ".",
            )
        best = (
            f" The best weighs {write_weight(self.exact.map_log_score or 0).text}."
            if self.exact
            else ""
        )
        return markup.text(
            "The starred assignment, decoded from the messages, weighs "
            f"{write_weight(result.map_log_score).text}.{best}"
        )

    def _arrows(self) -> list[Sent]:
        run = self.result.trace.run
        return (
            []
            if len(run.schedule.edge) > limits.APP_LOOPY_ARROWS
            else in_flight(run, self.arithmetic)
        )

    @cached_property
    def _listed(self) -> tuple[list[int], str]:
        """The variables that the table has room for, and a line to say so if that is not all."""
        free = [n for n, v in enumerate(self.model.variables) if not self.model.is_observed(v)]
        if len(free) <= limits.SHOWN_ITEMS:
            return free, ""
        which = "that come first"
        if self.targets:
            which = "with the largest final errors"
            free.sort(key=lambda n: -self.errors[n, -1].round(9))
        note = f"Of {len(free):,} variables, these are the {limits.SHOWN_ITEMS} {which}."
        return sorted(free[: limits.SHOWN_ITEMS]), note

    def _beliefs(self, taken: int) -> list[Block]:
        variables = self.model.variables
        listed, note = self._listed
        names, kind = (
            list(variables),
            "max-marginal, scaled to 1" if self.arithmetic.selects else "marginal",
        )
        rows = (
            [names[n] * (not s), state, *(cells[s] for cells in columns)]
            for n in listed
            for columns in [
                [
                    probability_texts(p)
                    for p in (self.shares[n][taken], *(self.targets or [])[n : n + 1])
                ]
            ]
            for s, state in enumerate(variables[names[n]])
        )
        if self.targets is None:
            said: Rich = [
                "The exact answers are out of reach here, so there is nothing to check against."
            ]
        else:
            worst = int(self.errors[:, taken].round(9).argmax())
            said = [
                f"The largest error is {self.errors[worst, taken].round(9):.2g}, at ",
                name(names[worst]),
                ". Click a variable to plot it.",
            ]
        header = ["", "", "loopy belief", *([f"exact {kind}"] if self.targets else [])]
        return [
            markup.text(*said),
            *([self._answer()] if taken == self.steps else []),
            markup.sheet(header, rows, note=note),
        ]

    def _about_the_picture(self, taken: int) -> list[Block]:
        picture = self.picture
        if picture is None or picture.truth is None:
            return []
        guess = np.array([shares[taken].argmax() for shares in self.shares])
        wrong = [
            int((image.ravel() != picture.truth.ravel()).sum()) for image in (picture.noisy, guess)
        ]
        rows = [["as seen", f"{wrong[0]:,}"], [f"after round {taken}", f"{wrong[1]:,}"]]
        return [markup.sheet(["", f"wrong pixels, of {guess.size:,}"], rows)]

    def _plots(self) -> list[Plot]:
        rounds = list(range(self.steps + 1))
        axis = Axis((0, self.steps), "round")
        residuals = line(rounds[1:], [residual or None for residual in self.result.residuals], 0)
        plots = [Plot("Residual", [residuals], axis, decades(self.result.residuals))]
        if self.picture:
            return plots
        variable, shares = list(self.model.variables)[self.subject], self.shares[self.subject]
        states, traces = self.model.variables[variable], []
        part = f" ({SERIES} of {len(states):,} states)" * (len(states) > SERIES)
        # Of two probabilities, the second's curve is the first's upside down.
        for s in range(
            1 if len(states) == 2 and not self.arithmetic.selects else min(len(states), SERIES)
        ):
            traces.append(
                line(rounds, shares[:, s].tolist(), s + 1, markup.shortened(states[s], 8))
            )
            if self.targets:
                exact = [float(self.targets[self.subject][s])] * 2
                traces.append(line([0, self.steps], exact, s + 1, "exact" * (s == 0), dashed=True))
        return [
            *plots,
            Plot(
                f"Belief in {markup.shortened(variable)}{part}", traces, axis, Axis((-0.04, 1.04))
            ),
        ]


def _falling(residuals: list[float]) -> bool:
    return max(residuals[-len(residuals) // 4 :]) < 0.9 * max(
        residuals[: -len(residuals) // 2] or residuals
    )


def _shares(logs: Floats, temperature: float) -> Floats:
    peaks: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
    return probabilities(logs, temperature) if temperature else peaks


def _affordable(model: FactorGraph, sweep: str, is_picture: bool) -> int:
    """As many rounds as the page can show, and work out in a second or so."""
    if is_picture:
        return limits.APP_PICTURE_ROUNDS // (5 if sweep == "residual" else 1)
    states = sum(map(len, model.variables.values()))
    work = sum(factor.table.size * len(factor.scope) for factor in model.factors) + 1
    together = 3 + sum(map(len, {factor.table.shape for factor in model.factors}))
    turns = min(len(model.links), TURNS_PER_ROUND) if sweep == "residual" else 1
    batches = 2 * len(model.links) + 1 if sweep == "sequential" else together * (turns or 1)
    for_bars, for_work = (
        limits.APP_LOOPY_BARS // (states or 1),
        limits.APP_LOOPY_ENTRIES // (2 * work),
    )
    return max(5, min(limits.APP_ROUNDS, for_bars, for_work, limits.APP_LOOPY_BATCHES // batches))


def _run(model: FactorGraph, settings: LoopySettings) -> LoopyResult:
    rounds = _affordable(model, settings.sweep, bool(picture_of(model)))
    return _looped(model, settings.arithmetic.temperature, settings.sweep, settings.damping, rounds)


@lru_cache(maxsize=8)
def _looped(
    model: FactorGraph, temperature: float, sweep: str, damping: float, rounds: int
) -> LoopyResult:
    budget = limits.APP._replace(trace=limits.FULL.trace)
    mode, warmth = ("sum", temperature) if temperature else ("max", 1.0)
    result = run_loopy(model, mode, warmth, Settings(sweep, damping, rounds), budget)
    late = result.residuals[limits.APP_UNSETTLED_ROUNDS :]
    # In a larger graph, news may simply still be on its way.
    if (
        late
        and not result.converged
        and not _falling(late)
        and len(model.nodes) <= limits.APP_UNSETTLED_ROUNDS
    ):
        # It is getting nowhere, and more swings would only blur the plot.
        return run_loopy(
            model, mode, warmth, Settings(sweep, damping, limits.APP_UNSETTLED_ROUNDS), budget
        )
    return result


@lru_cache(maxsize=8)
def _exact(model: FactorGraph, temperature: float) -> Result | None:
    with contextlib.suppress(TooLargeError):
        return infer(model, temperature=temperature, budget=limits.APP)
    return None
