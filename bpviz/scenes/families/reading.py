"""Reading the view's settings. One that is refused gives way to the last good one, or the default.

Nothing is raised to the browser, so no link or autosave can leave the page without its controls.
"""

import contextlib
from collections.abc import Callable, Sequence
from copy import copy
from typing import Generic, TypeVar

import numpy as np
from pydantic_core import to_json

from bpviz import limits
from bpviz.algebra.families.family import Family, Member, Parameter, plainly
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted
from bpviz.formats.json_text import parse_json
from bpviz.formats.typed.sequences import split_numbers
from bpviz.formats.typed.weights import read_at
from bpviz.limits import FAMILY_NUMBER
from bpviz.scenes.controls import Control, Rows, View, column
from bpviz.scenes.families.catalogue import CATALOGUE
from bpviz.scenes.families.settings import DataSettings, FamilySettings, Typed, TypedSettings
from bpviz.scenes.registry import checked

MEMBER = ("usual", "natural", "known")

_LEAST_SPREAD = 1e-8
_Read = TypeVar("_Read")
Asked = TypeVar("Asked", bound=TypedSettings)
_Data = TypeVar("_Data", bound=DataSettings)


class Reader(Generic[Asked]):
    """Holds the settings that were `asked` for, the `good` ones in use, and any `problem`."""

    def __init__(self, asked: Asked) -> None:
        self.asked = self.good = asked
        self.problem = ""
        self.refused: set[str] = set()
        self._read: set[str] = set()
        # It has the other topics' last good settings too, which must be passed on.
        self._last_good: View = {}
        with contextlib.suppress(InputError, ValueError):
            self._last_good = checked(parse_json(asked.last_good.encode()))

    def read(self, fields: Sequence[str], reader: Callable[[Asked], _Read]) -> _Read:
        """What `reader` makes of the first values of `fields` that it accepts."""
        self._read.update(fields)
        for fallback in map(self.asked.model_validate, (self._last_good, {})):
            try:
                return reader(self.good)
            except InputError as error:
                self.problem = self.problem or str(error)
            self.refused.update(fields)
            self.good = self.good.model_copy(update={f: getattr(fallback, f) for f in fields})
        return reader(self.good)

    def with_refusals(self, rows: Rows) -> Rows:
        """The controls, showing any text that was refused and recording the last good settings.

        A parameter that was dragged out of range is put back. What was typed stays, to be mended.
        """
        kept = {name: value for name, value in self._last_good.items() if name not in self._read}
        kept |= self.good.model_dump(include=self._read, exclude_defaults=True)
        dragged = {field for field in self.refused if not self._refused_texts(field)}
        restored = dragged & {*MEMBER, "guess", "strength", "draws", "seed"}
        carried = self.good.model_dump(include=restored) | {"last_good": to_json(kept).decode()}
        shown = [[self._with_refusals(control, carried) for control in row] for row in rows if row]
        if self.problem:
            shown[-1].append({"kind": "refusal", "label": self.problem})
        return shown

    def _with_refusals(self, control: Control, carried: View) -> Control:
        if control["kind"] == "column":
            inner = (self._with_refusals(one, carried) for one in control["controls"])
            return column(control["label"], *inner)
        control = copy(control)
        control["then"] = carried | control.get("then", {})
        if control["kind"] == "slider" and control["field"] in self.refused:
            if text := self._refused_texts(control["field"]).get(control.get("place", 0)):
                control.update({"text": text, "refused": self.problem})
        elif control["kind"] == "text" and self._refused_texts(field := control["field"]):
            control.update({"refused": self.problem, "value": getattr(self.good, field)})
        return control

    def _refused_texts(self, field: str) -> dict[int, str]:
        """What has been typed in a field since it was last good, by its place if that is a list."""
        asked, good = (
            dict(enumerate(value if isinstance(value := getattr(s, field), tuple) else [value]))
            for s in (self.asked, self.good)
        )
        return {
            place: text
            for place, text in asked.items()
            if isinstance(text, str) and text.strip() and text != good.get(place)
        }


def value_of(typed: Typed, symbol: str, default: float) -> float:
    """The number that was typed for `symbol`, or `default` if nothing was."""
    blank = isinstance(typed, str) and not typed.strip()
    return default if blank else read_at(f"For {symbol}", typed)


def family_of(settings: FamilySettings) -> Family:
    """The family that the settings choose."""
    return CATALOGUE[settings.family].build(known_of(settings))


def known_of(settings: FamilySettings) -> float:
    """The value that the family holds fixed, or 0 if there is none."""
    known = CATALOGUE[settings.family].known
    if not known:
        return 0
    value = value_of(settings.known, known.parameter.symbol, known.default)
    known.parameter.check(value)
    return value


