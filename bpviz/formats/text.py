"""The text in a user's file, and errors that name one of its lines."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager

from charset_normalizer import from_bytes

from bpviz.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY_FORMATS = {
    rb"(?s)PK\x03\x04.*(xl/workbook|opendocument\.spreadsheet)": "a spreadsheet's workbook",
    rb"(?s)PK\x03\x04.*word/document": "a Word document",
    rb"PK\x03\x04": "a ZIP archive",
    rb"\xd0\xcf\x11\xe0": "an Excel or Word file",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "a compressed file",
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "a rich text document",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x93NUMPY": "a NumPy array",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
}


class LineError(InputError):
    """A mistake on a known line of a file."""

    def __init__(self, line: int, cause: object) -> None:
        super().__init__(line, str(cause))

    def __str__(self) -> str:
        line, cause = self.args
        return f"Line {line}: {cause}"


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give this line to any error that has none yet."""
    try:
        yield
    except LineError:
        raise
    except InputError as error:
        raise LineError(line, error) from None


def decoded(content: bytes | str, advice: str = "Save it as plain text.") -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending in `\\n`.

    A file that is not text is refused, with `advice` on what to give in its place.
    """
    if isinstance(content, bytes):
        for signature, name in _BINARY_FORMATS.items():
            if re.match(signature, content):
                raise InputError(f"This seems to be {name}, which bpviz does not read. {advice}")
        # A file of numbers and symbols looks like noise, so the order decides and not the score.
        readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
        best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
        if best is None:
            raise LineError(1, f"The file is not text in UTF-8, UTF-16 or Windows-1252. {advice}")
        content = str(best)
        if "\0" in content:
            line = content.count("\n", 0, content.index("\0")) + 1
            raise LineError(line, f"The file has a null byte, so it is not plain text. {advice}")
    return content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
