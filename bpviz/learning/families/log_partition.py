"""A factor graph is an exponential family: w holds the logs of its tables, and A(w) is log Z."""

import math
from dataclasses import replace

from bpviz import limits
from bpviz.arguments import explains_types
from bpviz.errors import InputError
from bpviz.inference.engine import infer
from bpviz.model.graph import Factor, FactorGraph

EPSILON = 1e-4


@explains_types
def log_z_slope(
    model: FactorGraph, node: str, entry: int, budget: limits.Budget = limits.FULL
) -> float:
    """∂ log Z / ∂w by central differences, where w is the log of one entry of a node's table.

    `entry` counts through the flattened table. A variable's table is its evidence, or all ones.
    """
    model.need_states("The slope of log Z")
    kind, name = model.node(node)
    table = model.likelihood(name) if kind == "variable" else model.factor(name).table
    if not 0 <= entry < table.size:
        raise InputError(f"The entries of {name} are numbered from 0 to {table.size - 1}.")

    def log_z(step: float) -> float:
        changed = table.copy()
        changed.flat[entry] *= math.exp(step)
        if kind == "variable":
            return infer(model, evidence={name: changed.tolist()}, budget=budget).log_z
        factors = [Factor(name, f.scope, changed) if f.name == name else f for f in model.factors]
        return infer(replace(model, factors=factors), budget=budget).log_z

    return (log_z(EPSILON) - log_z(-EPSILON)) / (2 * EPSILON)
