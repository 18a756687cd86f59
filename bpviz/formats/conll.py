"""Tagged corpora: CoNLL-U, and files with a word in the first column and its tag in the last."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from bpviz import limits
from bpviz.errors import InputError, counted, listing, quoted, suggestion
from bpviz.formats.disk import read_bytes
from bpviz.formats.words import LineError, at_line, decoded
from bpviz.learning.sentences import Sentence
from bpviz.model.graph import check_names
from bpviz.resources import ASSETS

CORPORA = ("parts-of-speech", "names")

_OPENING_LINES = 20
_CONLLU_COLUMNS = 10
_CONLLU_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_METADATA = re.compile(r"# +\w[\w. ]* = ")
_DOCUMENT_START = "-DOCSTART-"

_Token = tuple[int, str, str]
"""A line's number, its word and its tag."""


def read_corpus(content: bytes) -> list[Sentence]:
    limits.refuse_above(limits.DATA_BYTES, len(content), "The file has", "bytes")
    text = decoded(content).replace("\N{NO-BREAK SPACE}", " ")
    # The empty line ends the last sentence like any other.
    lines = [*text.split("\n"), ""]
    tokens = _conllu_tokens(lines) if _is_conllu(lines) else _column_tokens(lines)
    sentences = list(_sentences(tokens))
    if not sentences:
        raise InputError("The file has no sentences. Each line needs a word and then its tag.")
    return sentences


def load_corpus(source: str | os.PathLike[str]) -> list[Sentence]:
    """Read a file or, if there is no such file, the built-in corpus of that name."""
    path = Path(source)
    if str(source) in CORPORA and not path.is_file():
        path = ASSETS / "corpora" / f"{source}.txt"
    # Path.exists raises on a name that is too long.
    if not os.path.exists(path):  # noqa: PTH110
        hint = suggestion(str(source), CORPORA) or f" The built-in ones are {listing(CORPORA)}."
        raise InputError(f"There is no file or built-in corpus named {quoted(source)}.{hint}")
    return read_bytes(path, read_corpus, limits.DATA_BYTES)


def _cells(line: str) -> list[str]:
    """Tabs part the columns where there are any, so that a word can hold spaces."""
    if "\t" not in line.strip():
        return line.split()
    return list(filter(None, map(str.strip, line.split("\t"))))


def _plain_lines(lines: Iterable[str]) -> Iterator[str]:
    """The lines that cannot be comments, and so show the file's layout."""
    stripped = map(str.strip, lines)
    return (line for line in stripped if line and not line.startswith(("#", _DOCUMENT_START)))


def _is_conllu(lines: Sequence[str]) -> bool:
    opening = [_cells(line) for line in islice(_plain_lines(lines), _OPENING_LINES)]
    numbered = [cells for cells in opening if len(cells) > 2 and _CONLLU_ID.fullmatch(cells[0])]
    if any(len(cells) == _CONLLU_COLUMNS for cells in numbered[:2]):
        return True
    # Numbered words with columns missing must be refused, or the numbers would be read as words.
    return numbered == opening and {"1", "2"} <= {cells[0] for cells in numbered}


def _conllu_tokens(lines: Sequence[str]) -> Iterator[_Token | None]:
    """None stands for an empty line."""
    position = 0
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        if not line:
            position = 0
            yield None
        elif line[0] != "#":
            cells = line.split("\t") if "\t" in line else line.split()
            if len(cells) != _CONLLU_COLUMNS:
                raise LineError(
                    number,
                    f"CoNLL-U has {_CONLLU_COLUMNS} columns, parted by tabs, but this line has "
                    f"{len(cells):,}.",
                )
            label, word, tag = cells[0].strip(), cells[1].strip(), cells[3].strip()
            if label == str(position + 1):
                if not word or tag in ("", "_"):
                    lacking = f"{quoted(word)} has no UPOS tag" if word else "The word is missing"
                    raise LineError(number, f"{lacking} in column {4 if word else 2}.")
                position += 1
                yield number, word, tag
            elif label.isdigit() or not _CONLLU_ID.fullmatch(label):
                advice = " An empty line must end each sentence." if label == "1" else ""
                raise LineError(
                    number,
                    f"Expected word number {position + 1}, but found {quoted(label)}.{advice}",
                )


def _column_tokens(lines: Sequence[str]) -> Iterator[_Token | None]:
    """None stands for an empty line."""
    first = _cells(next(chain(_plain_lines(lines), filter(str.strip, lines)), ""))
    width = max(len(first), 2)
    for number, line in enumerate(lines, start=1):
        cells = _cells(line)
        if not cells or cells[0] == _DOCUMENT_START:
            yield None
        elif _METADATA.match(line):
            continue
        elif len(cells) == width:
            yield number, cells[0], cells[-1]
        elif len(cells) == 1:
            raise LineError(
                number,
                f"Expected a word and its tag, parted by a tab or spaces, but found only "
                f"{quoted(cells[0])}.",
            )
        else:
            raise LineError(
                number,
                f"This line has {counted(len(cells), 'column')}, but a line such as "
                f"{quoted(' '.join(first))} sets the file's width at {width}.",
            )


def _sentences(tokens: Iterable[_Token | None]) -> Iterator[Sentence]:
    words: list[str] = []
    tags: list[str] = []
    known_tags: set[str] = set()
    for token in tokens:
        if token is None:
            if words:
                yield Sentence(tuple(words), tuple(tags))
                words, tags = [], []
            continue
        line, word, tag = token
        words.append(word)
        tags.append(tag)
        if (
            tag not in known_tags
            or len(word) > limits.WORD_LENGTH
            or len(words) > limits.SENTENCE_WORDS
        ):
            known_tags.add(tag)
            with at_line(line):
                check_names([tag], "tag")
                _check_sizes(len(word), len(words), len(known_tags))


def _check_sizes(characters: int, words: int, tags: int) -> None:
    limits.refuse_above(limits.WORD_LENGTH, characters, "The word has", "characters")
    advice = "An empty line must end each sentence."
    limits.refuse_above(limits.SENTENCE_WORDS, words, "The sentence reaches", "words", advice)
    advice = "The word must come before its tag."
    limits.refuse_above(limits.TAGS, tags, "The corpus reaches", "different tags", advice)
