"""A chain of free potentials over a sentence: a unary factor for each word, named after it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.model.chains.chain import START, STOP, Chain, word_of
from bpviz.model.chains.hmm import continued, in_place_of
from bpviz.model.chains.spare import setting_aside, spare_tables, spare_transition
from bpviz.model.graph import Factor, FactorGraph

TAGGER = "tagger"
"""The key under which a model carries the tagger that weighs its words."""


def has_tagger(chain: Chain) -> bool:
    """Whether the chain is a sentence that was opened from a tagger, and still carries it."""
    return isinstance(chain.model.about.get(TAGGER), str) and takes_words(chain)


def takes_words(chain: Chain) -> bool:
    """Whether a sentence can stand for the chain without dropping anything from it."""
    alike = len({chain.states(position) for position in range(len(chain))}) == 1
    plain = all(len(sides) <= 1 and all(len(f.scope) == 1 for f in sides) for sides in chain.sides)
    return alike and plain


def with_words(
    chain: Chain, words: Sequence[str | None], tables: Sequence[Floats] = ()
) -> FactorGraph:
    """The chain over another sentence, in which None is a position with no factor.

    Known words keep their tables and new ones start at ones, unless `tables` has each position's.
    A longer chain repeats its last transition. Tables that the sentence has no place for are set
    aside in the model, so that they are there when their words come back.
    """
    if not words:
        raise InputError("The sequence is empty: position 1 needs a word.")
    model, states = chain.model, chain.states(0)
    known = spare_tables(model, "words", states, rank=1)
    known |= {side.name: side.table for sides in chain.sides for side in sides}
    last = chain.crossing(len(chain) - 1) if len(chain) > 1 else spare_transition(model, states)
    taken = {*model.variables, *(factor.name for factor in model.factors), *filter(None, words)}
    hidden = continued(chain.variables, len(words), "X", taken)
    moves = continued(chain.transition_names, len(words) - 1, "trans", taken, first=2)
    factors = []
    for gap, name in enumerate(moves, start=1):
        table = chain.crossing(gap) if gap < len(chain) else last
        factors.append(Factor(name, hidden[gap - 1 : gap + 1], table))
    for end, variable in ((chain.crossings[0], hidden[0]), (chain.crossings[-1], hidden[-1])):
        factors += [Factor(end.name, [variable], end.table)] if end else []
    # A word that comes again, or that names another factor, is told apart as "the#2".
    uses = Counter([START, STOP, *(name.casefold() for name in moves)])
    by_word = {word_of(name): table for name, table in reversed(known.items())}
    for t, (variable, word) in enumerate(zip(hidden, words, strict=True)):
        if word:
            uses[word.casefold()] += 1
            name = word if uses[word.casefold()] == 1 else f"{word}#{uses[word.casefold()]}"
            table = known.get(name, by_word.get(word, np.ones(len(states))))
            factors.append(Factor(name, [variable], tables[t] if tables else table))
    used = {factor.name for factor in factors}
    spare = {name: table for name, table in known.items() if name not in used and not tables}
    about = setting_aside(model, words=spare, transitions={} if moves else {"next": last})
    rebuilt = FactorGraph(dict.fromkeys(hidden, states), factors, about=about)
    return in_place_of(model, rebuilt, hidden)
