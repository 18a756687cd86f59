"""A block of cells, typed or pasted from a spreadsheet, laid over a table.

The table is seen as the editor shows it: the last variable runs across, the others down.
"""

import csv
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError, counted
from bpviz.formats.weights import read_weight
from bpviz.model.graph import FactorGraph

Block = list[list[str]]


class _Cell(NamedTuple):
    row: int
    column: int
    text: str


class _Grid:
    def __init__(self, graph: FactorGraph, scope: Sequence[str]) -> None:
        states = [[state.casefold() for state in graph.variables[name]] for name in scope]
        self.names = [name.casefold() for name in scope]
        self.columns = states[-1] if states else [""]
        self.rows = list(itertools.product(*states[:-1]))
        self.label_columns = max(len(scope) - 1, 0)


def pasted_over(
    graph: FactorGraph,
    owner: str,
    scope: Sequence[str],
    table: Floats,
    cell: int,
    text: str,
    read: Callable[[str], float] = read_weight,
) -> Floats:
    """The table with `text` entered at its `cell`-th entry. Either all of it goes in, or none."""
    if not 0 <= cell < table.size:
        raise InputError(f"{owner} has no such cell any more.")
    limits.check_typed(text)
    grid = _Grid(graph, scope)
    outcomes: list[Floats] = []
    errors: list[InputError] = []
    for block in _readings(text):
        try:
            updated = table.copy()
            for row, column, typed in _placed(block, grid, *divmod(cell, len(grid.columns))):
                index = np.unravel_index(row * len(grid.columns) + column, table.shape)
                try:
                    updated[index] = read(typed)
                except InputError as error:
                    raise InputError(f"at {graph.cell_name(scope, index)}, {error}") from None
            outcomes.append(updated)
        except InputError as error:
            errors.append(error)
    if not outcomes:
        raise InputError(f"{owner} is unchanged: {errors[0]}.")
    if not np.array_equal(outcomes[0], outcomes[-1], equal_nan=True):
        raise InputError(
            f"{owner} is unchanged: the commas could be decimal marks or separators. "
            "Separate the cells with tabs or semicolons, or write decimals with a point."
        )
    return outcomes[0]


def _readings(text: str) -> list[Block]:
    """The ways to cut text into cells, likeliest first. Only commas leave room for doubt."""
    if text.lstrip().startswith("["):
        # Nested lists, as Python or NumPy prints them: each innermost one is a row.
        rows = re.findall(r"\[([^\[\]]*)\]", text)
        return [[row.replace(",", " ").split() or [""] for row in rows] or [[text]]]
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    for separator in "\t;":
        if any(separator in line.strip(separator) for line in lines):
            return [_split(lines, separator)]
    spaced = [[word.rstrip(",") for word in _words(line)] for line in lines]
    if len(lines) < 2 and (not lines or len(spaced[0]) == 1) and text.count(",") < 2:
        return [spaced or [[""]]]
    if "," not in text:
        return [spaced]
    by_comma = _split(lines, ",")
    return [spaced, by_comma] if any(len(row) > 1 for row in spaced) else [by_comma, spaced]


def _words(line: str) -> list[str]:
    # A no-break space groups thousands, so only ordinary spaces part cells.
    tight = " ".join(word for word in line.strip("\t;").split(" ") if word)
    return tight.replace(" /", "/").replace("/ ", "/").replace(" %", "%").split(" ")


def _split(lines: list[str], separator: str) -> Block:
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
    except csv.Error:
        raise InputError("The pasted text is not a block of cells.") from None
    filled = [row for row in rows if any(row)]
    # Short rows are padded, so one long row among many would ask for far more than was pasted.
    cells = len(filled) * max(map(len, filled), default=0)
    limits.refuse_above(limits.TYPED_CHARACTERS, cells, "The block has", "cells")
    columns = [c for c in itertools.zip_longest(*filled, fillvalue="") if any(c)]
    return [list(row) for row in zip(*columns, strict=True)] or [[""]]


def _placed(block: Block, grid: _Grid, top: int, left: int) -> list[_Cell]:
    for _ in range(limits.HEADER_ROW):
        if len(block) < 2 or not _is_title(block[0], block[1:], grid):
            break
        block = block[1:]
    if not grid.label_columns and len(block) > 1 and not _names_columns(block[0], grid):
        # A single variable's weights may as well come as a column.
        width = len(block[0])
        if all(len(row) == width for row in block) and width <= 2:
            turned = [list(row) for row in zip(*block, strict=True)]
            block = turned if width == 1 or _names_columns(turned[0], grid) else block
    if labelled := _by_labels(block, grid, top, left):
        return labelled
    height, width = len(block), max(map(len, block))
    flat = [typed for row in block for typed in row]
    if (
        1 in (height, width)
        and len(flat) == len(grid.rows) * len(grid.columns)
        and not (top or left)
    ):
        return [_Cell(*divmod(place, len(grid.columns)), typed) for place, typed in enumerate(flat)]
    room = len(grid.rows) - top, len(grid.columns) - left
    if height > room[0] or width > room[1]:
        raise InputError(
            f"the block has {counted(height, 'row')} and {counted(width, 'column')}, but from this "
            f"cell there is room for {counted(room[0], 'row')} and {counted(room[1], 'column')}"
        )
    return [
        _Cell(top + down, left + across, typed)
        for down, row in enumerate(block)
        for across, typed in enumerate(row + [""] * (width - len(row)))
    ]


def _by_labels(block: Block, grid: _Grid, top: int, left: int) -> list[_Cell]:
    """Cells placed by the state names above and beside them, in whatever order those come.

    States may be numerals, so labels are looked for only in what is too big to be all weights.
    """
    width, labels = len(grid.columns), grid.label_columns
    header = len(block) == len(grid.rows) + 1 and _names_columns(block[0], grid)
    body = block[1:] if header else block
    if len(body) != len(grid.rows) or any(len(row) != len(body[0]) for row in body):
        return []
    names = [_state(cell, grid) for cell in block[0][-width:]] if header else grid.columns
    columns = [grid.columns.index(name) for name in names]
    stub = len(body[0]) - width
    keys = [tuple(_state(cell, grid) for cell in row[:stub]) for row in body]
    if stub == labels and labels and sorted(keys) == sorted(set(grid.rows)):
        place = {key: row for row, key in enumerate(grid.rows)}
        rows = [place[key] for key in keys]
    elif header and stub == 0:
        rows = list(range(len(body)))
    else:
        return []
    if len(set(columns)) < width:
        return []
    return [
        _Cell(row, column, typed)
        for row, cells in zip(rows, body, strict=True)
        for column, typed in zip(columns, cells[stub:], strict=True)
    ]


def _state(label: str, grid: _Grid) -> str:
    """`Rain=yes` and `YES` both name the state `yes`."""
    name, equals, state = label.casefold().partition("=")
    return state.strip() if equals and name.strip() in grid.names else label.casefold()


def _names_columns(row: list[str], grid: _Grid) -> bool:
    return sorted(_state(cell, grid) for cell in row[-len(grid.columns) :]) == sorted(grid.columns)


def _is_title(row: list[str], rest: Block, grid: _Grid) -> bool:
    """A row of words above a whole table. Above less, it is more likely a row of mistakes."""
    whole = len(rest) >= len(grid.rows) and (grid.label_columns or sum(map(len, rest[:2])) > 1)
    return bool(whole) and not _names_columns(row, grid) and not _has_weight(row)


def _has_weight(row: list[str]) -> bool:
    return any(cell[:1] and not any(c.isalpha() and c not in "eE" for c in cell) for cell in row)
