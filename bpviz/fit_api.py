"""`bpviz.fit`. It joins the readers of data to the learners, and loads SciPy only when called."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from bpviz.errors import InputError
from bpviz.formats.disk import read_bytes
from bpviz.formats.observations import from_frame, read_observations
from bpviz.learning.methods import ITERATIONS
from bpviz.model.graph import FactorGraph

if TYPE_CHECKING:
    import pandas as pd

    from bpviz.learning.fitting import Fit


def fit(
    model: FactorGraph,
    data: "pd.DataFrame | str | os.PathLike[str]",
    method: str = "lbfgs",
    *,
    potentials: str | None = None,
    features: str | None = None,
    sigma: float | None = None,
    fixed: Collection[str] | None = None,
    iterations: int = ITERATIONS,
) -> "Fit":
    """Fit a model's tables to `data`, a DataFrame or a CSV file, by maximum likelihood.

    `features` and `fixed` default to the model file's keys of those names. Giving `features` makes
    the potentials log-linear. There is no prior unless `sigma` is given.
    """
    model.need_states("Fitting")
    from bpviz.learning.fitting import check_settings, train
    from bpviz.learning.mrf import Problem

    if not isinstance(model, FactorGraph):
        raise InputError("The model must be a FactorGraph; bpviz.load reads one from a file.")
    potentials = potentials or ("table" if features is None else "log-linear")
    check_settings(method, potentials, sigma, iterations)
    if isinstance(data, str | os.PathLike):
        rows = read_bytes(data, lambda content: read_observations(model, content))
    else:
        rows = from_frame(model, data)
    return train(Problem(model, rows, potentials, features, sigma, fixed), method, iterations)
