"""The first stage of a scene as SVG, drawn with no browser: the graph, and its beliefs as bars."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from bpviz.errors import InputError
from bpviz.handouts.recording import playable_outline
from bpviz.handouts.shapes import Shape, shapes_of
from bpviz.teaching.markup import Block, shortened
from bpviz.views.geometry import BADGE_ROW
from bpviz.views.scene import Scene

_FACES = "'Source Sans 3', Calibri, Carlito, sans-serif"
_TRACK, _PROVISIONAL, _FINAL, _BEST = "#e9ecf0", "#ccd2db", "#a5c2e3", "#e0ae8c"
_LONGEST_STATE = 7


def picture_svg(scene: Scene, step: int) -> str:
    stage = playable_outline(scene)["stages"][0]
    drawing = shapes_of(stage["figure"]) if stage["kind"] == "graph" else None
    if not drawing:
        raise InputError("Only a graph can be drawn from here; the app's File menu saves the rest.")
    step = min(step, scene.steps) - stage.get("offset", 0)
    starred = {variable: state for variable, since, state in stage["chosen"] if since <= step}
    badges = (
        shape
        for n, (node, versions) in enumerate(zip(stage["nodes"], stage["beliefs"], strict=False))
        for shape in _badge(node, versions, step, starred.get(n), stage.get("settled"))
    )
    tag, frame, *traces = drawing
    face = {"font-family": _FACES, "font-weight": 600, "font-size": 13, "fill": "#1b2430"}
    left, top, width, height = frame["viewBox"].split()
    paper = ["rect", {"x": left, "y": top, "width": width, "height": height, "fill": "#ffffff"}]
    whole = [tag, {"xmlns": "http://www.w3.org/2000/svg"} | frame | face, paper, *traces, *badges]
    return tostring(_element(whole), encoding="unicode") + "\n"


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
