"""The conjugate prior of any exponential family: p(w | α, β) ∝ exp(αᵀw − βA(w))."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bpviz.algebra.families.family import Family, Member, Parameter
from bpviz.algebra.logs import Floats
from bpviz.arguments import explains_types
from bpviz.caching import cached_property

STRENGTH = Parameter("β", "prior's strength", 0)

_HALVINGS = 18
_FARTHEST = 10.0
_DIRECTIONS = 72
_NEGLIGIBLE = 14.0
_CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Conjugate:
    """With α = Σφ(x) and β the number of observations, this is also their likelihood."""

    family: Family
    alpha: Floats
    beta: float

    @staticmethod
    @explains_types
    def around(guess: Member, strength: float) -> "Conjugate":
        """The prior that peaks at `guess`, and counts for `strength` observations."""
        STRENGTH.check(strength)
        return Conjugate(guess.family, strength * guess.mean, strength)

    def updated(self, data: ArrayLike) -> "Conjugate":
        """The posterior: data add Σφ(x) to α, and their count to β."""
        seen = self.family.statistics(self.family.observed(data))
        return Conjugate(self.family, self.alpha + seen.sum(axis=0), self.beta + len(seen))

    def log_weight(self, w: ArrayLike) -> Floats:
        """αᵀw − βA(w), which is the log density but for a constant."""
        return np.asarray(self.beta * self.family.objective(np.asarray(w), self.alpha / self.beta))

    @cached_property
    def mode(self) -> Member:
        """The likeliest member, whose E[φ] is α/β."""
        return self.family.match(*self.alpha / self.beta)

    def contours(self, drops: Sequence[float]) -> Floats:
        """For each drop, the w at which the log density is that far below its peak.

        They are two points for one parameter, and otherwise a closed loop. With more than two
        parameters the loop lies in the plane where it is about widest in the first two.
        """
        spread = np.linalg.inv(self.beta * self.mode.covariance)
        turn = np.linspace(0, 2 * np.pi, _DIRECTIONS + 1)
        circle = np.stack([np.cos(turn), np.sin(turn)], axis=1) if len(spread) > 1 else [[-1], [1]]
        directions = circle @ np.linalg.solve(np.linalg.cholesky(spread[:2, :2]), spread[:2])
        depth = np.array(drops)[:, None]
        level = self.log_weight(self.mode.w) - depth
        # The log density is concave, so each ray crosses each level once. Bisect in log radius.
        rays = np.sqrt(2 * depth)[..., None] * directions
        reach = np.full(rays.shape[:2], -_FARTHEST)
        for halving in range(_HALVINGS):
            further = reach + _FARTHEST / 2**halving
            inside = self.log_weight(self.mode.w + np.exp(further)[..., None] * rays) > level
            reach = np.where(inside, further, reach)
        return np.asarray(self.mode.w + np.exp(reach)[..., None] * rays)

    def curve(self) -> tuple[Floats, Floats]:
        """For a family with one parameter: values of w, and the normalised density at each."""
        (low,), (high,) = self.contours([_NEGLIGIBLE])[0]
        # Closer together near the peak, since one tail can be very long.
        peak, away = self.mode.w[0], np.linspace(0, 1, _CURVE_POINTS) ** 2
        w = np.concatenate([peak + (low - peak) * away[:0:-1], peak + (high - peak) * away])
        weights = np.exp(self.log_weight(w[:, None]) - self.log_weight(self.mode.w))
        return w, weights / np.trapezoid(weights, w)
