"""A stage at one step, as a drawing: what an SVG file or a Plotly figure can show of it."""

from collections.abc import Iterator

import numpy as np

from bpviz.draw.axes import Drawing
from bpviz.draw.shapes import Anchor, Box, Shape, around, batched, boxes, circles, path, text
from bpviz.explain.markup import Focus, shortened
from bpviz.model.graph import Point
from bpviz.stages.cards import cards, edges_in_use
from bpviz.stages.edge_numbers import Arrows
from bpviz.stages.marks import fill_in, new_factors, veils
from bpviz.stages.matrices import heat_maps_drawn
from bpviz.stages.placement import BADGE_ROW
from bpviz.stages.types import Badge, GraphBase, GraphNode, GraphStage, Stage

_LONGEST_STATE, _UNDER_CARDS = 7, 8
_BELL_POINTS = 31
_Badges = dict[tuple[object, ...], list[Shape]]
"""The beliefs that are drawn already. From one step to the next, few change."""


def snapshot(
    stage: Stage, step: int, focus: Focus | None = None, badges: _Badges | None = None
) -> Drawing:
    """The stage's shapes, with the beliefs, cards or cursor of `step` and any curves of `focus`."""
    step = max(step - stage.get("offset", 0), 0)
    if stage["kind"] == "matrices":
        return Drawing(stage["box"], [*heat_maps_drawn(stage, focus or {})])
    if stage["kind"] == "graph":
        stage = as_redrawn(stage, step)
    shapes = list(stage["shapes"])
    if stage["kind"] == "chart":
        shapes += [shape for frame in stage["frames"][: step + 1][-1:] for shape in frame]
        shapes += [t | {"lines": [t["lines"][0][: step + 1]]} for t in stage["trails"]]
        return Drawing(stage["box"], [*shapes, *(focus or {}).get("shapes", ())])
    shapes += [*batched(fill_in(stage, step)), *(focus or {}).get("shapes", ())]
    shapes += batched(_beliefs(stage, step, {} if badges is None else badges))
    shapes += batched(cards(stage, step)) if stage["kind"] == "trellis" else ()
    return Drawing(stage["box"], shapes)


class Snapshots:
    """A stage at any step, with the work of that step too: its messages, and what it lights up.

    With `cards_only`, a trellis is cut off above its factor graph.
    """

    def __init__(self, stage: Stage, cards_only: bool = False) -> None:
        if cards_only and stage["kind"] == "trellis":
            box = stage["box"]._replace(bottom=_UNDER_CARDS - stage["top"])
            stage = stage | {"box": box, "messages": [], "beliefs": []}
        self.stage, self.box = stage, stage["box"]
        self._arrows = None
        if stage["kind"] == "graph" or stage["kind"] == "trellis":
            self._arrows = Arrows(stage)
        self._badges: _Badges = {}

    def at(self, step: int, focus: Focus, entry: int = 0) -> Drawing:
        """`entry` is the state of a trellis's column whose sum is spelt out."""
        stage, base = self.stage, snapshot(self.stage, step, focus, self._badges)
        if stage["kind"] == "chart" or stage["kind"] == "matrices" or not self._arrows:
            return base
        step = max(step - stage.get("offset", 0), 0)
        shapes = [*base.shapes]
        if stage["kind"] == "trellis":
            used = edges_in_use(stage, step, focus, entry)
            shapes += batched(sorted(used, key=lambda shape: shape["kind"] != "path"))
        else:
            stage = as_redrawn(stage, step)
            # The veils go under the fill-in edges and the beliefs.
            under = len(stage["shapes"])
            shapes[under:under] = batched(veils(stage, step))
            shapes += [*batched(new_factors(stage, step)), *batched(_rings(stage, focus))]
        box, messages = self._arrows.at(step, focus)
        return Drawing(box, [*shapes, *batched(messages)])

    def active(self, focus: Focus) -> Point | None:
        """Where a step's work is done."""
        stage = self.stage
        if stage["kind"] == "trellis" and "column" in focus:
            return stage["columns"][focus["column"]]["x"], 0
        if stage["kind"] != "graph" or not self._arrows:
            return None
        if (edge := focus.get("edge")) is not None and edge in self._arrows.labels:
            return self._arrows.labels[edge].middle
        number = focus.get("node", next(iter(focus.get("group", ())), None))
        return (
            None if number is None else (stage["nodes"][number]["x"], stage["nodes"][number]["y"])
        )


