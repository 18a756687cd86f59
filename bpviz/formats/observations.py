"""Examples to learn from, as CSV or a data frame: a row for each, and a column per variable."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from operator import getitem
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats, Ints
from bpviz.arguments import explains_types
from bpviz.errors import InputError, check_type, counted, listing, quoted, suggestion
from bpviz.formats.csv_text import NUMBER, as_text, declared_separator, in_quotes, strict_rows
from bpviz.formats.text import decoded
from bpviz.model.graph import FactorGraph

if TYPE_CHECKING:
    import pandas

# Commas come last: where the header has no separator, the comma of `1,0` is a decimal mark.
_SEPARATORS = ";\t,"
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([., ])[0-9]{3}(?:\1[0-9]{3})*")
_TOTALS = re.compile(r"(?:grand |sub-?)?(?:totals?|sum|average|mean) ?:?")
_WEIGHT_HEADINGS = ("count", "counts", "n", "freq", "frequency", "weight")

_Cells = Sequence[str]


class Examples(NamedTuple):
    """Data to learn from."""

    rows: Ints
    """State numbers, with a column for each of the model's variables."""
    weights: Floats | None = None
    """How many times each row was seen, if that is not once."""

    def repeated(self) -> Ints:
        """The rows, each as many times as it was seen."""
        if self.weights is None:
            return self.rows
        if (self.weights % 1).any():
            raise InputError("The rows' weights are not whole numbers; read_examples keeps them.")
        cells = int(self.weights.sum()) * self.rows.shape[1]
        limits.refuse_above(limits.DATA_BYTES, cells, "The counts come to", "cells")
        return self.rows.repeat(self.weights.astype(np.intp), axis=0)


@explains_types
def read_observations(model: FactorGraph, content: bytes | str) -> Ints:
    """State numbers, with a row for each example and a column for each of the model's variables."""
    return read_examples(model, content).repeated()


@explains_types
def from_frame(model: FactorGraph, frame: "pandas.DataFrame") -> Ints:
    """As `read_observations`, from a pandas DataFrame."""
    return examples_in_frame(model, frame).repeated()


@explains_types
def read_examples(model: FactorGraph, content: bytes | str) -> Examples:
    """The rows of a CSV file, with their weights if it has a column such as `count`."""
    unit = "bytes" if isinstance(content, bytes) else "characters"
    limits.refuse_above(limits.DATA_BYTES, len(content), "The file has", unit)
    header = _find_header(model, decoded(content, "Save the data as CSV."))
    columns = _Columns(model, header.cells, f"Row {header.row}, the header,", header.separator)
    for number, cells in enumerate(header.above, start=1):
        if columns.resemble_example(cells):
            raise InputError(
                f"Row {number} looks like an example, but is above the header in row "
                f"{header.row}. Move the header to the top."
            )
    return columns.read(_filled_rows(header))


def examples_in_frame(model: FactorGraph, frame: "pandas.DataFrame") -> Examples:
    """As `read_examples`, from a pandas DataFrame. An error names a row by its index.

    An empty row is refused here, because pandas may have made it out of states such as `NA`.
    """
    import pandas

    check_type("The data", frame, pandas.DataFrame, "a pandas DataFrame")
    # The index goes in as an unnamed first column, which is where a totals row has its label.
    columns = _Columns(model, ["", *map(str, frame.columns)], "The data frame")
    labels = [str(label) for label in frame.index]
    texts = [np.where(cells.isna(), "", cells.astype(str)).tolist() for _, cells in frame.items()]
    names = (f"with index {label}" for label in labels)
    return columns.read(zip(names, zip(labels, *texts, strict=True), strict=True))


