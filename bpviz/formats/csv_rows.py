"""CSV text as spreadsheets save it: what data files, corpora and rosters share."""

import csv
import io
import re
from collections.abc import Iterator

_DECLARED_SEPARATOR = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*\n', re.IGNORECASE)


def declared_separator(text: str) -> tuple[str, str]:
    """The separator that Excel's first line `sep=;` names, or "", and the text after that line."""
    declared = _DECLARED_SEPARATOR.match(text)
    return (declared[1], text[declared.end() :]) if declared else ("", text)


def strict_rows(text: str, separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, with the number of its last line. A stray quote raises `csv.Error`."""
    escaped = re.escape(separator)
    if re.search(rf'" +(?:{escaped}|$)', text, re.MULTILINE):
        # Strict reading keeps a stray quote from swallowing rows, but allows no space after one.
        quoted_cell = rf'(?<![^\n{escaped}])( *+"(?:[^"]++|"")*+") *'
        text = re.sub(quoted_cell, lambda match: match[1], text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    return ((cells, reader.line_num) for cells in reader)
