"""Reading and writing users' files, of any format."""

import base64
import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from bpviz import limits
from bpviz.errors import InputError, check_type

_Read = TypeVar("_Read")

AnyPath = str | os.PathLike[str]


def checked_path(path: AnyPath) -> Path:
    """The path that a user gave, if a file could have it."""
    check_type("The path", path, str | os.PathLike, "a file's name")
    if not str(path) or "\0" in str(path):
        raise InputError(f"{str(path)!r} cannot be a file's name.")
    return Path(path)


@contextmanager
def explaining(verb: str, path: AnyPath) -> Iterator[None]:
    """Turn the system's refusal to read or write this file into a sentence."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {path}: {error.strerror}.") from None


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """Put this file's name before any error in what it holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_bytes(path: AnyPath, reader: Callable[[bytes], _Read], most: int | None = None) -> _Read:
    """What `reader` makes of a file of up to `most` bytes, with the file named in any error."""
    most = most or limits.FILE_BYTES
    with explaining("read", path), checked_path(path).open("rb") as file:
        content = file.read(most + 1)
    limits.refuse_above(most, len(content), f"{path} has at least", "bytes")
    with naming(path):
        return reader(content)


def encoded(content: str | bytes) -> bytes:
    """A file's bytes as bpviz writes them: UTF-8, with the same line ends on every system."""
    return content if isinstance(content, bytes) else content.encode(errors="replace")


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, so that no work is done for it first."""
    with explaining("write", path):
        if not path.parent.is_dir():
            raise OSError(errno.ENOENT, "there is no such folder")
        if path.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write all of these files whole, or leave every one as it was.

    Each is written under a temporary name, and none is renamed until the last is complete.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            check_writable(path)
            with explaining("write", path):
                if path.exists() and not path.is_file():
                    # A pipe or a device must be written to, not replaced.
                    path.write_bytes(encoded(content))
                    continue
                target = Path(os.path.realpath(path))
                drafts[target] = target.with_name(f".bpviz-{secrets.token_hex(8)}.tmp")
                _write_draft(drafts[target], encoded(content), target)
        for target, draft in drafts.items():
            with explaining("write", target):
                draft.replace(target)
    finally:
        for draft in filter(os.path.lexists, drafts.values()):
            draft.unlink()


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    with draft.open("xb") as file:
        if replacing := target.exists():
            shutil.copymode(target, draft)
        file.write(content)
        if replacing:
            file.flush()
            os.fsync(file.fileno())


def uploaded(content: str) -> bytes:
    """The bytes of a file that the browser sent in base 64, if it is within the app's limit."""
    try:
        data = base64.b64decode(content)
    except ValueError:
        raise InputError("The file did not arrive whole; open it again.") from None
    limits.refuse_above(limits.APP_FILE_BYTES, len(data), "The file has", "bytes")
    return data