@explains_types
def write_observations(model: FactorGraph, rows: Ints, weights: Floats | None = None) -> str:
    """CSV text with these rows of state numbers, and a column for their weights if given."""
    sizes = [len(states) for states in model.variables.values()]
    if (
        rows.dtype.kind not in "iu"
        or rows.shape[1:] != (len(sizes),)
        or ((rows < 0) | (rows >= sizes)).any()
    ):
        raise InputError("Each row must hold the number of one state for each variable.")
    cells = [[*map(in_quotes, as_text(states))] for states in model.variables.values()]
    lines = [",".join(map(in_quotes, as_text(list(model.variables))))]
    lines += (",".join(map(getitem, cells, row)) for row in rows.tolist())
    if weights is not None:
        spellings = (*_WEIGHT_HEADINGS, *map(str.upper, _WEIGHT_HEADINGS))
        heading = next(name for name in spellings if name not in model.variables)
        column = [heading, *(repr(weight).removesuffix(".0") for weight in weights.tolist())]
        lines = [f"{line},{cell}" for line, cell in zip(lines, column, strict=True)]
    return "\n".join([*lines, ""])


def renamed(
    model: FactorGraph, text: str, variable: str, name: str, states: Mapping[str, str]
) -> str:
    """CSV text that follows a rename: `variable` becomes `name`, and `states` maps old to new.

    `model` is the one before the rename. Text with no column for the variable comes back as it is.
    """
    try:
        header = _find_header(model, decoded(text))
        rows = [[*header.cells], *header.rows_below()]
    except (InputError, csv.Error):
        return text
    variables, wanted = _variable_spellings(model), [list(model.variables).index(variable)]
    places = [place for place, cell in enumerate(rows[0]) if variables.fitting(cell) == wanted]
    if not places:
        return text
    # An exact heading comes first: beside a variable N, a column n holds the weights.
    place = min(places, key=lambda place: rows[0][place].strip() != variable)
    old = model.variables[variable]
    known, new = _Spellings(old), [*as_text([states.get(state, state) for state in old])]
    rows[0][place] = next(as_text([name]))
    for cells in rows[1:]:
        if place < len(cells) and len(fitting := known.fitting(cells[place])) == 1:
            cells[place] = new[fitting[0]]
    written = (header.separator.join(map(in_quotes, row)) + "\n" for row in rows)
    return "".join([*header.lines_above, *written])


def _tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _shown(cell: str) -> str:
    return quoted(cell if cell.isprintable() else repr(cell)[1:-1])


