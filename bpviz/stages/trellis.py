"""A trellis, with its factor graph lined up under it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from bpviz.algebra.logs import log_of
from bpviz.draw.names import on_one_line
from bpviz.draw.shapes import Box, Shape, around, boxes, circles, enclosing, path, text
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.columns import Columns
from bpviz.explain.markup import shortened
from bpviz.explain.numbers import scaled_rows, two_places_of_rows
from bpviz.inference.trellis import Trellis, trellis
from bpviz.model.chains.chain import Chain
from bpviz.model.graph import Factor, FactorGraph, Node, Point
from bpviz.stages.graph import bare_stage, graph_stage, run_on_stage
from bpviz.stages.placement import BADGE_ROW, MOST_BADGE_ROWS, MOST_VALUES_CARRIED, room_for_message
from bpviz.stages.types import Card, Column, Gap, GraphBase, Lattice, Pattern, Product, TrellisStage

_MOST_TALL_CARDS = 5
_MOST_EDGES_DRAWN = 15_000
_LONGEST_STATE, _LONGEST_BRIEF_STATE = 10, 7
_HEADER, _WORDS = 46, 26
_ABOVE_GRAPH = 120
_GRAPH_ROW = 80
_SIDE_BY_SIDE = 62

_Position = tuple[Columns, int]
"""A run, and a position in its chain."""


def trellis_stage(columns: Columns, best: list[int] | None) -> TrellisStage:
    """The trellis, its graph, and the run on both. `best` is the best path, in max mode."""
    trellis, chain, length = columns.trellis, columns.chain, len(columns.chain)
    (numbers,) = _numbers([columns])
    card = _card(numbers)
    numbers = [_placed(column, t, card) for t, column in enumerate(numbers)]
    cards = _cards("trellis", columns, _lattice(columns, numbers, card), card)
    chosen = [(chain.variables[t], 2 * length - t, state) for t, state in enumerate(best or [])]
    has_tall_beliefs = any(len(column["states"]) == MOST_BADGE_ROWS for column in numbers)
    y = cards["box"].bottom + _ABOVE_GRAPH + BADGE_ROW * has_tall_beliefs
    # A message carries its name above its values.
    lines = 1 + min(max(len(column["states"]) for column in numbers), MOST_VALUES_CARRIED)
    box = enclosing([cards["box"], room_for_message((0, y), (1, y), lines)])
    positions = _lined_up(chain, cards["card"]["pitch"], y)
    graph: GraphBase = graph_stage(trellis.trace.model.placed_at(positions), "trellis", box)
    for gap, crossing in enumerate(cards["gaps"] if best else []):
        crossing["winners"] = trellis.winners(gap)
    return {
        **cards,
        **graph,
        **run_on_stage(trellis.trace, columns.arithmetic, chosen),
        "kind": "trellis",
        "shapes": [*graph["shapes"], *cards["shapes"]],
        "roots": [],
    }


def brief_trellis(
    identity: str, frames: Sequence[Trellis], rows: Sequence[int] = ()
) -> TrellisStage:
    """Only the posteriors, on the same trellis with other numbers at each step.

    `rows` are the states to draw, if not all. Their numbers are still those of the whole chain.
    """
    width = 54 + 11 * min(max(map(len, frames[0].chain.states(0))), _LONGEST_BRIEF_STATE)
    card = Card(width=width, height=21, pitch=width + 36, row=23, tabs=())
    arithmetic = Arithmetic(1, "normalised")
    runs = [Columns(frame, arithmetic, folded=False) for frame in frames]
    numbers = [
        [_placed(column | {"steps": [0] * 3}, t, card) for t, column in enumerate(frame)]
        for frame in _numbers(runs, rows)
    ]
    drawn = runs[-1]
    if 0 < len(rows) < len(drawn.chain.states(0)):
        drawn = Columns(trellis(_only(drawn.chain.model, rows)), arithmetic, folded=False)
    stage = _cards(identity, drawn, _lattice(drawn, numbers[-1], card), card)
    # Only the words stand over these columns, and not their variables' names.
    return stage | {"frames": numbers, "box": stage["box"]._replace(top=stage["top"] - _WORDS)}


def _card(columns: list[Column]) -> Card:
    """A few states get three lines each. Many get one, as wide as its numbers need."""
    if max(len(column["states"]) for column in columns) <= _MOST_TALL_CARDS:
        # β and the posterior share a line. With no gap, a whole number would seem to have decimals.
        pairs = (pair for c in columns for pair in zip(c["beta"], c.get("short", ()), strict=False))
        shared = (beta + " " * beta.isdigit() + short for beta, short in pairs)
        # So do ψ and the state, which keeps at least six letters.
        named = (pair for c in columns for pair in zip(c["states"], c["psi"], strict=True))
        lines = [*shared, *(f"{s[:6]}ψ {p}" for s, p in named)]
        width = max(112, round(7.5 * max(map(len, lines))) + 22)
        return Card(width=width, height=64, pitch=width + 66, row=78, tabs=())
    parts = zip(*((c["states"], c["psi"], c["alpha"], c["beta"]) for c in columns), strict=True)
    letters = [max(len(entry) for entries in part for entry in entries) for part in parts]
    letters[0] = min(letters[0], _LONGEST_STATE)
    *tabs, width = accumulate(round(7.6 * count) + 22 for count in letters)
    return Card(width=width, height=22, pitch=width + 90, row=26, tabs=tabs)


def _only(model: FactorGraph, rows: Sequence[int]) -> FactorGraph:
    return FactorGraph(
        {name: [states[row] for row in rows] for name, states in model.variables.items()},
        [Factor(f.name, f.scope, f.table[np.ix_(*[rows] * len(f.scope))]) for f in model.factors],
    )


def _placed(column: Column, t: int, card: Card) -> Column:
    count = len(column["states"])
    ys = [(s - (count - 1) / 2) * card["row"] for s in range(count)]
    return column | {"x": t * card["pitch"], "ys": ys}


def _lattice(columns: Columns, numbers: list[Column], card: Card) -> Lattice:
    """The columns, which have their places, and the edges between them."""
    reach = card["width"] / 2
    start, stop = -reach - 46, numbers[-1]["x"] + reach + 46
    lefts = [(start, [0.0]), *((column["x"] + reach, column["ys"]) for column in numbers)]
    rights = [*((column["x"] - reach, column["ys"]) for column in numbers), (stop, [0.0])]
    patterns: dict[bytes, tuple[int, Pattern]] = {}
    gaps = [
        Gap(left=left, right=right, pattern=_pattern(columns, gap, patterns))
        for gap, (left, right) in enumerate(zip(lefts, rights, strict=True))
    ]
    return Lattice(columns=numbers, gaps=gaps, patterns=[own for _, own in patterns.values()])


def _cards(identity: str, columns: Columns, lattice: Lattice, card: Card) -> TrellisStage:
    """The trellis with no graph under it."""
    numbers, gaps = lattice["columns"], lattice["gaps"]
    half = max(column["ys"][-1] for column in numbers) + card["height"] / 2
    start, stop = gaps[0]["left"][0], gaps[-1]["right"][0]
    # From afar, where no cards are drawn, these squares stand for the states.
    squares = [around((c["x"], y), 0.4 * card["height"]) for c in numbers for y in c["ys"]]
    shapes: list[Shape] = [
        path(_edges(columns.chain, gaps), "faint", "edge"),
        boxes(squares, "state", "raised"),
        circles([(start, 0, 6), (stop, 0, 6)], "node", "ink"),
        text((start + 2, -20), "start", "quiet", "end", 18),
        text((stop - 2, -20), "stop", "quiet", "start", 18),
    ]
    box = Box(start - 38, -half - _HEADER, stop + 38, half)
    return {
        **bare_stage(identity, "Trellis of the sentence", shapes, box, [], []),
        "kind": "trellis",
        "frames": [],
        "card": card,
        "top": -half,
        "letter": columns.letter,
        "product": _product(columns),
        **lattice,
    }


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


def _edges(chain: Chain, gaps: list[Gap]) -> Iterator[tuple[Point, Point]]:
    """Every edge with any weight. Where there are too many, the player draws those in use."""
    tables = [chain.crossing(gap) for gap in range(len(gaps))]
    if sum(map(np.count_nonzero, tables)) <= _MOST_EDGES_DRAWN:
        for table, gap in zip(tables, gaps, strict=True):
            (left, sources), (right, targets) = gap["left"], gap["right"]
            for i, j in np.argwhere(table).tolist():
                yield (left, sources[i]), (right, targets[j])


def _pattern(columns: Columns, gap: int, patterns: dict[bytes, tuple[int, Pattern]]) -> int:
    """The number of a gap's table of edge weights. Most chains repeat one throughout."""
    table = columns.chain.crossing(gap)
    key = repr(table.shape).encode() + table.tobytes()
    if key not in patterns:
        (cells,) = columns.arithmetic.texts_of_rows(log_of(table).reshape(1, -1))
        patterns[key] = (
            len(patterns),
            {"cells": cells, "open": (table > 0).ravel().astype(int).tolist()},
        )
    return patterns[key][0]


