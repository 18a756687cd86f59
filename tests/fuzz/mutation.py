"""Seeded damage to valid input, and the one rule: the outcome is a result or an `InputError`.

`BPVIZ_FUZZ` multiplies the number of inputs, and `BPVIZ_SEED` gives other ones.
"""

import copy
import json
import os
import random
import re
import signal
import traceback
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from bpviz import InputError

LENGTH = float(os.environ.get("BPVIZ_FUZZ", "1"))
_CPU_SECONDS = 30

NUMBERS = [0, 0, 1, 1, 2, 3, -1, 0.5, -0.0, 7, 99, 1e-9, 1e9, 1e-99, 1e99, -1e99, 1e-160, 1e160]
NUMBERS += [1e-308, 5e-324, 1.7e308, 2**31, 2**63, 10**30, 10**400, float("nan"), float("inf")]
WORDS = [
    *map(str, NUMBERS),
    *"\"'`,;:|/\\#=+-*%?_.()[]{}<>&$^ \t\n\r\0\x0b\x1c\x85\xa0\u2028\ufeff²٣½−ßİ😀",
    *["", "", '""', "/*", "//", "\r\n", "\n\n", "1/0", "0/0", "1/3", "1,5", "1,000", "1e", "1e999"],
    *["1e-999", "1e-323", "1_0", "9" * 5000, "x" * 300, "null", "true", "real", "same", "\\ud800"],
]


def damaged_text(rng, text):
    pieces = re.findall(r"<[^<>\s]*>|[\w.]+|\s+|.", text) or [""]
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, kind = rng.randrange(len(pieces) + 1), rng.random()
        numbers = [place for place, piece in enumerate(pieces) if piece[:1].isdigit()]
        if kind < 0.25 and numbers:
            pieces[rng.choice(numbers)] = str(rng.choice(NUMBERS))
        elif kind < 0.35:
            stretch = "".join(pieces[at : at + rng.choice([1, 1, 2, 3, 9])])
            pieces.insert(at, stretch[:100] * rng.choice([1, 2, 30, 1500]))
        else:
            other = rng.choice(rng.choice([pieces or WORDS, WORDS]))
            pieces[at : at + rng.choice([0, 0, 1, 1, 1, 5, 999])] = [other]
    return "".join(pieces)


def damaged_bytes(rng, text):
    encoding = rng.choice(["utf-8"] * 30 + ["utf-8-sig", "utf-16", "cp1252"])
    content = bytearray(damaged_text(rng, text).encode(encoding, "replace"))
    if content and rng.random() < 0.05:
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


def damaged_value(rng, value):
    """A JSON value that is still JSON. Most changes keep a part's type, so as to get further."""
    holder = [copy.deepcopy(value)]
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        places = list(_places(holder))
        (owner, key), (donor, given) = rng.choice(places), rng.choice(places)
        old, kind = owner[key], rng.random()
        if kind < 0.6 and isinstance(old, int | float):
            owner[key] = rng.choice(NUMBERS)
        elif kind < 0.6 and isinstance(old, str):
            texts = [part[at] for part, at in places if isinstance(part[at], str)]
            owner[key] = rng.choice([rng.choice(texts), rng.choice(WORDS), damaged_text(rng, old)])
        elif kind < 0.7 and owner is not holder:
            del owner[key]
        elif kind < 0.8 and isinstance(owner, dict):
            owner[damaged_text(rng, key)] = owner.pop(key)
        elif kind < 0.9:
            owner[key] = copy.deepcopy(donor[given])
        else:
            deep = json.loads("[" * 90 + "]" * 90)
            others = [None, True, [], {}, [[]], [old], {"": old}, deep, "\ud800"]
            owner[key] = rng.choice([*others, rng.choice(NUMBERS), rng.choice(WORDS)])
    return holder[0]


def rescaled(rng, document):
    """A model whose numbers span the range of a float. Equal ones stay equal, as symmetry needs."""
    share, largest = rng.choice([0.1, 0.3, 0.9]), rng.choice([20, 100, 308])

    @cache
    def other(text):
        scale = 10 ** rng.choice([rng.uniform(-largest, largest), largest, -largest, -323, -999])
        return float(text) * (scale if rng.random() < share else 1)

    parts = {key: document[key] for key in ("factors", "evidence") if key in document}
    return document | json.loads(json.dumps(parts), parse_int=other, parse_float=other)


def damaged_json(rng, value):
    if rng.random() < 0.2:
        return damaged_bytes(rng, json.dumps(value))
    return json.dumps(damaged_value(rng, value)).encode()


def _places(owner):
    for key in owner if isinstance(owner, dict) else range(len(owner)):
        yield owner, key
        if isinstance(owner[key], dict | list):
            yield from _places(owner[key])


def fuzz(make, read, rounds):
    """Give `read` many inputs from `make`, and report the shortest for each place that fails."""
    rng, faults, accepted = random.Random(os.environ.get("BPVIZ_SEED", "")), {}, 0
    for _ in range(int(rounds * LENGTH)):
        given = make(rng)
        try:
            with only_clear_errors():
                read(given)
                accepted += 1
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "bpviz" in Path(frame.filename).parts] or frames
            place = "".join(traceback.format_list(own[-2:]))
            report = f"{place}{error!r:.300}\nfrom {given!a:.2000}"
            faults[place] = min(report, faults.get(place, report), key=len)
    if faults:
        raise AssertionError("\n\n".join(faults.values()))
    assert accepted, "The samples must be valid, or nothing past the first check is tried."


@contextmanager
def only_clear_errors():
    """A warning is a fault, and so is a hang, which is judged by CPU time and not by the clock."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            yield
    except InputError as error:
        if not str(error).encode().strip():
            raise AssertionError("The refusal gives no cause.") from error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
