"""How a field's factors find their tables in its vector of log-potentials."""

import math
from typing import NamedTuple

import numpy as np

from bpviz.inference.clusters import Ints


class Group(NamedTuple):
    """Factors of one shape. Row r of `scopes` has a factor's variables, by number."""

    scopes: Ints
    offsets: Ints
    """Where each factor's table starts in the vector of log-potentials."""


def places_of(offsets: Ints, shape: tuple[int, ...]) -> Ints:
    """A stack of tables, each of which holds its entries' places in the vector."""
    places: Ints = np.add.outer(offsets, np.arange(math.prod(shape)).reshape(shape))
    return places
