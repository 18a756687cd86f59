"""L-BFGS for a CRF, telling the objective's value along with each point."""

from collections.abc import Callable
from typing import cast

import numpy as np
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from bpviz.algebra.logs import Floats
from bpviz.learning.objectives import Likelihood
from bpviz.learning.optimisers import Move, by_scipy

_TOLERANCE = 1e-4
_THREADS = ThreadpoolController()


class _Remembering:
    """An objective that keeps its last answer, so that a report costs no inference."""

    def __init__(self, objective: Likelihood) -> None:
        self._objective, self.parameters = objective, objective.parameters
        self._last: tuple[Floats, tuple[float, Floats]] | None = None

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        if self._last is None or not np.array_equal(theta, self._last[0]):
            self._last = theta, self._objective(theta)
        return self._last[1]


def maximise(
    objective: Likelihood,
    iterations: int,
    report: Callable[[Floats, float], None],
    scale: Floats | float = 1.0,
) -> tuple[Floats, float]:
    """The last θ and its value. `report` gets those of each iteration."""
    remembering, start = _Remembering(objective), objective.parameters.start()
    reached: tuple[Floats, float]

    def moved(move: Move) -> None:
        nonlocal reached
        reached = move.theta, float(remembering(move.theta)[0])
        report(*reached)

    # The products are small, and NumPy's and SciPy's threads would fight over the cores.
    with _THREADS.limit(limits=1, user_api="blas"):
        reached = start, float(remembering(start)[0])
        if iterations > 0:
            by_scipy(
                "L-BFGS-B", cast(Likelihood, remembering), iterations, _TOLERANCE, moved, scale
            )
    return reached
