"""The Gaussian factors and evidence of a model file."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bpviz.errors import InputError, listing, quoted
from bpviz.formats.typed.weights import read_number
from bpviz.model.gaussian.factor import GaussianFactor

# Each form's keys, with what stands in for any that may be left out.
_FORMS: list[tuple[Callable[..., GaussianFactor], dict[str, Any]]] = [
    (GaussianFactor, {"precision": None, "information": None, "origin": None}),
    (GaussianFactor.standard, {"covariance": None, "mean": None}),
    (GaussianFactor.conditional, {"variance": None, "weights": [], "offset": 0}),
]


def read_factor(name: str, scope: Sequence[str], given: Mapping[str, Any]) -> GaussianFactor:
    for make, keys in _FORMS:
        if next(iter(keys)) in given and given.keys() <= {*keys, "log_constant"}:
            read = {k: read_numbers(v, f"In the {k} of factor {name}") for k, v in given.items()}
            return make(name, scope, **keys | read)
    found = listing([*map(quoted, given)]) or "none of them"
    raise InputError(
        f'Factor {name} is on real variables, so it needs "precision" and "information", or "mean" '
        f'and "covariance", or "weights", "offset" and "variance". It has {found}.'
    )


def read_numbers(given: Any, where: str, depth: int = 2) -> Any:
    """A number, or lists of them, with any text such as "1/3" read."""
    if isinstance(given, list) and depth:
        return [read_numbers(part, where, depth - 1) for part in given]
    try:
        return (
            given
            if type(given) in (int, float)
            else read_number(given if isinstance(given, str) else json.dumps(given))
        )
    except InputError as error:
        raise InputError(f"{where}, {error}.") from None
