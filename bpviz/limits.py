"""Sizes past which input is refused. docs/limits.md states them for users."""

from bpviz.errors import InputError

FILE_BYTES = 200_000_000
NODES = 1_000_000
NAME_LENGTH = 200
ARITY = 24
TABLE_ENTRIES = 2**24
TRACE_ENTRIES = 50_000_000
SAMPLED_STATES = 200_000_000
HOTTEST = 1e6

APP_FILE_BYTES = 10_000_000
APP_NODES = 5_000
APP_STATES = 1_024
APP_TABLE_ENTRIES = 2**14
APP_TOTAL_ENTRIES = 1_000_000
APP_POSITIONS = 1_000
APP_TRACE_ENTRIES = 400_000
COORDINATE = 1e6


def refuse_above(limit: int, amount: int, subject: str, unit: str, advice: str = "") -> None:
    if amount > limit:
        raise InputError(f"{subject} {amount:,} {unit}; the limit is {limit:,}. {advice}".strip())
