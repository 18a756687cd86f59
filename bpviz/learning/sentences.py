"""Tagged sentences: what a tagger learns from, and what it is scored on."""

from collections.abc import Sequence
from typing import NamedTuple

from bpviz.arguments import explains_types
from bpviz.errors import InputError, counted

_HELD_OUT_EVERY = 5


class Sentence(NamedTuple):
    """Some words, and the tag of each."""

    words: tuple[str, ...]
    tags: tuple[str, ...]


@explains_types
def split(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and those held out: the 5th, the 10th and so on."""
    if len(sentences) < _HELD_OUT_EVERY:
        raise InputError(
            f"The corpus has {counted(len(sentences), 'sentence')}, but it needs at least "
            f"{_HELD_OUT_EVERY}, so that one can be held out. An empty line ends a sentence."
        )
    training = list(sentences)
    held_out = slice(_HELD_OUT_EVERY - 1, None, _HELD_OUT_EVERY)
    del training[held_out]
    return training, list(sentences[held_out])
