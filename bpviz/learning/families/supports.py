"""Where a distribution may live, the moments that are possible there, and how to sum over it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.families.family import plainly
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, listing

MOMENT_NAMES = {
    "mean": "E[x]",
    "variance": "Var[x]",
    "mean_log": "E[log x]",
    "mean_abs": "E[|x|]",
}


class Support(NamedTuple):
    """The values from `low` to `high`: whole numbers, if it is `discrete`."""

    words: str
    low: float
    high: float
    discrete: bool
    moments: Sequence[str]
    """Those that can be constrained."""
    confining: Sequence[str] = ()
    """Without one of these, a distribution could spread out for ever."""

    def quadrature(
        self, scale: float, breakpoints: Sequence[float], fine: bool, edges: Sequence[float] = ()
    ) -> tuple[Floats, Floats]:
        """Points and weights that integrate anything smooth between the `breakpoints`.

        Its intervals shrink towards each breakpoint. A `fine` rule also reaches further out.
        """
        if self.discrete:
            x = np.arange(self.low, min(self.high, (1 + scale) * (80 if fine else 40)) + 1.0)
            return x, np.ones(len(x))
        away = scale * np.geomspace(1e-4, 1e3 if fine else 3e2, 44 if fine else 32)
        around = np.add.outer(breakpoints, [*-away, 0, *away]).ravel()
        # x to a negative power can hold much of its mass extremely close to 0.
        tiny = scale * np.geomspace(1e-90 if fine else 1e-70, 1e-4, 100 * (self.low == 0))
        cuts = np.unique(np.concatenate([around, tiny, edges]).clip(self.low, self.high))
        nodes, weights = _FINE if fine else _COARSE
        half = np.diff(cuts)[:, None] / 2
        x, widths = (cuts[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()
        return x[(x > self.low) & (widths > 0)], widths[(x > self.low) & (widths > 0)]

    def check(self, asked: Mapping[str, float]) -> None:
        """Refuse moments that are impossible for a reason that can be named."""
        for name in asked.keys() - self.moments:
            known = listing([MOMENT_NAMES[moment] for moment in self.moments])
            raise InputError(f"On {self.words}, only {known} can be fixed, not {name}.")
        if "variance" in asked and "mean" not in asked:
            raise InputError("A variance is a spread about a mean, so fix the mean too.")
        if self.confining and not asked.keys() & self.confining:
            confining = listing([MOMENT_NAMES[name] for name in self.confining], "or")
            raise InputError(
                f"No distribution has the most entropy: on {self.words} it grows without end as "
                f"they spread out. Fix {confining} to hold them in."
            )
        for name in (name for name in self.moments if name in asked):
            low, high, reason = self._bounds(name, asked)
            if not low < asked[name] < high:
                ends = (("above", low), ("below", high))
                bounds = [f"{side} {end:.4g}" for side, end in ends if math.isfinite(end)]
                raise InputError(
                    f"These moments cannot be met: {reason}, {MOMENT_NAMES[name]} must be "
                    f"{listing(bounds).replace('-', '−') or 'finite'}, not {plainly(asked[name])}."
                )
        if self.discrete and asked.get("mean", 0) > limits.MEAN_COUNT:
            raise InputError(f"The mean of a count can be at most {limits.MEAN_COUNT} here.")

    def _bounds(self, name: str, asked: Mapping[str, float]) -> tuple[float, float, str]:
        """The bounds on a moment, given those listed before it."""
        mean = asked.get("mean")
        if name == "mean":
            return self.low, self.high, f"on {self.words}"
        if mean is None:
            bounds = (0.0, math.inf) if name == "mean_abs" else (-math.inf, math.log(self.high))
            return *bounds, f"on {self.words}"
        reason = f"on {self.words} with a mean of {plainly(mean)}"
        if name == "variance":
            least = (mean % 1) * (1 - mean % 1) if self.discrete else 0
            return least, (mean - self.low) * (self.high - mean), reason
        variance = asked.get("variance", math.inf)
        reason += f" and a variance of {plainly(variance)}" * ("variance" in asked)
        if name == "mean_abs":
            return abs(mean), math.hypot(mean, math.sqrt(variance)), reason
        if math.isinf(self.high) or math.isinf(variance):
            return -math.inf, math.log(mean), reason
        # The most that E[log x] can be is with mass at the top end and at one other point.
        gap = self.high - mean
        at_top = variance / (variance + gap**2)
        most = at_top * math.log(self.high) + (1 - at_top) * math.log(mean - variance / gap)
        return -math.inf, most, reason


_COARSE, _FINE = (np.polynomial.legendre.leggauss(order) for order in (8, 12))
_SPREAD = ("mean", "variance")

SUPPORTS = {
    "die": Support("the faces of a die", 1, 6, True, _SPREAD),
    "counts": Support("the counts 0, 1, 2, …", 0, math.inf, True, _SPREAD, ("mean",)),
    "unit": Support("the interval from 0 to 1", 0, 1, False, (*_SPREAD, "mean_log")),
    "positive": Support(
        "the positive numbers", 0, math.inf, False, (*_SPREAD, "mean_log"), ("mean",)
    ),
    "real": Support(
        "the real line",
        -math.inf,
        math.inf,
        False,
        (*_SPREAD, "mean_abs"),
        ("variance", "mean_abs"),
    ),
}
