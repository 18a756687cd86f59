"""JSON text, and sentences for what can be wrong with it or with what it holds."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import ValidationError

from bpviz import limits, progress
from bpviz.errors import InputError, quoted
from bpviz.formats.text import decoded
from bpviz.formats.typed.weights import read_float

_ALL_BUT_MARKS = bytes(set(range(256)) - set(b'[]{}"'))
_UP_OR_DOWN = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"The file's brackets are nested too deeply; the limit is {limits.NESTING} levels."


def parse_json(content: str | bytes) -> Any:
    """The value in a JSON file. One that could not be written out again is refused."""
    text = decoded(content)
    try:
        value = json.loads(text, object_pairs_hook=unique_keys, parse_float=read_float)
        if _SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
        depth = _depth(text.encode())
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InputError("The file is empty.") from None
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The file is not valid JSON: at {where}, {_advice(error)}.") from None
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])[1:-1]
        raise InputError(f"The file has {half}, which is only half of a character.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except InputError as error:
        raise InputError(f"The file cannot be read: {str(error).rstrip('.')}.") from None
    except ValueError:
        raise InputError("The file cannot be read: a number has too many digits.") from None
    if depth > limits.NESTING:
        raise InputError(_TOO_DEEP)
    return value


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's pairs as a dict. A repeated key is refused, not silently dropped."""
    progress.report("Reading the model", 0)
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the name {quoted(repeated)} is repeated, and names must differ.")
    return mapping


@contextmanager
def validating(subject: str) -> Iterator[None]:
    """Turn the first thing that pydantic objects to into an `InputError` about `subject`."""
    try:
        yield
    except ValidationError as error:
        raise InputError(_describe(error, subject)) from None


def _describe(error: ValidationError, subject: str) -> str:
    first = error.errors(include_url=False, include_input=False)[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return str(cause)
    path = [f"item {key + 1}" if isinstance(key, int) else quoted(key) for key in first["loc"]]
    place = f"In {subject}, {' of '.join(reversed(path))}" if path else subject.capitalize()
    if first["type"].startswith("missing"):
        return f"{place} is missing."
    if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{place} is an unknown key."
    if first["type"] == "json_invalid":
        return f"{place} is not valid JSON: {first['ctx']['error']}."
    expected = re.sub(r"^\w+ (?=should)", "", first["msg"]).replace("a valid ", "a ")
    expected = expected.replace("a integer", "a whole number").replace(" after validation", "")
    if first["type"] in ("model_type", "dict_type"):
        expected = "should be an object, in braces"
    return f"{place} {expected[0].lower()}{expected[1:]}."


def _depth(text: bytes) -> int:
    """Of valid JSON. Counting its brackets is many times quicker than walking its values."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _ALL_BUT_MARKS)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    steps = np.frombuffer(outside_strings.translate(_UP_OR_DOWN), np.int8)
    return int(steps.cumsum(dtype=np.int16).max(initial=0))


def _advice(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if not found:
        return "it ends before its brackets are closed"
    if found in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "remove the comma before the closing bracket"
    if found in "'“”‘’":
        return 'use straight double quotes (")'
    if found == "`":
        return "remove the lines of backticks around it"
    if found == "/":
        return 'comments are not allowed, and a fraction needs quotes ("1/3")'
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