def member_of(settings: FamilySettings) -> Member:
    """The member that the settings choose, by its natural parameters if they are given."""
    family, entry = family_of(settings), CATALOGUE[settings.family]
    if not settings.natural:
        return from_usual(family, settings.usual, entry.usual)
    defaults = family.member(*entry.usual).w.tolist()
    return drawable(family.at(*_values(settings.natural, family.natural, defaults)))


def from_usual(family: Family, typed: Sequence[Typed], defaults: Sequence[float]) -> Member:
    """The member with these usual parameters, if it can be drawn."""
    values = _values(typed, family.usual, defaults)
    for parameter, value in zip(family.usual, values, strict=False):
        parameter.check(value)
        _check_drawable(parameter, value)
    return drawable(family.member(*values))


def drawable(member: Member) -> Member:
    """Past these bounds, the last digits on show could not be trusted."""
    with np.errstate(all="ignore"):
        for parameter, value in zip(member.family.usual, member.usual, strict=True):
            _check_drawable(parameter, value)
        deviations = np.sqrt(np.diag(member.covariance))
        correlation = member.covariance / np.outer(deviations, deviations)
    # A count or an indicator has a scale of its own, against which it can all but stop varying.
    spread = correlation if member.family.continuous else member.covariance
    if not (np.isfinite(correlation).all() and np.linalg.eigvalsh(spread)[0] > _LEAST_SPREAD):
        raise InputError(
            "That is out of range for this page: the distribution is so narrow, for where it lies, "
            "that its statistics cannot be told apart."
        )
    return member


def typed_data(settings: DataSettings) -> Floats | None:
    """The observations that were typed, or None if there are none."""
    text, family = settings.observations, family_of(settings)
    limits.refuse_above(limits.FAMILY_DATA_CHARACTERS, len(text), "The data have", "characters")
    items, width = split_numbers(text), family.width or 1
    if not items:
        return None
    if settings.family == "markov":
        items = [digit for item in items for digit in (item if item.isdecimal() else [item])]
    count = len(items) // width
    limits.refuse_above(limits.FAMILY_OBSERVATIONS, count, "The data have", "observations")
    values = [value_of(item, f"observation {n // width + 1}", 0) for n, item in enumerate(items)]
    if len(values) % width:
        raise InputError(
            f"The data have {counted(len(values), 'number')}, but each observation must be "
            f"{family.outcomes}."
        )
    if max(map(abs, values)) > FAMILY_NUMBER:
        raise InputError(f"The data go past {FAMILY_NUMBER:,.0f}. Give them in a larger unit.")
    return family.observed(np.reshape(values, (-1, width)) if family.width else values)


def data_of(settings: DataSettings) -> tuple[Floats, Member | None]:
    """The observations, and the member that they were sampled from unless they were typed."""
    typed = typed_data(settings)
    if typed is not None:
        return typed, None
    source = member_of(settings)
    drawn = source.sample(settings.draws, settings.seed)
    if not source.family.possible(drawn).all():
        raise InputError("That is out of range for sampling: some draws would round to 0.")
    return drawn, source


def with_data(settings: Reader[_Data], use: Callable[[_Data], None], *fields: str) -> None:
    """Call `use` with the first settings whose data it accepts. It may also read `fields`."""
    settings.read(MEMBER, member_of)
    settings.read(("observations",), lambda good: None if typed_data(good) is None else use(good))
    settings.read((*MEMBER, "observations", "draws", "seed", *fields), use)


def _values(
    typed: Sequence[Typed], parameters: Sequence[Parameter], defaults: Sequence[float]
) -> Sequence[float]:
    if not typed:
        return defaults
    if len(typed) != len(parameters):
        # The family refuses these, and names the parameters that it takes.
        return [defaults[0]] * len(typed)
    rows = zip(typed, parameters, defaults, strict=True)
    return [value_of(item, parameter.symbol, default) for item, parameter, default in rows]


def _check_drawable(parameter: Parameter, value: float) -> None:
    low = max(parameter.low + 1 / FAMILY_NUMBER, -FAMILY_NUMBER)
    high = min(parameter.high - 1 / FAMILY_NUMBER, FAMILY_NUMBER)
    slack = 1e-9 * abs(value)
    if not low - slack <= value <= high + slack or np.isinf(value):
        raise InputError(
            f"The {parameter.meaning} {parameter.symbol} would be {plainly(value)}, which is "
            f"out of range for this page: it draws from {plainly(low)} to {plainly(high)}."
        )
