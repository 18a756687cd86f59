"""One axis of a plot: the range of values that it shows, and its ticks."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bpviz.algebra.logs import Floats
from bpviz.numerals import compact, signed

Span = tuple[float, float]
"""The values at the two ends of an axis: left and right, or bottom and top."""
Tick = tuple[float, str]
"""A value, and its label."""

_MOST_TICKS_FROM_0 = 10_000
_MARGIN = 0.065


@dataclass(frozen=True)
class Axis:
    """With no `span`, a line chart fits one to its data. With no `ticks`, round ones are chosen."""

    span: Span | None = None
    title: str = ""
    ticks: Sequence[Tick] | None = None
    log: bool = False
    """If so, `span` is in powers of ten."""
    pitch: float | None = None
    """The distance between ticks, if it is not to be chosen."""
    percent: bool = False
    from_zero: bool = False
    turned: bool = False
    """Whether the ticks' labels read upwards."""
    grid: bool = True
    """Whether, on the y axis, a line runs across the plot from each tick."""
    hover: str = ""
    """The d3 format of a value under the pointer, in a Plotly figure."""

    @property
    def ends(self) -> Span:
        """The span, which is 0 to 1 until there is one."""
        return self.span or (0, 1)

    def scaled(self, values: ArrayLike) -> Floats:
        """Values in the units of `span`. Those that have no place on the axis are not finite."""
        with np.errstate(divide="ignore", invalid="ignore"):
            floats = np.atleast_1d(np.asarray(values, np.float64))
            return np.log10(floats) if self.log else floats

    def shares(self, values: ArrayLike) -> Floats:
        """How far along the axis each value is, from 0 at its start to 1 at its end."""
        low, high = self.ends
        return (self.scaled(values) - low) / (high - low or 1)

    def fitted(self, values: ArrayLike) -> "Axis":
        """The axis with a span that holds these values, unless it has one already."""
        scaled = self.scaled(values)
        if self.span or not (known := scaled[np.isfinite(scaled)].tolist()):
            return self
        low, high = 0 if self.from_zero else min(known), max(known)
        if self.log and high - low < 1:
            low, high = math.floor(low), math.ceil(high)
        # What varies only by rounding is drawn flat.
        is_flat = math.isclose(low, high, rel_tol=1e-12)
        margin = max(1, 1e-3 * abs(low)) if is_flat else _MARGIN * (high - low)
        return replace(self, span=(0 if self.from_zero else low - margin, high + margin))

    def labelled(self, most: float) -> Sequence[Tick]:
        """The ticks. If they are to be chosen, there are about `most` intervals between them."""
        if self.ticks is not None:
            return self.ticks
        low, high = sorted(self.ends)
        pitch = self.pitch or pitch_of((low, high), most)
        if self.log:
            powers = [round(power) for power, _ in ticks((low, high), max(1, pitch))]
            return [(10.0**n, f"{10**n}" if -3 < n < 4 else f"1e{signed(n, 'd')}") for n in powers]
        chosen = ticks((low, high), pitch)
        return [(x, f"{100 * x:.4g}%") for x, _ in chosen] if self.percent else chosen


def pitch_of(span: Span, most: float = 6) -> float:
    """The least round distance between ticks that cuts a span into at most so many parts."""
    rough = (span[1] - span[0] or 1) / most
    power = math.floor(math.log10(rough))
    return next(each * 10.0**power for each in (1, 2, 5, 10, 20) if each * 10.0**power >= rough)


def ticks(span: Span, pitch: float, base: float = 0) -> list[Tick]:
    """A tick at every multiple of `pitch` away from `base`, labelled with that distance."""
    first, last = ((end - base) / pitch for end in span)
    places = range(math.ceil(first - 1e-9), math.floor(last + 1e-9) + 1)
    form = f"{'+' * bool(base)}.{max(5, len(str(abs(places.stop))) + 1)}g"
    return [(base + n * pitch, compact(n * pitch, form)) for n in places]


def offset_axis(span: Span) -> Axis:
    """An axis whose ticks count from a round number nearby, if they would otherwise be too long."""
    return Axis(span, ticks=ticks(span, pitch_of(span), _base_of(span)))


def counted_from(span: Span) -> str:
    """What to put after the name of an `offset_axis`, such as ` − 5000000`."""
    base = _base_of(span)
    digits = compact(abs(base), "").removesuffix(".0")
    return f" {'−' if base > 0 else '+'} {digits}" if base else ""


def decades(values: Iterable[float | None]) -> Axis:
    """A log axis that spans at least one power of ten, so that rounding noise stays flat."""
    powers = [math.log10(value) for value in values if value] or [0.0]
    low, high = math.floor(min(powers) - 0.05), math.ceil(max(powers))
    return Axis((low, high + 0.1), log=True, pitch=math.ceil((high - low) / 4))


def padded(values: ArrayLike, share: float = 0.03) -> Span:
    """A span with round ends that holds the values, with a margin of this share of their range."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) or max(1.0, abs(low))
    return rounded_out(low - margin, high + margin)


def rounded_out(low: float, high: float) -> Span:
    """A wider span with round ends, which stays put while its contents move a little."""
    width = (high - low) or max(1.0, abs(low))
    unit = 10.0 ** math.floor(math.log10(width))
    unit *= 0.5 if width < 3 * unit else 1 if width < 7 * unit else 2
    return math.floor(low / unit) * unit, (math.floor(high / unit) + 1) * unit


def about(mean: float, deviation: float, reach: float = 4) -> Span:
    """So many deviations either side of a mean, but never so narrow that it holds few floats."""
    half = max(reach * deviation, 200 * math.ulp(mean))
    return mean - half, mean + half


def _base_of(span: Span) -> float:
    pitch = pitch_of(span)
    far = abs(span[0]) > _MOST_TICKS_FROM_0 * pitch
    return round(float(span[0] + span[1]) / 2, -2 - math.floor(math.log10(pitch))) if far else 0.0