def _product(columns: Columns) -> Product:
    times = columns.arithmetic.symbols(value=True).times
    ahead = "best suffix" if columns.arithmetic.selects else "β"
    factors = [columns.letter, *([] if columns.folded else ["ψ"]), ahead]
    return {
        "name": times.join(factors),
        "times": times,
        "folded": columns.folded,
        "scaled": columns.arithmetic.notation == "normalised",
    }


def _numbers(runs: Sequence[Columns], rows: Sequence[int] = ()) -> list[list[Column]]:
    """For each run, the numbers at every position: of the states in `rows`, or of all."""
    alike: defaultdict[int, list[_Position]] = defaultdict(list)
    for run in runs:
        for t in range(len(run.chain)):
            alike[len(run.chain.states(t))].append((run, t))
    found: dict[_Position, Column] = {}
    for count, positions in alike.items():
        drawn = [*(rows if 0 < len(rows) < count else range(count))]
        found.update(zip(positions, _alike(positions, drawn), strict=True))
    return [[found[run, t] for t in range(len(run.chain))] for run in runs]


def _alike(positions: list[_Position], rows: list[int]) -> Iterator[Column]:
    """The columns at positions that have equally many states, whose numbers are written at once."""
    arithmetic = positions[0][0].arithmetic
    parts = [
        (
            run.trellis.log_psi[t],
            run.log_alpha[t],
            run.trellis.log_beta[t],
            run.trellis.log_forward[t],
        )
        for run, t in positions
    ]
    psi, alpha, beta, forward = np.array(parts).swapaxes(0, 1)
    beliefs = forward + beta
    shown = [psi, *(scaled_rows(logs, arithmetic.notation) for logs in (alpha, beta, beliefs))]
    texts = arithmetic.texts_of_rows(np.stack(shown, axis=1)[:, :, rows].reshape(-1, len(rows)))
    if not arithmetic.selects:
        shares = arithmetic.shares_of_each(beliefs)[:, rows]
        posteriors, short = Arithmetic().texts_of_rows(log_of(shares)), two_places_of_rows(shares)
    for n, (run, t) in enumerate(positions):
        chain = run.chain
        column: Column = {
            "name": on_one_line(chain.variables[t]),
            "label": shortened(chain.labels[t], 18),
            "x": 0,
            "ys": [],
            "states": [*map(chain.states(t).__getitem__, rows)],
            "psi": texts[4 * n],
            "alpha": texts[4 * n + 1],
            "beta": texts[4 * n + 2],
            "belief": texts[4 * n + 3],
            "exact": all(arithmetic.write(beliefs[n, row])[0].exact for row in rows),
            "steps": [t + 1],
        }
        if not arithmetic.selects:
            column["steps"] += [2 * len(chain) - t, 2 * len(chain) + t + 1]
            column["posterior"] = posteriors[n]
            column["bars"] = [round(share, 3) for share in shares[n].tolist()]
            column["short"] = short[n]
        yield column
