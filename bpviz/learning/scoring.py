"""How well predicted tags match the true ones."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import Ints
from bpviz.arguments import explains_types
from bpviz.errors import InputError
from bpviz.learning.sentences import Sentence


class Score(NamedTuple):
    """The share of words that are tagged right, and where the mistakes are."""

    accuracy: float
    entity_f1: float | None
    """Over whole entities, with their kind and both ends right. None unless the tags are BIO."""
    tags: tuple[str, ...]
    confusion: Ints
    """The true tag down, the predicted one across."""


@explains_types
def score(truth: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> Score:
    """Compare the predicted tags of some sentences with their true ones."""
    wanted = [sentence.tags for sentence in truth]
    if [*map(len, wanted)] != [*map(len, predicted)]:
        raise InputError("There must be one predicted tag for each word of each sentence.")
    tags = tuple(sorted({tag for row in (*wanted, *predicted) for tag in row}))
    if not tags:
        raise InputError("There are no tagged words to score.")
    place = {tag: number for number, tag in enumerate(tags)}
    down, across = ([place[tag] for row in rows for tag in row] for rows in (wanted, predicted))
    confusion = np.zeros((len(tags), len(tags)), np.intp)
    np.add.at(confusion, (down, across), 1)
    f1 = _f1(_entities(wanted), _entities(predicted)) if _are_bio(tags) else None
    return Score(float(confusion.trace() / confusion.sum()), f1, tags, confusion)


def _are_bio(tags: Sequence[str]) -> bool:
    marked = [tag for tag in tags if tag != "O"]
    return bool(marked) and all(tag.partition("-")[0] in ("B", "I") for tag in marked)


def _entities(rows: Iterable[Sequence[str]]) -> set[tuple[int, int, int, str]]:
    """Each one's sentence, first and last word, and kind. An I that continues none opens one."""
    found: list[tuple[int, int, int, str]] = []
    for number, row in enumerate(rows):
        for at, tag in enumerate(row):
            if tag == "O":
                continue
            continues = at and tag[0] == "I" and row[at - 1] != "O" and row[at - 1][2:] == tag[2:]
            found.append((number, found.pop()[1] if continues else at, at, tag[2:]))
    return set(found)


def _f1(wanted: set[tuple[int, int, int, str]], found: set[tuple[int, int, int, str]]) -> float:
    return 2 * len(wanted & found) / (len(wanted) + len(found))
