"""A class list: a name on each line, or a gradebook's CSV file with a column of names."""

import csv
import re

from bpviz.errors import InputError, quoted

_WHOLE = ("name", "student", "studentname", "fullname", "names", "students")
_FIRST = ("firstname", "givenname", "forename", "first")
_LAST = ("lastname", "surname", "familyname", "last")
_HEADER_ROWS = 10
# Canvas puts these among the students.
_NOT_STUDENTS = ("pointspossible", "studenttest")


def read_roster(text: str) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip(",;\t ")]
    try:
        names = _under_a_header(lines)
        names = [_whole_line(line) for line in lines] if names is None else names
    except csv.Error:
        raise InputError("The roster is neither a list of names nor a CSV file.") from None
    if not (names := [" ".join(name.split()) for name in names if name.strip()]):
        raise InputError("The roster has no names.")
    return names


def _under_a_header(lines: list[str]) -> list[str] | None:
    for top, line in enumerate(lines[:_HEADER_ROWS]):
        separator = max(",;\t", key=line.count)
        header = [_folded(cell) for cell in next(csv.reader([line], delimiter=separator))]
        whole, first, last = (
            [header.index(title) for title in titles if title in header][:1]
            for titles in (_WHOLE, _FIRST, _LAST)
        )
        if columns := first + last if first and last else whole + last:
            # Under a lone heading, the comma of "Lovelace, Ada" is part of the name.
            if len(header) == 1:
                return [_whole_line(row) for row in lines[top + 1 :]]
            rows = csv.reader((f"{row}\n" for row in lines[top + 1 :]), delimiter=separator)
            names = (" ".join(row[c] for c in columns if c < len(row)) for row in rows)
            return [name for name in names if _folded(name) not in _NOT_STUDENTS]
    return None


def _whole_line(line: str) -> str:
    cells = next(csv.reader([line], delimiter=max(",;\t", key=line.count), skipinitialspace=True))
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) > 3 or (len(filled) > 1 and re.search(r"[\d@]", line)):
        raise InputError(
            f"The line {quoted(line)} has several columns. Head the column of names Name, "
            "or two columns First name and Last name."
        )
    return ", ".join(filled)


def _folded(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())
