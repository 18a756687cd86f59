"""Explanations as data that the player draws. Users' names are only ever leaves of text in it."""

from collections.abc import Iterable, Sequence
from typing import Any

Rich = list[Any]
"""Text with marks: a list of strings and of `[mark, *children]` lists."""
Block = dict[str, Any]

_MOST_NAMES = 4


def mark(kind: str, *children: Any) -> Rich:
    """`kind` is sub, sup, name, strong, struck, under, or a role that has a colour."""
    return [kind, *children]


def name(text: str) -> Rich:
    return mark("name", text)


def joined(items: Iterable[Any], separator: str) -> Rich:
    return [part for item in items for part in (separator, item)][1:]


def prose(items: Sequence[Any]) -> Rich:
    """`a, b and c`, cut short if long."""
    shown = list(items)
    if len(shown) > _MOST_NAMES:
        shown[_MOST_NAMES - 1 :] = [f"{len(shown) - _MOST_NAMES + 1} others"]
    return shown if len(shown) < 2 else [*joined(shown[:-1], ", "), " and ", shown[-1]]


def names(texts: Sequence[str]) -> Rich:
    return prose([name(text) for text in texts])


def text(*parts: Any, tone: str = "plain") -> Block:
    """`tone` is plain, quiet, good or warning."""
    return {"type": "text", "text": list(parts), "tone": tone}


def formula(*parts: Any) -> Block:
    return {"type": "formula", "text": list(parts)}


def tables(*shown: Block) -> Block:
    return {"type": "tables", "tables": list(shown)}


def aside(heading: str, *blocks: Block) -> Block:
    return {"type": "aside", "heading": heading, "blocks": list(blocks)}


def panel(kicker: str, sentence: Rich, blocks: Iterable[Block], *focus: Block) -> Block:
    """What the player says at one step. `focus` tells each stage what to light up."""
    return {"kicker": kicker, "sentence": sentence, "blocks": list(blocks), "focus": list(focus)}
