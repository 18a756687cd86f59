"""Splitting a typed sentence into words, in the way that a tagger's corpus was split."""

import re
from collections.abc import Callable, Container

_WORD_TEMPLATES = ("word", "previous", "next")
_ENDING = re.compile(r"(.+?)(n['’]t|['’](?:s|m|d|ll|re|ve))", re.IGNORECASE)
_PUNCTUATED = re.compile(r"(\W*)(.*?)(\W*)")
_MARK = re.compile(r"(\W)\1*")
_RUN_TOGETHER = re.compile(r"([,;:!?/—–]|\.{2,}|-{2,})(?=[^\W\d])")


def split_words(text: str, features: Container[str]) -> list[str]:
    """The words of `text`, going by the words that a tagger has `features` for.

    A word that the corpus has stays whole, as "U.S." may. From any other, punctuation is split
    off, and is dropped if the corpus has none. Hyphens, and endings such as "n't", are split off
    only if the corpus has them as words.
    """

    def known(word: str, templates: tuple[str, ...] = _WORD_TEMPLATES) -> bool:
        return any(f"{template}={word.lower()}" in features for template in templates)

    any_template = (*_WORD_TEMPLATES, "suffix2", "suffix3", "prefix", "shape")
    keeps_marks = any(known(mark, any_template) for mark in ".,!?")
    chunks = (
        part
        for chunk in text.split()
        for part in ([chunk] if known(chunk) else _RUN_TOGETHER.sub(r"\1 ", chunk).split())
    )
    words = (word for chunk in chunks for word in _split_chunk(chunk, known))
    return [word for word in words if keeps_marks or known(word) or re.search(r"\w", word)]


def _split_chunk(chunk: str, known: Callable[[str], bool]) -> list[str]:
    parts = _PUNCTUATED.fullmatch(chunk)
    if known(chunk) or not parts:
        return [chunk]
    before, word, after = parts.groups()
    if word and after.startswith(".") and known(f"{word}."):
        word, after = f"{word}.", after[1:]
    return [*_marks(before), *_split_word(word, known), *_marks(after)]


def _split_word(word: str, known: Callable[[str], bool]) -> list[str]:
    if known(word):
        return [word]
    if parts := _ENDING.fullmatch(word):
        for ending in (parts[2], parts[2].replace("’", "'")):
            if known(ending):
                return [*_split_word(parts[1], known), ending]
    return [part for part in (re.split("(-)", word) if known("-") else [word]) if part]


def _marks(punctuation: str) -> list[str]:
    """A repeated mark, such as "...", is one word."""
    return [found[0] for found in _MARK.finditer(punctuation)]
