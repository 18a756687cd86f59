"""A trellis, with its factor graph lined up under it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bpviz.algebra.logs import log_of
from bpviz.draw import figure
from bpviz.draw.geometry import MOST_VALUES_CARRIED, Box, enclosing, room_for_message
from bpviz.draw.graph_stage import bare_stage, graph_stage, run_on_stage
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.columns import Columns
from bpviz.explain.markup import Block, shortened
from bpviz.explain.numbers import probability_texts, two_places
from bpviz.inference.trellis import Trellis, trellis
from bpviz.model.chains.chain import Chain
from bpviz.model.graph import Factor, FactorGraph, Node, Point

_MOST_TALL_CARDS = 5
_MOST_EDGES_DRAWN = 15_000
_LONGEST_STATE = 10
_HEADER = 46
_ABOVE_GRAPH = 120
_GRAPH_ROW = 80
_SIDE_BY_SIDE = 62


class _Card(NamedTuple):
    pitch: int
    width: int
    height: int
    row: int
    tabs: Sequence[int] = ()
    """On a card of one line, where ψ, α and β start."""


def _card(columns: list[Block]) -> _Card:
    """A few states get three lines each. Many get one, as wide as its numbers need."""
    if max(len(column["states"]) for column in columns) <= _MOST_TALL_CARDS:
        return _Card(178, 112, 64, 78)
    parts = ("states", "psi", "alpha", "beta")
    letters = [max(len(text) for column in columns for text in column[part]) for part in parts]
    letters[0] = min(letters[0], _LONGEST_STATE)
    *tabs, width = accumulate(round(7.6 * count) + 22 for count in letters)
    return _Card(width + 90, width, 22, 26, tabs)


def trellis_stage(columns: Columns, path: list[int] | None) -> Block:
    """`path` is the best one, in max mode."""
    trellis, chain, length = columns.trellis, columns.chain, len(columns.chain)
    numbers = [_column(columns, t) for t in range(length)]
    size = _card(numbers)
    box, traces, lattice = _lattice(columns, numbers, size)
    chosen = [(chain.variables[t], 2 * length - t, state) for t, state in enumerate(path or [])]
    positions = _lined_up(chain, size.pitch, box.bottom + _ABOVE_GRAPH)
    # A message carries its name above its values.
    lines = 1 + min(max(len(column["states"]) for column in numbers), MOST_VALUES_CARRIED)
    y = box.bottom + _ABOVE_GRAPH
    box = enclosing([box, room_for_message((0, y), (1, y), lines)])
    stage = graph_stage(replace(trellis.trace.model, positions=positions), "trellis", box)
    stage["figure"]["data"] += traces
    for gap, crossing in enumerate(lattice["gaps"] if path else []):
        crossing["winners"] = trellis.winners(gap)
    return stage | run_on_stage(trellis.trace, columns.arithmetic, chosen) | {"roots": []} | lattice


def brief_trellis(identity: str, frames: Sequence[Trellis], rows: Sequence[int] = ()) -> Block:
    """Only the posteriors, on the same trellis with other numbers at each step.

    `rows` are the states to draw, if not all. Their numbers are still those of the whole chain.
    """
    size, lattices = _Card(150, 96, 20, 23), []
    for frame in frames:
        columns = Columns(frame, Arithmetic(1, "normalised"), folded=False)
        done = dict.fromkeys(("alphaStep", "betaStep", "posteriorStep"), 0)
        numbers = [_column(columns, t) | done for t in range(len(frame.chain))]
        if 0 < len(rows) < len(frame.chain.states(0)):
            part = trellis(_only(frame.chain.model, rows))
            columns = Columns(part, columns.arithmetic, folded=False)
            numbers = [
                {
                    k: [v[row] for row in rows] if isinstance(v, list | tuple) else v
                    for k, v in n.items()
                }
                for n in numbers
            ]
        box, traces, lattice = _lattice(columns, numbers, size)
        lattices.append({key: lattice[key] for key in ("columns", "gaps", "patterns")})
    stage = bare_stage(
        identity, "Trellis of the sentence", figure.drawing(traces, box), box, [], []
    )
    return stage | lattice | {"frames": lattices}


def _only(model: FactorGraph, rows: Sequence[int]) -> FactorGraph:
    return FactorGraph(
        {name: [states[row] for row in rows] for name, states in model.variables.items()},
        [Factor(f.name, f.scope, f.table[np.ix_(*[rows] * len(f.scope))]) for f in model.factors],
    )


def _lattice(
    columns: Columns, numbers: list[Block], size: _Card
) -> tuple[Box, list[figure.Figure], Block]:
    """Where a trellis lies, what Plotly draws of it, and what the player does."""
    chain, length = columns.chain, len(columns.chain)
    counts = [len(chain.states(t)) for t in range(length)]
    rows = [[(s - (count - 1) / 2) * size.row for s in range(count)] for count in counts]
    half = (max(counts) - 1) * size.row / 2 + size.height / 2
    ends = [-size.width / 2 - 46, (length - 1) * size.pitch + size.width / 2 + 46]
    # What lies either side of each gap: the x of its edge, and the y of each state.
    lefts = [
        (ends[0], [0.0]),
        *((t * size.pitch + size.width / 2, ys) for t, ys in enumerate(rows)),
    ]
    rights = [
        *((t * size.pitch - size.width / 2, ys) for t, ys in enumerate(rows)),
        (ends[1], [0.0]),
    ]
    points = [(t * size.pitch, y) for t, ys in enumerate(rows) for y in ys]
    traces = [
        *_edges(chain, lefts, rights),
        figure.markers("states", points, "square", size.height * 0.8),
        figure.markers("ends", [(x, 0) for x in ends], "circle", 12),
        figure.texts(
            "terminals", [((ends[0] - 12, -20), "start", 14), ((ends[1] + 12, -20), "stop", 14)]
        ),
    ]
    patterns: dict[bytes, tuple[int, Block]] = {}
    lattice = {
        "kind": "trellis",
        "card": size._asdict(),
        "top": -half,
        "letter": columns.letter,
        "product": _product(columns),
        "columns": [numbers[t] | {"x": t * size.pitch, "ys": rows[t]} for t in range(length)],
        "gaps": [
            {"from": lefts[gap], "to": rights[gap], "pattern": _pattern(columns, gap, patterns)}
            for gap in range(length + 1)
        ],
        "patterns": [pattern for _, pattern in patterns.values()],
    }
    return Box(ends[0] - 30, -half - _HEADER, ends[1] + 30, half), traces, lattice


def _lined_up(chain: Chain, pitch: int, y: float) -> dict[Node, Point]:
    positions: dict[Node, Point] = {}
    for gap, factor in enumerate(chain.crossings):
        positions |= {Node("factor", factor.name): ((gap - 0.5) * pitch, y)} if factor else {}
    for t, (variable, sides) in enumerate(zip(chain.variables, chain.sides, strict=True)):
        positions[Node("variable", variable)] = (t * pitch, y)
        for place, side in enumerate(sides):
            x = t * pitch + (place - (len(sides) - 1) / 2) * min(_SIDE_BY_SIDE, pitch / len(sides))
            positions[Node("factor", side.name)] = (x, y + _GRAPH_ROW)
            if leaf := chain.observation(t, side):
                positions[Node("variable", leaf)] = (x, y + 2 * _GRAPH_ROW)
    return positions


def _edges(
    chain: Chain, lefts: list[tuple[float, list[float]]], rights: list[tuple[float, list[float]]]
) -> Iterator[figure.Figure]:
    """Every edge with any weight. Where there are too many, the player draws those in use."""
    tables = [chain.crossing(gap) for gap in range(len(chain) + 1)]
    if sum(map(np.count_nonzero, tables)) <= _MOST_EDGES_DRAWN:
        segments = (
            ((left, sources[i]), (right, targets[j]))
            for table, (left, sources), (right, targets) in zip(tables, lefts, rights, strict=True)
            for i, j in np.argwhere(table).tolist()
        )
        yield figure.lines("lattice", segments, width=1.2)


def _pattern(columns: Columns, gap: int, patterns: dict[bytes, tuple[int, Block]]) -> int:
    """The number of a gap's table of edge weights. Most chains repeat one throughout."""
    table = columns.chain.crossing(gap)
    key = repr(table.shape).encode() + table.tobytes()
    if key not in patterns:
        cells = [number.text for number in columns.arithmetic.write(log_of(table))]
        patterns[key] = (
            len(patterns),
            {"cells": cells, "open": (table > 0).ravel().astype(int).tolist()},
        )
    return patterns[key][0]


