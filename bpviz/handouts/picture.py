"""A scene as SVG, drawn with no browser: the graph, and its beliefs as bars."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from bpviz.draw.geometry import BADGE_ROW
from bpviz.errors import InputError
from bpviz.explain.markup import Block, shortened
from bpviz.handouts.recording import plain, playable_outline
from bpviz.handouts.shapes import Shape, shapes_of
from bpviz.scenes.scene import Scene

_FACES = "'Source Sans 3', Calibri, Carlito, sans-serif"
_TRACK, _PROVISIONAL, _FINAL, _BEST = "#e9ecf0", "#ccd2db", "#a5c2e3", "#e0ae8c"
_LONGEST_STATE = 7
_TITLE_ROW = 26


def picture_svg(scene: Scene, step: int) -> str:
    """A scene with two runs on the one graph has them one under the other."""
    first, *others = playable_outline(scene)["stages"]
    drawing = shapes_of(first["figure"]) if first["kind"] == "graph" else None
    if not drawing:
        raise InputError("Only a graph can be drawn from here; the app's File menu saves the rest.")
    if step > scene.steps:
        raise InputError(f"The run has no step {step}; its last is {scene.steps}.")
    stages = [first, *(stage for stage in others if stage["figure"] == first["figure"])]
    tag, frame, *traces = drawing
    left, top, width, height = map(float, frame["viewBox"].split())
    title = _TITLE_ROW * (len(stages) > 1)
    groups = []
    for place, stage in enumerate(stages):
        heading = [["text", {"x": left + 8, "y": top - 6}, plain(stage["title"])]] if title else []
        shift = {"transform": f"translate(0 {title + place * (height + title)})"}
        groups.append(["g", shift, *heading, *traces, *_badges(stage, step)])
    size = {"width": width, "height": len(stages) * (height + title)}
    frame = size | {"viewBox": f"{left} {top} {width} {size['height']}"}
    face = {"font-family": _FACES, "font-weight": 600, "font-size": 13, "fill": "#1b2430"}
    paper = ["rect", {"x": left, "y": top, "fill": "#ffffff"} | size]
    whole = [tag, {"xmlns": "http://www.w3.org/2000/svg"} | frame | face, paper, *groups]
    return tostring(_element(whole), encoding="unicode") + "\n"


def _badges(stage: Block, step: int) -> Iterator[Shape]:
    step -= stage.get("offset", 0)
    starred = {variable: state for variable, since, state in stage["chosen"] if since <= step}
    for n, (node, versions) in enumerate(zip(stage["nodes"], stage["beliefs"], strict=False)):
        yield from _badge(node, versions, step, starred.get(n), stage.get("settled"))


def _badge(
    node: Block, versions: list[Block], step: int, starred: int | None, settled: bool | None
) -> Iterator[Shape]:
    left, top, right, bottom = node["badge"]

    def label(text: str, x: float, row: int, anchor: str) -> Shape:
        return ["text", {"x": x, "y": top + row * BADGE_ROW + 13, "text-anchor": anchor}, text]

    def bar(x: float, y: float, width: float, height: float, fill: str) -> Shape:
        return ["rect", {"x": x, "y": y, "width": width, "height": height, "rx": 2, "fill": fill}]

    if node["observed"] is not None:
        yield label(f"= {shortened(node['observed'], 11)}", (left + right) / 2, 0, "middle")
        return
    for belief in [version for version in versions if version["step"] <= step][-1:]:
        is_final = belief is versions[-1] if settled is None else settled
        if "curve" in belief:
            look = {
                "transform": f"translate({left} {top})",
                "fill": _FINAL if is_final else _PROVISIONAL,
            }
            yield ["path", {"d": belief["curve"]} | look]
            yield label(belief["text"], (left + right) / 2, 0, "middle")
            return
        width, pitch = right - left, (right - left) / len(belief["bars"])
        for row, share in enumerate(belief["bars"]):
            fill = _BEST if row == starred else _FINAL if is_final else _PROVISIONAL
            if belief["cells"]:
                y, state = top + row * BADGE_ROW, shortened(node["states"][row], _LONGEST_STATE)
                yield bar(left, y, width, BADGE_ROW - 1.5, _TRACK)
                yield bar(left, y, share * width, BADGE_ROW - 1.5, fill)
                yield label("★" * (row == starred) + state, left + 4, row, "start")
                yield label(belief["cells"][row], right - 3, row, "end")
            else:
                height = (bottom - top) * share / (max(belief["bars"]) or 1)
                yield bar(left + row * pitch, bottom - height, 0.8 * pitch, height, fill)


def _element(shape: Shape) -> Element:
    tag, attributes, *children = shape
    element = Element(tag, {name: str(value) for name, value in attributes.items()})
    element.text = "".join(child for child in children if isinstance(child, str))
    element.extend([_element(child) for child in children if not isinstance(child, str)])
    return element