def _value(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


class _Spellings(dict[str, int]):
    """The place of each name by any spelling that fits it alone. Spellings met are remembered."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._tidy: defaultdict[str, set[int]] = defaultdict(set)
        self._loose: defaultdict[str | Decimal, set[int]] = defaultdict(set)
        for place, spellings in enumerate(zip(names, as_text(names), strict=True)):
            for spelling in spellings:
                self[spelling] = place
                tidy = _tidied(spelling)
                self._tidy[tidy].add(place)
                self._loose[_folded(tidy)].add(place)
                if (value := _value(_folded(tidy))) is not None:
                    self._loose[value].add(place)

    def __missing__(self, text: str) -> int:
        places = self.fitting(text)
        if len(places) != 1:
            raise KeyError(text)
        self[text] = places[0]
        return places[0]

    def fitting(self, text: str) -> list[int]:
        """The places of the names that the text could mean, by the strictest reading with any."""
        if text in self:
            return [self[text]]
        tidy = _tidied(text)
        folded = _folded(tidy)
        if places := self._tidy.get(tidy) or self._loose.get(folded):
            return sorted(places)
        values = [_value(folded)]
        if grouped := _THOUSANDS.fullmatch(folded):
            values.append(_value(folded.replace(grouped[1], "")))
        return sorted({p for v in values if v is not None for p in self._loose.get(v, ())})


def _variable_spellings(model: FactorGraph) -> _Spellings:
    if not model.variables:
        raise InputError("The model has no variables, so there are no columns to read.")
    return _Spellings(list(model.variables))


class _Header(NamedTuple):
    cells: _Cells
    separator: str
    above: Sequence[_Cells]
    lines_above: Iterator[str]
    lines_below: Iterator[str]

    @property
    def row(self) -> int:
        return len(self.above) + 1

    def rows_below(self) -> Iterator[list[str]]:
        return (cells for cells, _ in strict_rows("".join(self.lines_below), self.separator))


def _find_header(model: FactorGraph, text: str) -> _Header:
    """The first of the rows that name the most variables, under whichever separator."""
    # A spreadsheet hides the line that declares a separator, so that has no row number.
    declared, body = declared_separator(text)
    lines, separators = io.StringIO(body).readlines(), declared or _SEPARATORS
    variables = _variable_spellings(model)
    preamble = [f"sep={declared}\n"] if declared else []
    ranked: list[tuple[tuple[int, int, bool], _Header]] = []
    for separator in separators:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        above: list[_Cells] = []
        start = 0
        # The wrong separator can make nonsense of a sound file.
        with suppress(csv.Error):
            for cells in islice(reader, limits.HEADER_ROW):
                named = len({place for cell in set(cells) for place in variables.fitting(cell)})
                if named:
                    top = chain(preamble, islice(lines, start))
                    rest = islice(lines, reader.line_num, None)
                    header = _Header(cells, separator, tuple(above), top, rest)
                    ranked.append(((named, -header.row, len(cells) > 1), header))
                if named == len(model.variables):
                    break
                above.append(cells)
                start = reader.line_num
    if not ranked:
        filled = (line.strip() for line in lines if line.strip(separators + " \n"))
        first = next(filled, "")
        cells = first.split(max(separators, key=first.count))
        found = listing([_shown(cell.strip(' "')) for cell in cells if cell.strip(' "')])
        raise InputError(
            f"The data has no header with the model's variables. One of its first "
            f"{limits.HEADER_ROW} rows must name {listing(list(model.variables))}. "
            + (f"Its first row has {found}." if found else "It is empty.")
        )
    return max(ranked, key=lambda entry: entry[0])[1]


def _filled_rows(header: _Header) -> Iterator[tuple[int, _Cells]]:
    number = header.row
    try:
        for number, cells in enumerate(header.rows_below(), header.row + 1):
            if any(map(str.strip, cells)):
                yield number, cells
    except csv.Error:
        raise InputError(
            f"Row {number + 1} has a quotation mark that does not close at the end of its cell, "
            f"or a cell of more than {csv.field_size_limit():,} characters."
        ) from None


class _Columns:
    """Which column holds each variable, and how its cells are read."""

    def __init__(
        self, model: FactorGraph, header: _Cells, subject: str, separator: str = ","
    ) -> None:
        self._model, self._separator = model, separator
        self._variables = _variable_spellings(model)
        self._weight_place = self._weight_column(header, subject)
        self._places = self._placed(header, subject)
        self._width = max(place for place, cell in enumerate(header) if cell.strip()) + 1
        shared_names = cache(_Spellings)
        self._states = [shared_names(tuple(states)) for states in model.variables.values()]

    def _weight_column(self, header: _Cells, subject: str) -> int | None:
        """A heading such as `n` is a variable's, unless that has a column of its own."""
        exact = {self._variables[c.strip()] for c in header if c.strip() in self._model.variables}
        places = [
            place
            for place, cell in enumerate(header)
            if _folded(cell.strip()) in _WEIGHT_HEADINGS
            and cell.strip() not in self._model.variables
            and exact.issuperset(self._variables.fitting(cell))
        ]
        if len(places) > 1:
            found = listing([_shown(header[place]) for place in places])
            raise InputError(f"{subject} has {found}, but only one column can weigh the rows.")
        return places[0] if places else None

    def _placed(self, header: _Cells, subject: str) -> list[int]:
        names = list(self._model.variables)
        places: dict[str, int] = {}
        others = []
        for place, cell in enumerate(header):
            if place == self._weight_place:
                continue
            fitting = [names[number] for number in self._variables.fitting(cell)]
            if len(fitting) != 1:
                others.append(cell.strip())
            elif (first := places.setdefault(fitting[0], place)) != place:
                raise InputError(
                    f"{subject} has two columns for {fitting[0]}, {_shown(header[first])} and "
                    f"{_shown(cell)}. Remove or rename one."
                )
        if missing := [name for name in names if name not in places]:
            rest = listing([_shown(cell) for cell in others if cell])
            hint = f" No variable goes by {rest}." if rest else ""
            raise InputError(f"{subject} has no column for {listing(missing, 'or')}.{hint}")
        return [places[name] for name in names]

    def read(self, rows: Iterable[tuple[int | str, _Cells]]) -> Examples:
        numbers: list[int] = []
        weights: list[float] = []
        label_columns = min(self._places)
        for row, cells in rows:
            if len(cells) > self._width:
                self._refuse_surplus(row, cells)
            try:
                numbers += map(getitem, self._states, map(cells.__getitem__, self._places))
            except LookupError:
                raise self._fault(row, cells) from None
            # Sums of states that are numbers can be states themselves.
            if _has_totals_label(cells[:label_columns]) and self._all_numbers(cells):
                raise _totals_error(row)
            if (place := self._weight_place) is not None:
                weights.append(self._weight(row, cells[place] if place < len(cells) else ""))
        if not numbers:
            raise InputError("The data has a header, but no examples under it.")
        if weights and sum(weights) < 1 / limits.ROW_WEIGHT:
            raise InputError("The rows' weights add up to 0, so there are no examples.")
        states = np.array(numbers, dtype=np.intp).reshape(-1, len(self._places))
        return Examples(states, np.array(weights) if weights else None)

    def _weight(self, row: int | str, cell: str) -> float:
        text = _folded(cell).strip()
        if grouped := _THOUSANDS.fullmatch(text):
            if grouped[1] == " " or text.count(grouped[1]) > 1:
                text = text.replace(grouped[1], "")
            # Where semicolons part the cells, a point may mark thousands.
            elif grouped[1] == "," or self._separator == ";":
                whole = text.replace(grouped[1], "")
                raise InputError(
                    f"Row {row}: The weight {_shown(cell)} could be thousands or a decimal. "
                    f"Write {whole} or {text}0."
                )
        weight = _value(text)
        if weight is None or not 0 <= weight <= limits.ROW_WEIGHT:
            found = _shown(cell) if text else "an empty cell"
            raise InputError(
                f"Row {row}: A row's weight is a number from 0 to {limits.ROW_WEIGHT:g}, not "
                f"{found}. If that column does not count the rows, rename it."
            )
        return float(weight)

    def resemble_example(self, cells: _Cells) -> bool:
        known = sum(map(bool, map(_Spellings.fitting, self._states, self._picked(cells))))
        return 2 * known > len(self._places)

    def _picked(self, cells: _Cells) -> list[str]:
        return [cells[place] if place < len(cells) else "" for place in self._places]

    def _all_numbers(self, cells: _Cells) -> bool:
        return all(NUMBER.fullmatch(cell.strip()) for cell in self._picked(cells))

    def _refuse_surplus(self, row: int | str, cells: _Cells) -> None:
        for column, cell in enumerate(cells[self._width :], start=self._width + 1):
            if cell.strip():
                raise InputError(
                    f"Row {row} has too many cells: {_shown(cell)} is in column {column:,}, but "
                    f"the header has {counted(self._width, 'column')}."
                )

    def _fault(self, row: int | str, cells: _Cells) -> InputError:
        picked = self._picked(cells)
        if all(number in self._variables.fitting(cell) for number, cell in enumerate(picked)):
            return InputError(f"Row {row} repeats the header. Remove it.")
        unread = [
            (variable, cell, fitting)
            for variable, states, cell in zip(
                self._model.variables, self._states, picked, strict=True
            )
            if len(fitting := states.fitting(cell)) != 1
        ]
        if _has_totals_label([*cells[: min(self._places)], *(cell for _, cell, _ in unread)]):
            return _totals_error(row)
        variable, cell, fitting = unread[0]
        states = self._model.variables[variable]
        if not cell.strip():
            cause = "The value is missing. Fill it in, or remove the row."
        elif fitting:
            meant = listing([quoted(states[number]) for number in fitting], "or")
            cause = f"{_shown(cell)} could be {meant}. Write it as the model does."
        else:
            cause = (
                f"{_shown(cell.strip())} is not a state of {variable}; its states are "
                f"{listing(states)}.{suggestion(cell.strip(), states)}"
            )
        return InputError(f"Row {row}, column {variable}: {cause}")


def _has_totals_label(cells: _Cells) -> bool:
    return any(_TOTALS.fullmatch(cell.strip().casefold()) for cell in cells)


def _totals_error(row: int | str) -> InputError:
    return InputError(f"Row {row} looks like a totals row, not an example. Remove it.")