def _product(columns: Columns) -> Block:
    times = columns.arithmetic.symbols(value=True).times
    ahead = "best suffix" if columns.arithmetic.selects else "β"
    factors = [columns.letter, *([] if columns.folded else ["ψ"]), ahead]
    return {
        "name": times.join(factors),
        "times": times,
        "folded": columns.folded,
        "scaled": columns.arithmetic.notation == "normalised",
    }


def _column(columns: Columns, t: int) -> Block:
    trellis, chain, arithmetic = columns.trellis, columns.chain, columns.arithmetic
    length, belief = len(chain), trellis.log_forward[t] + trellis.log_beta[t]
    column = {
        "name": shortened(chain.variables[t]),
        "label": shortened(chain.labels[t], 18),
        "states": chain.states(t),
        "psi": [number.text for number in arithmetic.write(trellis.log_psi[t])],
        "alpha": arithmetic.texts(columns.log_alpha[t]),
        "beta": arithmetic.texts(trellis.log_beta[t]),
        "belief": arithmetic.texts(belief),
        "exact": all(number.exact for number in arithmetic.write(belief)),
        "alphaStep": t + 1,
    }
    if arithmetic.selects:
        return column
    shares = arithmetic.shares(belief)
    return column | {
        "betaStep": 2 * length - t,
        "posteriorStep": 2 * length + t + 1,
        "posterior": probability_texts(np.array(shares)),
        "bars": [round(share, 3) for share in shares],
        "short": [two_places(share) for share in shares],
    }
