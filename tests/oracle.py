"""Exact answers in rational arithmetic, and random models to ask about. Nothing here is shared
with the engine."""

import itertools
import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from bpviz import Factor, FactorGraph


def joint(model):
    """The exact weight of every assignment, keyed by its tuple of state numbers."""
    names = list(model.variables)
    weights = {}
    for states in itertools.product(*(range(len(s)) for s in model.variables.values())):
        at = dict(zip(names, states, strict=True))
        weight = Fraction(1)
        for factor in model.factors:
            weight *= Fraction(float(factor.table[tuple(at[name] for name in factor.scope)]))
        for name, seen in model.evidence.items():
            hard = isinstance(seen, str)
            weight *= model.variables[name][at[name]] == seen if hard else Fraction(seen[at[name]])
        weights[states] = weight
    return weights


def marginal(model, weights, scope, gather=sum):
    places = [list(model.variables).index(name) for name in scope]
    groups = {}
    for states, weight in weights.items():
        groups.setdefault(tuple(states[place] for place in places), []).append(weight)
    table = np.zeros([len(model.variables[name]) for name in scope])
    for index, group in groups.items():
        table[index] = gather(group)
    return table


def weight_of(model, weights, assignment):
    return weights[tuple(s.index(assignment[name]) for name, s in model.variables.items())]


def annealed(weights, temperature):
    """Each weight to the power 1/T, over the greatest of them so that nothing overflows."""
    best = max(weights.values())
    return {
        states: math.exp(math.log(w / best) / temperature) if w else 0.0
        for states, w in weights.items()
    }


@st.composite
def forests(draw, zeros=True):
    """Forests with mixed arities and sizes, lone nodes, shuffled scopes, ties and evidence."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.integers(1, 6))
    variables = {f"v{i}": "abc"[: rng.choice([1, 2, 2, 3])] for i in range(count)}
    pool = draw(st.sampled_from([[1, 2], [1, 2, 3, 6], [0.25, 0.5, 3, 7, 1e-9, 1e12]]))
    pool = [*pool, *pool, 0] if zeros and draw(st.booleans()) else pool
    waiting, placed, scopes = list(variables), [], []
    while waiting:
        fresh = [waiting.pop() for _ in range(min(len(waiting), rng.choice([1, 1, 2, 3])))]
        if placed and rng.random() < 0.85:
            scopes.append([str(rng.choice(placed)), *fresh])
        elif len(fresh) > 1:
            scopes.append(fresh)
        placed += fresh
    scopes += [[str(rng.choice(placed))] for _ in range(draw(st.integers(0, 4)))]
    scopes += [[]] * (rng.random() < 0.1)
    factors = []
    for number in rng.permutation(len(scopes)):
        scope = rng.permutation(scopes[number]).tolist()
        table = rng.choice(pool, [len(variables[name]) for name in scope])
        # Factors bear variables' names as often as not.
        factors.append(Factor(f"{'vf'[number % 2]}{number}", scope, table))
    evidence = {}
    for name, states in variables.items():
        if rng.random() < 0.25:
            soft = rng.choice(pool, len(states)).tolist()
            evidence[name] = soft if rng.random() < 0.5 else str(rng.choice(list(states)))
    return FactorGraph(variables, factors, evidence)


@st.composite
def graphs(draw):
    """Forests with a few more factors thrown in, which nearly always close cycles."""
    model, rng = draw(forests()), np.random.default_rng(draw(st.integers(0, 2**32)))
    names, extra = list(model.variables), []
    for number in range(draw(st.integers(1, 5))):
        scope = rng.choice(names, min(len(names), rng.choice([2, 2, 3])), replace=False).tolist()
        table = rng.choice([0, 1, 1, 2, 2, 3, 6], [len(model.variables[name]) for name in scope])
        extra.append(Factor(f"extra{number}", scope, table))
    return FactorGraph(model.variables, [*model.factors, *extra], model.evidence)


def grid(side, table):
    names = {(r, c): f"p{r}_{c}" for r in range(side) for c in range(side)}
    pairs = [
        (name, names.get(to)) for (r, c), name in names.items() for to in [(r + 1, c), (r, c + 1)]
    ]
    factors = [Factor(f"{a}-{b}", [a, b], table) for a, b in pairs if b]
    return FactorGraph(dict.fromkeys(names.values(), "01"), factors)


def chain(length, pairwise, unary):
    names = [f"H{i}" for i in range(length)]
    factors = [Factor(f"e{i}", [name], unary) for i, name in enumerate(names)]
    factors += [Factor(f"t{i}", pair, pairwise) for i, pair in enumerate(itertools.pairwise(names))]
    return FactorGraph(dict.fromkeys(names, "abcdefgh"[: len(unary)]), factors)
