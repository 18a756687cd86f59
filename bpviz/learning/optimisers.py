"""Gradient methods. Each maximises an objective, and reports every point that it moves to."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from bpviz.algebra.logs import Floats
from bpviz.learning.objectives import Likelihood

_BATCH = 16
_CRF_TOLERANCE = 1e-4
_THREADS = ThreadpoolController()


class Move(NamedTuple):
    """A point that an optimiser has moved to, and how it got there."""

    theta: Floats
    rate: float | None = None
    """The multiple of `direction` that was added, for the methods that are that simple."""
    direction: Floats | None = None
    factor: str | None = None
    """The one factor that changed, for the methods that take them in turn."""
    given: tuple[str, ...] = ()
    """For inspection, the separator that its counts were divided by."""
    value: float = math.nan
    """The objective at θ, for SciPy's methods."""


Report = Callable[[Move], None]


def gradient_ascent(
    objective: Likelihood, iterations: int, tolerance: float, report: Report
) -> None:
    """Try twice the last step size, and halve it until the step goes uphill."""
    theta, rate = objective.parameters.start(), 1 / objective.total
    value, gradient = objective(theta)
    for _ in range(iterations):
        if abs(gradient).max(initial=0) <= tolerance:
            return
        while True:
            higher, onward = objective(theta + rate * gradient)
            gained = higher >= value + 0.3 * rate * (gradient @ gradient)
            # Near the top, a gain is lost in rounding, but a slope that is still upward is not.
            if gained or (onward @ gradient >= 0 and higher >= value - 1e-9 * abs(value)):
                break
            rate /= 2
        theta = theta + rate * gradient
        report(Move(theta, rate, gradient))
        value, gradient, rate = higher, onward, 2 * rate


def by_scipy(
    method: str,
    objective: Likelihood,
    iterations: int,
    tolerance: float,
    report: Report,
    scale: Floats | float = 1.0,
) -> None:
    """Conjugate gradient ("CG") or "L-BFGS-B". A good `scale` per parameter saves iterations."""

    def downhill(scaled: Floats) -> tuple[float, Floats]:
        value, gradient = objective(scaled * scale)
        return -value, -gradient * scale

    def moved(intermediate_result: Any) -> None:
        report(Move(intermediate_result.x * scale, value=-float(intermediate_result.fun)))

    start = objective.parameters.start() / scale
    options = {"maxiter": iterations, "gtol": tolerance} | ({} if method == "CG" else {"ftol": 0})
    minimise: Any = optimize.minimize
    if len(start):
        minimise(downhill, start, jac=True, method=method, options=options, callback=moved)


def lbfgs(
    objective: Likelihood,
    iterations: int,
    report: Callable[[Floats, float], None],
    scale: Floats | float = 1.0,
) -> tuple[Floats, float]:
    """Train a CRF. Returns the last θ and the objective there; `report` gets each iteration's."""
    last: Move | None = None

    def moved(move: Move) -> None:
        nonlocal last
        last = move
        report(move.theta, move.value)

    # The products are small, and NumPy's and SciPy's threads would fight over the cores.
    with _THREADS.limit(limits=1, user_api="blas"):
        if iterations > 0:
            by_scipy("L-BFGS-B", objective, iterations, _CRF_TOLERANCE, moved, scale)
        start = objective.parameters.start()
        return (last.theta, last.value) if last else (start, float(objective(start)[0]))


def stochastic(objective: Likelihood, iterations: int, report: Report, seed: int = 0) -> None:
    """Each step follows the gradient of a few rows, drawn at random.

    Its steps shrink with time, so that their noise dies away.
    """
    rng, theta, total = np.random.default_rng(seed), objective.parameters.start(), objective.total
    chances, reach = objective.weights / total, 2 / _curvature(objective, theta)
    # The prior is shared out among the rows.
    sigma = objective.sigma and objective.sigma * (total / _BATCH) ** 0.5
    for step in range(iterations):
        rows = objective.rows[rng.choice(len(chances), _BATCH, p=chances)]
        gradient = replace(objective, rows=rows, weights=np.ones(_BATCH), sigma=sigma)(theta)[1]
        rate = reach / _BATCH / 5 / (1 + step / 25) ** 0.75
        theta = theta + rate * gradient
        report(Move(theta, rate, gradient))


def _curvature(objective: Likelihood, theta: Floats) -> float:
    """The objective's greatest curvature per row, by a few steps of the power method."""
    direction = np.random.default_rng(0).normal(size=len(theta))
    gradient, size = objective(theta)[1], 1.0
    for _ in range(6):
        direction /= np.linalg.norm(direction) or 1
        direction = (gradient - objective(theta + 1e-4 * direction)[1]) / 1e-4
        size = float(np.linalg.norm(direction))
    return max(size / objective.total, 0.1)
