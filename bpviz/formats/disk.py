"""Reading a user's file, of any format."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bpviz import limits
from bpviz.errors import InputError

_Read = TypeVar("_Read")


def read_bytes(
    path: str | os.PathLike[str], reader: Callable[[bytes], _Read], most: int | None = None
) -> _Read:
    """What `reader` makes of a file of up to `most` bytes, with the file named in any error."""
    most = most or limits.FILE_BYTES
    try:
        with Path(path).open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    limits.refuse_above(most, len(content), f"{path} has at least", "bytes")
    try:
        return reader(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
