"""Whether a log-linear model's likelihood has one highest point."""

from collections.abc import Callable

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.learning.objectives import Likelihood
from bpviz.learning.parameters import Parameterisation

# A weight that has no bound gains about 1 at each step. Much later, its slope is lost in rounding.
_NEWTON_STEPS = 25
_DIFFERENCE = 1e-3
_SINGULAR = 1e-9
_SETTLED = 1e-5


def has_one_maximum(likelihood: Likelihood) -> bool:
    """Newton's method settles quickly on a strict maximum of a concave function, and only there.

    Each step takes two inferences for each parameter, so this suits only a few parameters.
    """
    if likelihood.sigma is not None:
        return True
    units = _units(likelihood.parameters)

    def objective(point: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(point * units)
        return value, gradient * units

    point = likelihood.parameters.start() / units
    value, gradient = objective(point)
    for _ in range(_NEWTON_STEPS):
        curvature = _curvature(objective, point)
        if np.linalg.det(curvature) <= _SINGULAR * abs(curvature.diagonal().prod()):
            return False
        step = np.linalg.solve(curvature, gradient)
        if abs(step).max() < _SETTLED:
            return True
        while (reached := objective(point + step))[0] < value and abs(step).max() > _SETTLED:
            step /= 2
        point, (value, gradient) = point + step, reached
    return False


def _units(parameters: Parameterisation) -> Floats:
    """For each weight, how much of it moves some log-potential by 1. Features come in any size."""
    start = parameters.start()
    before, _ = parameters.logs(start)
    finite = np.isfinite(before)
    moved = [parameters.logs(start + shift)[0][finite] for shift in np.eye(len(start))]
    return np.array([1 / (abs(logs - before[finite]).max(initial=0) or 1) for logs in moved])


def _curvature(objective: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """Minus the Hessian, by central differences of the gradient."""
    shifts = _DIFFERENCE * np.eye(len(point))
    changes = [objective(point - shift)[1] - objective(point + shift)[1] for shift in shifts]
    return np.array(changes) / (2 * _DIFFERENCE)
