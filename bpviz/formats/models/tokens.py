"""A text file as a stream of tokens that knows its line: what BIF, UAI and libDAI share."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Self

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, quoted
from bpviz.formats.text import LineError
from bpviz.formats.typed.weights import read_float


def plain_weight(word: str) -> float:
    """A weight as programs write it. Unlike a typed one, it has no fraction or decimal comma."""
    try:
        weight = math.nan if "_" in word else float(word)
    except ValueError:
        weight = math.nan
    if 0 < weight < math.inf:
        return weight
    if math.isnan(weight):
        raise InputError(f"{quoted(word)} is not a number such as 2, 0.25 or 1e-9.")
    if weight < 0:
        raise InputError(f"{quoted(word)} is negative, and weights must be 0 or more.")
    try:
        return abs(read_float(word))
    except InputError as error:
        raise InputError(f"{error}.") from None


class Tokens:
    """The tokens of a file, in order. Inside `with`, an error gets the last word's line."""

    def __init__(self, lines: Iterable[tuple[int, Iterable[str]]]) -> None:
        self.line = 1
        self._rest = self._flattened(lines)

    def _flattened(self, lines: Iterable[tuple[int, Iterable[str]]]) -> Iterator[str]:
        for self.line, words in lines:
            yield from words

    def __iter__(self) -> Iterator[str]:
        return self._rest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError) and not isinstance(error, LineError):
            raise LineError(self.line, error) from None

    def take(self, wanted: str) -> str:
        """The next word. `wanted` says what it should be, for the error if there is none."""
        word = next(self._rest, None)
        if word is None:
            raise InputError(f"The file ends where {wanted} should be.")
        return word

    def expect(self, wanted: str) -> None:
        """Take the next word, which must be this one in either letter case."""
        word = self.take(quoted(wanted))
        if word.lower() != wanted:
            raise unexpected(word, quoted(wanted))

    def whole_number(self, wanted: str) -> int:
        """Take the next word as a count or an index."""
        word = self.take(wanted)
        if not (word.isascii() and word.isdigit() and len(word) <= limits.INDEX_DIGITS):
            raise unexpected(word, f"{wanted} (a whole number)")
        return int(word)

    def weights(self, most: int | None = None) -> Floats:
        """The remaining words as weights, but no more than `most`."""
        return np.fromiter(map(plain_weight, islice(self._rest, most)), np.float64)

    def finish(self, last: str) -> None:
        """Refuse any word that is left. `last` says what should have ended the file."""
        for word in self._rest:
            raise InputError(f"The file goes on after {last}, with {quoted(word)}.")


def spaced_tokens(text: str) -> Tokens:
    """Tokens parted by white space. A comment starts at `#`, or is a line that starts with `c`."""
    lines = enumerate(text.split("\n"), start=1)
    split = ((number, line.partition("#")[0].split()) for number, line in lines)
    return Tokens((number, words) for number, words in split if words and words[0] != "c")


def unexpected(word: str, wanted: str) -> InputError:
    """The error for a word that stands where something else should."""
    shown = word.strip('"') if word.isprintable() else ascii(word)[1:-1]
    return InputError(f"Expected {wanted}, but found {quoted(shown)}.")
