"""A list of numbers, as people type or paste one."""

import re

from bpviz.errors import InputError

_BETWEEN = re.compile(r"[ \t\r\n;()\[\]{}\ufeff]+")


def split_numbers(text: str) -> list[str]:
    """The items of a list. A comma is a decimal mark only where something else parts the items."""
    words = [word for word in _BETWEEN.split(text) if word]
    inner = [word.strip(",") for word in words]
    if len(words) == 1 or any(w.count(",") > 1 or ("," in w and "." in w) for w in inner):
        return [item for word in words for item in word.split(",") if item]
    if inner != words and any("," in word for word in inner):
        raise InputError(
            "The commas could be decimal marks or separators. Separate the numbers with spaces or "
            "semicolons, or write decimals with a point."
        )
    return [word for word in inner if word]
