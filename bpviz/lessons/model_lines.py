"""The line of a mistake in a model file: the end of its shortest start that has the mistake."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from bpviz.errors import InputError
from bpviz.formats.json_text import parse_json
from bpviz.formats.text import LineError, decoded

_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
# What comes later refers to what comes earlier.
_ORDER = {"variables": 0, "factors": 1}
_LISTS = ("variables", "factors", "evidence", "positions")

Reader = Callable[[str], object]


class _Member(NamedTuple):
    """Of an object or an array, by its places in the text."""

    key: str
    start: int
    value: int
    end: int


@contextmanager
def placing_in(content: bytes, read: Reader) -> Iterator[None]:
    """Give a line to the mistake that `read` finds in this file. One of syntax has its own."""
    try:
        yield
    except InputError as error:
        with suppress(ValueError, RecursionError):
            text = decoded(content)
            json.loads(text)
            place = _place(text, read, str(error))
            error = LineError(text.count("\n", 0, place) + 1, error)
        raise error from None


def _place(text: str, read: Reader, mistake: str) -> int:
    top = len(text) - len(text.lstrip())
    if _mistake(parse_json, text):
        return _innermost(text, top, mistake)
    if text[top] != "{":
        return top
    sections = sorted(_members(text, top), key=lambda s: _ORDER.get(s.key, len(_ORDER)))
    inner = {s: list(_members(text, s.value)) for s in sections if s.key in _LISTS}
    pieces = [piece for s in sections for piece in inner.get(s) or [s]]

    def has_it(count: int) -> bool:
        kept, parts = set(pieces[:count]), []
        for section in sections:
            if members := inner.get(section):
                body = ",".join(text[m.start : m.end] for m in members if m in kept)
                parts.append(text[section.start : section.value + 1] + body + text[section.end - 1])
            elif section in kept or section.key in _ORDER:
                parts.append(text[section.start : section.end])
        return _mistake(read, "{" + ",".join(parts) + "}") == mistake

    count = bisect_left(range(len(pieces)), True, key=has_it)
    if count:
        return pieces[count - 1].start
    return next((s.start for s in sections if s.key in _ORDER and not inner[s]), top)


def _innermost(text: str, at: int, mistake: str) -> int:
    """The smallest value that cannot be parsed by itself, or else the key that is repeated."""
    keys = set()
    for member in _members(text, at):
        if _mistake(parse_json, text[member.value : member.end]) == mistake:
            return _innermost(text, member.value, mistake)
        key = text[member.start : member.value].rstrip(": \t\r\n")
        if key and key in keys:
            return member.start
        keys.add(key)
    return at


def _members(text: str, at: int) -> Iterator[_Member]:
    def past(place: int) -> int:
        return found.end() if (found := _BETWEEN.match(text, place)) else place

    keyed, start = text[at] == "{", past(at + 1)
    while text[at] in "{[" and text[start] not in "}]":
        key, after = _DECODER.raw_decode(text, start) if keyed else ("", start)
        end = _DECODER.raw_decode(text, past(after))[1]
        yield _Member(key.strip().lower(), start, past(after), end)
        start = past(end)


def _mistake(read: Reader, text: str) -> str:
    try:
        read(text)
    except InputError as error:
        return str(error)
    return ""
