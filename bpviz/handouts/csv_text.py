"""CSV text in which a spreadsheet runs no name as a formula."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from bpviz.formats.observations import csv_cells
from bpviz.formats.typed.sequences import write_names


@lru_cache(maxsize=1 << 16)
def cell(*names: str) -> str:
    """One cell that holds a name, or a list of names."""
    return csv_cells([names[0] if len(names) == 1 else write_names(names)])[0]


def csv_file(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The text of a CSV file. The header has names; the rows hold what `cell` gives."""
    text = "\n".join([",".join(map(cell, header)), *map(",".join, rows), ""])
    # Without the mark, Excel reads the file in a local code page.
    return text if text.isascii() else f"\ufeff{text}"
