"""libDAI's factor graph file, `.fg`. docs/other-formats.md describes it."""

import math

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted
from bpviz.formats.models.numbered import (
    NumberedVariables,
    check_readable,
    evidence_factors,
    factors_for_lone_variables,
    spaced,
)
from bpviz.formats.models.sizes import SizeCounter, check_arity
from bpviz.formats.models.words import Words, plain_weight, spaced_words
from bpviz.formats.text import decoded
from bpviz.model.graph import Factor, FactorGraph


def read_fg(content: bytes, counter: SizeCounter) -> FactorGraph:
    """The model in a `.fg` file. Its variables are named by their labels."""
    variables = NumberedVariables(counter)
    listed = []
    with spaced_words(decoded(content)) as words:
        for number in range(words.whole_number("the number of factors")):
            name = f"f{number}"
            scope = _read_scope(words, name, variables)
            shape = counter.count_table(variables, name, scope)
            listed.append((name, scope, shape, _read_entries(words, name, math.prod(shape))))
        words.finish(f"its {counted(len(listed), 'factor')}")
    factors = [Factor(name, scope, _table(shape, given)) for name, scope, shape, given in listed]
    return FactorGraph({label: variables[label] for label in sorted(variables, key=int)}, factors)


def _read_scope(words: Words, factor: str, variables: NumberedVariables) -> list[str]:
    arity = words.whole_number(f"the number of variables of factor {factor}")
    check_arity(factor, arity)
    scope = [str(words.whole_number(f"a variable of factor {factor}")) for _ in range(arity)]
    for label in scope:
        variables.declare(label, words.whole_number(f"the number of states of variable {label}"))
    return scope


def _read_entries(words: Words, factor: str, size: int) -> dict[int, float]:
    entries: dict[int, float] = {}
    an_index, a_weight = f"an index into factor {factor}", f"a weight of factor {factor}"
    for _ in range(words.whole_number(f"the number of entries of factor {factor}")):
        index = words.whole_number(an_index)
        if index >= size:
            raise InputError(f"Factor {factor} has no entry {index}; its last is {size - 1}.")
        if index in entries:
            raise InputError(f"Entry {index} of factor {factor} is given twice.")
        entries[index] = plain_weight(words.take(a_weight))
    return entries


def _table(shape: tuple[int, ...], entries: dict[int, float]) -> Floats:
    flat = np.zeros(math.prod(shape))
    flat[list(entries)] = list(entries.values())
    return flat.reshape(shape, order="F")


def write_fg(model: FactorGraph) -> str:
    """The text of a `.fg` file. The format has no evidence, so all of it becomes factors."""
    factors = [*model.factors, *evidence_factors(model, model.evidence)]
    factors += factors_for_lone_variables(model, factors)
    check_readable(model, factors)
    label = {name: place for place, name in enumerate(model.variables)}
    lines = [str(len(factors))]
    for factor in factors:
        flat = factor.table.ravel(order="F")
        nonzero = np.flatnonzero(flat)
        lines += ["", str(len(factor.scope)), spaced(label[name] for name in factor.scope)]
        lines += [spaced(factor.table.shape), str(len(nonzero))]
        lines += map(spaced, zip(nonzero.tolist(), flat[nonzero].tolist(), strict=True))
    return "\n".join(lines) + "\n"
