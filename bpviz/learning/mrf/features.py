"""Features that a user writes, one to a line: `agree = AB(same) + BC(same)`.

A term is a factor, or `*` for all that it fits, with the entries that it picks out: a state or `_`
for each variable, or `same`, or `different`. A number before it, as in `2 * AB(0, 1)`, scales it.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted, listing, quoted
from bpviz.model.graph import Factor, FactorGraph

Feature = dict[str, Floats]
"""Its table on each factor that it has a part in."""

_TERM = re.compile(r"\s*+([+-])?\s*+(?:(\d{1,9}(?:\.\d+)?)\s*\*\s*+)?([^()]++)\(([^()]*)\)\s*")


def read_features(model: FactorGraph, text: str) -> dict[str, Feature]:
    """The features that a text defines, by name. A mistake is reported with its line."""
    features: dict[str, Feature] = {}
    _check_size(model, text)
    for number, line in enumerate(text.splitlines(), start=1):
        name, equals, terms = (part.strip() for part in line.partition("="))
        try:
            if not line.strip() or name.startswith("#"):
                continue
            if not (name and equals and terms):
                raise InputError("Write a feature as NAME = FACTOR(states).")
            if name in features:
                raise InputError(f"There is already a feature named {quoted(name)}.")
            if len(line) > limits.FEATURE_CHARACTERS or len(features) == limits.FEATURES:
                most = f"{limits.FEATURES:,} features of {limits.FEATURE_CHARACTERS:,} characters"
                raise InputError(f"The limit is {most}.")
            features[name] = {}
            for factor, table in _terms(model, terms):
                features[name][factor] = features[name].get(factor, 0) + table
        except InputError as error:
            raise InputError(f"Features, line {number}: {error}") from None
    if not features:
        raise InputError("Log-linear potentials need at least one feature.")
    return features


def usual_features(model: FactorGraph) -> str:
    """Two features that suit most models, as a start for the user's own."""
    lines = ["agree = *(same)"] * any(len(factor.scope) > 1 for factor in model.factors)
    for factor in [f for f in model.factors if f.scope][: 2 - len(lines)]:
        pattern = ", ".join([model.variables[factor.scope[0]][0], *"_" * (len(factor.scope) - 1)])
        lines.append(f"{'lean' if 'bias' in ''.join(lines) else 'bias'} = {factor.name}({pattern})")
    return "\n".join(lines)


def renamed_features(
    model: FactorGraph,
    text: str,
    factors: Mapping[str, str],
    states: Mapping[str, Mapping[str, str]],
) -> str:
    """The same features, once some of the model's factors, or of a variable's states, are renamed.

    A `*` term that names such a state is spelled out, since other variables may share it.
    """
    touched = {name for names in states.values() for pair in names.items() for name in pair}

    def rewritten(term: re.Match[str]) -> str:
        target, pattern = term[3].strip(), [word.strip() for word in term[4].split(",")]
        if target not in factors and touched.isdisjoint(pattern):
            return term[0]
        named = (factor for factor in model.factors if target in ("*", factor.name))
        terms = []
        for factor in (f for f in named if _picked(model, f, pattern) is not None):
            places = zip(factor.scope, pattern, strict=False)
            words = ", ".join(states.get(v, {}).get(word, word) for v, word in places)
            scale = f"{term[2]} * " if term[2] else ""
            terms.append(f"{scale}{factors.get(factor.name, factor.name)}({words})")
        signed = "".join(f"{term[1] or '+'} {part} " for part in terms)
        return (signed if term[1] else signed.removeprefix("+ ")) or term[0]

    def line_of(line: str) -> str:
        name, equals, terms = line.partition("=")
        found = [] if name.lstrip().startswith("#") else list(_found(terms))
        new = [rewritten(term) for term in found]
        if new == [term[0] for term in found]:
            return line
        return f"{name}{equals} {''.join(new).lstrip()}{terms[found[-1].end() :]}".rstrip()

    _check_size(model, text)
    return "\n".join(map(line_of, text.split("\n")))


def _check_size(model: FactorGraph, text: str) -> None:
    """A `*` stands for every factor, so a short text can ask for many tables."""
    limits.check_typed(text)
    sizes = {factor.name: factor.table.size for factor in model.factors}
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
    targets = [term[3].strip() for line in lines for term in _found(line.partition("=")[2])]
    stars = targets.count("*")
    terms = stars * len(sizes) + len(targets) - stars
    entries = stars * sum(sizes.values()) + sum(sizes.get(target, 0) for target in targets)
    subject = "With each * spelled out, the features have"
    limits.refuse_above(limits.FEATURE_TERMS, terms, subject, "terms")
    limits.refuse_above(limits.IMPORTED_ENTRIES, entries, subject, "entries in all")


def _found(text: str) -> Iterator[re.Match[str]]:
    """The terms that the text starts with."""
    place = 0
    while (term := _TERM.match(text, place)) and (term[1] or not place):
        yield term
        place = term.end()


def _terms(model: FactorGraph, text: str) -> Iterator[tuple[str, Floats]]:
    place = 0
    for term in _found(text):
        place, pattern = term.end(), [word.strip() for word in term[4].split(",")]
        scale, target = float(term[2] or 1) * (-1 if term[1] == "-" else 1), term[3].strip()
        factors = model.factors if target == "*" else [model.factor(target)]
        fitting = [
            (f.name, table) for f in factors if (table := _picked(model, f, pattern)) is not None
        ]
        if not fitting:
            wanted = "" if target == "*" else _wanted(model, factors[0])
            raise InputError(
                f"({term[4]}) fits no entry of {'any factor' if target == '*' else target}.{wanted}"
            )
        yield from ((name, scale * table) for name, table in fitting)
    if place < len(text):
        raise InputError(f"{quoted(text[place:])} is not a term such as + FACTOR(states).")


def _picked(model: FactorGraph, factor: Factor, pattern: list[str]) -> Floats | None:
    states = [model.variables[name] for name in factor.scope]
    if pattern in (["same"], ["different"]) and len(states) > 1:
        same = np.zeros(factor.table.shape)
        same[(np.arange(min(same.shape)),) * same.ndim] = 1
        return same if pattern == ["same"] else 1 - same
    if len(pattern) != len(states) or any(
        w != "_" and w not in s for w, s in zip(pattern, states, strict=True)
    ):
        return None
    table = np.zeros(factor.table.shape)
    table[
        tuple(s.index(w) if w in s else slice(None) for w, s in zip(pattern, states, strict=True))
    ] = 1
    return table


def _wanted(model: FactorGraph, factor: Factor) -> str:
    parts = [f"{name} ({listing(model.variables[name], 'or')})" for name in factor.scope]
    return f" It takes {counted(len(parts), 'state')}: {'; '.join(parts)}."
