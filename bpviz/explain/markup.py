"""Explanations as data that the player draws. Users' names are only ever leaves of text in it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

Rich = list[Any]
"""Text with marks: a list of strings and of `[mark, *children]` lists."""
Block = dict[str, Any]

MOST_ROWS = 600
_MOST_NAMES = 5


def mark(kind: str, *children: Any) -> Rich:
    """`kind` is sub, sup, name, strong, struck, under, or a role that has a colour."""
    return [kind, *children]


def name(text: str) -> Rich:
    return mark("name", text)


def shortened(text: str, most: int = 14) -> str:
    """Cut from the middle, because names that begin alike tend to differ at the end."""
    return text if len(text) <= most else f"{text[: most - 5].rstrip()}…{text[-4:]}"


def symbol(letter: str, *of: str) -> Rich:
    """`ψ_A`, or `μ_{A→x}` for two names."""
    return [letter, mark("sub", "→".join(map(shortened, of)))]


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
    """`tone` is plain, quiet, kicker, good or warning."""
    return {"type": "text", "text": list(parts), "tone": tone}


def formula(*parts: Any) -> Block:
    return {"type": "formula", "text": list(parts)}


def tables(*shown: Block) -> Block:
    return {"type": "tables", "tables": list(shown)}


def table(
    variables: Mapping[str, Sequence[str]],
    label: Rich,
    scope: Sequence[str],
    cells: list[str],
    role: str = "",
) -> Block:
    axes = [{"name": variable, "states": variables[variable]} for variable in scope]
    return {"label": label, "axes": axes, "cells": cells, "role": role}


def sheet(
    header: Sequence[Any], rows: Iterable[Sequence[Any]], keys: Sequence[str] = (), note: str = ""
) -> Block:
    """Rows of text or marked text. With `keys`, each row is a button that shows that panel.

    The `note` goes underneath, and says what was left out.
    """
    shown = list(islice(rows, MOST_ROWS + 1))
    if len(shown) > MOST_ROWS:
        note = f"{note} Only the first {MOST_ROWS} rows are shown.".strip()
    return {
        "type": "sheet",
        "header": header,
        "rows": shown[:MOST_ROWS],
        "keys": keys,
        "note": note,
    }


def first_of(shown: int, total: int, things: str) -> list[Block]:
    """A line to go under a list that was cut short, or nothing if it is whole."""
    said = f"Only the first {shown:,} of the {total:,} {things} are shown."
    return [text(said, tone="quiet")] if shown < total else []


def heading(words: str) -> Block:
    return text(words, tone="kicker")


def choices(options: Iterable[tuple[Rich, str]], chosen: str = "") -> Block:
    """Buttons that show other panels of the same step: a label and a key for each."""
    buttons = [{"label": label, "key": key, "chosen": key == chosen} for label, key in options]
    return {"type": "choices", "options": buttons}


def actions(options: Iterable[tuple[str, Block]]) -> Block:
    """Buttons that perform operations."""
    buttons = [{"label": [label], "operation": operation} for label, operation in options]
    return {"type": "choices", "options": buttons}


def aside(title: str, *blocks: Block) -> Block:
    return {"type": "aside", "heading": title, "blocks": list(blocks)}


def panel(kicker: str, sentence: Rich, blocks: Iterable[Block], *focus: Block) -> Block:
    """What the player says at one step. `focus` tells each stage what to light up."""
    return {"kicker": kicker, "sentence": sentence, "blocks": list(blocks), "focus": list(focus)}
