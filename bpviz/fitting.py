"""`bpviz.fit`. It joins the readers of data to the learners, and loads SciPy only when called."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from bpviz.arguments import explains_types
from bpviz.errors import check_type
from bpviz.formats.disk import AnyPath, read_bytes
from bpviz.formats.observations import Examples, examples_in_frame, read_examples
from bpviz.learning.mrf.methods import ITERATIONS
from bpviz.model.graph import FactorGraph

if TYPE_CHECKING:
    import pandas as pd

    from bpviz.learning.mrf.fitting import Fit


@explains_types
def fit(
    model: FactorGraph,
    data: "pd.DataFrame | AnyPath",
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
    from bpviz.learning.mrf.fitting import check_settings, train
    from bpviz.learning.mrf.problem import Problem

    potentials = potentials or ("table" if features is None else "log-linear")
    check_settings(method, potentials, sigma, iterations)
    rows, weights = _examples(model, data)
    held = None if fixed is None else [fixed] if isinstance(fixed, str) else [*map(str, fixed)]
    problem = Problem(model, rows, potentials, features, sigma, held, weights=weights)
    return train(problem, method, iterations)


def _examples(model: FactorGraph, data: "pd.DataFrame | AnyPath") -> Examples:
    if isinstance(data, str | os.PathLike):
        return read_bytes(data, lambda content: read_examples(model, content))
    import pandas as pd

    # An array does not say which column is which variable, nor whether 1 is a state or its number.
    wanted = "a CSV file's path or a DataFrame, such as pd.DataFrame(rows, columns=variables)"
    check_type("The data", data, pd.DataFrame, wanted)
    return examples_in_frame(model, data)
