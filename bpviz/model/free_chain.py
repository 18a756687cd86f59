"""A chain of free potentials over a sentence: a unary factor for each word, named after it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bpviz.errors import InputError
from bpviz.model.chain import START, STOP, Chain
from bpviz.model.graph import Factor, FactorGraph
from bpviz.model.hmm import continued, in_place_of


def takes_words(chain: Chain) -> bool:
    """Whether a sentence can stand for the chain without dropping anything from it."""
    alike = len({chain.states(position) for position in range(len(chain))}) == 1
    plain = all(len(sides) <= 1 and all(len(f.scope) == 1 for f in sides) for sides in chain.sides)
    return alike and plain


def with_words(chain: Chain, words: Sequence[str | None]) -> FactorGraph:
    """Known words keep their tables and new ones start at ones. None is a position with no factor.

    A longer chain repeats its last transition.
    """
    if not words:
        raise InputError("The sequence is empty: position 1 needs a word.")
    model, states = chain.model, chain.states(0)
    known = {side.name: side.table for sides in chain.sides for side in sides}
    links = [link.name for link in chain.crossings[1:-1] if link]
    taken = {*model.variables, *(factor.name for factor in model.factors), *filter(None, words)}
    hidden = continued(chain.variables, len(words), "X", taken)
    moves = continued(links, len(words) - 1, "trans", taken, first=2)
    factors = []
    for gap, name in enumerate(moves, start=1):
        table = chain.crossing(min(gap, len(chain) - 1)) if links else np.ones((len(states),) * 2)
        factors.append(Factor(name, hidden[gap - 1 : gap + 1], table))
    for end, variable in ((chain.crossings[0], hidden[0]), (chain.crossings[-1], hidden[-1])):
        factors += [Factor(end.name, [variable], end.table)] if end else []
    # A word that comes again, or that names another factor, is told apart as "the#2".
    uses = Counter([START, STOP, *(name.casefold() for name in moves)])
    by_word = {name.partition("#")[0]: table for name, table in reversed(known.items())}
    for variable, word in zip(hidden, words, strict=True):
        if word:
            uses[word.casefold()] += 1
            name = word if uses[word.casefold()] == 1 else f"{word}#{uses[word.casefold()]}"
            table = known.get(name, by_word.get(word, np.ones(len(states))))
            factors.append(Factor(name, [variable], table))
    rebuilt = FactorGraph(dict.fromkeys(hidden, states), factors, about=model.about)
    return in_place_of(model, rebuilt, hidden)