def as_redrawn(stage: GraphStage, step: int) -> GraphStage:
    """The stage with the picture of its model that a step shows."""
    for other in stage.get("redrawn", ()):
        if other["during"][0] <= step < other["during"][1]:
            return stage | {
                "shapes": other["shapes"],
                "nodes": other["nodes"],
                "title": other["title"],
                "picture": other["picture"],
                "edges": other["edges"],
            }
    return stage


def _rings(stage: GraphStage, focus: Focus) -> Iterator[Shape]:
    """Around the node at work, and any that the step is about."""
    rings = dict.fromkeys([*focus.get("group", ()), *focus.get("ringed", ())], "accent")
    for number, colour in (rings | ({focus["node"]: "out"} if "node" in focus else {})).items():
        node = stage["nodes"][number]
        at, reach = (node["x"], node["y"]), node["radius"] + 5
        if node["kind"] != "factor":
            yield circles([(*at, reach)], "line", colour)
        elif not node.get("hidden"):
            yield boxes([around(at, reach)], "line", colour, 5)


def _beliefs(stage: GraphBase, step: int, drawn: _Badges) -> Iterator[Shape]:
    starred = {variable: state for variable, since, state in stage["chosen"] if since <= step}
    for n, (node, versions) in enumerate(zip(stage["nodes"], stage["beliefs"], strict=False)):
        now = next((version for version in reversed(versions) if version["step"] <= step), None)
        settled = stage.get("settled")
        is_final = now is not None and now is versions[-1] if settled is None else settled
        colour = "final" if is_final else "provisional"
        if (key := (n, node["badge"], id(now), colour, starred.get(n))) not in drawn:
            drawn[key] = batched(_badge(node, now, colour, starred.get(n)))
        yield from drawn[key]


def _badge(
    node: GraphNode, belief: Badge | None, colour: str, starred: int | None
) -> Iterator[Shape]:
    box = node["badge"] or Box(0, 0, 0, 0)

    def label(words: str, x: float, row: int = 0, anchor: Anchor = "middle") -> Shape:
        return text((x, box.top + (row + 0.5) * BADGE_ROW), words, "ink", anchor, 13, 600)

    if node["observed"] is not None:
        yield label(f"= {shortened(node['observed'], 11)}", box.centre[0])
    elif belief and "text" in belief:
        yield path([_bell(box, *belief["bell"])] if "bell" in belief else [], "dots", colour)
        yield label(belief["text"], box.centre[0])
    elif belief:
        pitch, tallest = box.width / len(belief["bars"]), max(belief["bars"]) or 1
        yield from [] if belief["cells"] else [boxes([box], "dots", "well", 2)]
        for row, share in enumerate(belief["bars"]):
            fill = "best" if row == starred else colour
            if not belief["cells"]:
                left, top = box.left + row * pitch, box.bottom - box.height * share / tallest
                yield boxes([Box(left, top, left + 0.8 * pitch, box.bottom)], "dots", fill, 2)
                continue
            top, state = box.top + row * BADGE_ROW, shortened(node["states"][row], _LONGEST_STATE)
            track = box._replace(top=top, bottom=top + BADGE_ROW - 1.5)
            yield boxes([track], "dots", "well", 2)
            yield boxes([track._replace(right=box.left + share * box.width)], "dots", fill, 2)
            yield label("★" * (row == starred) + state, box.left + 4, row, "start")
            yield label(belief["cells"][row], box.right - 3, row, "end")


def _bell(box: Box, mean: float, deviation: float, height: float) -> list[Point]:
    shares = np.linspace(0, 1, _BELL_POINTS)
    heights = height * np.exp(-(((shares - mean) / deviation).clip(-30, 30) ** 2) / 2)
    curve = np.c_[box.left + box.width * shares, box.bottom - heights].round(1).tolist()
    return [*((x, y) for x, y in curve), (box.right, box.bottom), (box.left, box.bottom)]
