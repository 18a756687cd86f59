"""Sizes past which a hand-out is refused. docs/handouts.md states them for users."""

from typing import NamedTuple


class Room(NamedTuple):
    """How much of a run one page holds."""

    steps: int
    characters: int
    """Of its explanations, before compression."""
    extras: int
    """Panels of one kind that belong to no step: clicked messages, nodes or paths."""


FILE = Room(steps=5_000, characters=60_000_000, extras=1_500)
NOTEBOOK = Room(steps=600, characters=6_000_000, extras=300)

WORKSHEET_NODES = 300
WORKSHEET_TERMS = 20_000
VARIANTS = 2_000
TERMS_IN_ALL = 2_000_000
ROSTER_BYTES = 2_000_000
ROSTER_COLUMNS = 1_000
TRACE_ROWS = 5_000_000
