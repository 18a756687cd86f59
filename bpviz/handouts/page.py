"""One HTML file that holds the player and a recorded run, and asks the network for nothing."""

import base64
import gzip
import html
import importlib.resources
import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
from typing import cast

from pydantic_core import to_json

from bpviz import limits, progress
from bpviz.explain.glossary.definitions import definitions
from bpviz.explain.glossary.marking import with_terms, words_in_names
from bpviz.handouts.recording import Recording
from bpviz.handouts.run import Run
from bpviz.resources import FRONTEND
from bpviz.scenes.controls import View

_ENTRY = "handout/page.js"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?:const|class|(?:async )?function\*?) (\w+)", re.MULTILINE)


def page(
    run: Run,
    step: int = 0,
    room: limits.PageLimits = limits.OFFLINE_PAGE,
    panel_charts: bool = True,
    glossary: bool = True,
) -> str:
    """It opens at `step`."""
    recording, title = Recording(run.scene, room, panel_charts), run.title
    scenes = [recording.scene]
    if plotted := recording.scene.get("subject"):
        # A click on a variable plots it, which takes a scene of its own.
        others = [name for name in run.model.variables if name != plotted]
        most = min(room.extras // (run.scene.steps + 1), room.characters // recording.size - 1)
        scenes += [Recording(run.plotting(v).scene, room).scene for v in others[: max(most, 0)]]
    if "picks" in recording.scene:
        scenes = _questions(run, recording, room)
    names = words_in_names(run.model)
    for panels in (cast(dict[str, object], scene["panels"]) for scene in scenes if glossary):
        panels |= {key: with_terms(panel, names) for key, panel in panels.items()}
    content = {"title": title, "position": step, "scenes": scenes}
    content["glossary"] = definitions() if glossary else []
    parts = {"player": _player(), "run": _packed(to_json(content))}
    parts |= {"plotly": _plotly()} if recording.needs_plotly else {}
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta name="color-scheme" content="light dark">',
            f'<title>{html.escape(title)}</title>\n<link rel="icon" href="data:,">',
            "</head>\n<body>\n<noscript>This player needs JavaScript.</noscript>",
            *(f'<script type="text/plain" id="{id}">{data}</script>' for id, data in parts.items()),
            f"<script>\n{_source('handout/boot.js')}</script>\n</body>\n</html>\n",
        ]
    )


def _questions(run: Run, first: Recording, room: limits.PageLimits) -> list[dict[str, object]]:
    """The scenes that the fewest clicks lead to. In each, `leadsTo` has the scene after a click."""
    most = min(limits.OFFLINE_QUESTIONS, room.extras // (run.scene.steps + 1))
    most = min(most, room.characters // len(to_json(first.scene)))
    # The page has no controls, so it could not undo a click that changed one.
    fixed = run.settings.model_dump(include={str(c.get("field")) for c in run.settings.controls})
    scenes, places = [first.scene], dict[bytes, int]()
    for scene in progress.each("Recording the questions", scenes):
        leads_to = {}
        for variable, changes in cast(dict[str, View], scene.pop("picks")).items():
            if any(changes.get(name, value) != value for name, value in fixed.items()):
                continue
            if (key := to_json(changes)) not in places and len(scenes) < most:
                places[key] = len(scenes)
                with progress.subtask():
                    scenes.append(Recording(run.changed(changes).scene, room).scene)
            leads_to[variable] = places.get(key)
        scene["leadsTo"] = leads_to
    return scenes


def plotly_script() -> bytes:
    """plotly.js, as the installed Plotly package ships it."""
    return (importlib.resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def stylesheet() -> str:
    """All the stylesheets as one, in the alphabetical order of their names."""
    sheets = sorted((FRONTEND / "styles").rglob("*.css"), key=lambda sheet: sheet.name)
    return "".join(_source(sheet.relative_to(FRONTEND).as_posix()) for sheet in sheets)


@cache
def _plotly() -> str:
    return _packed(plotly_script())


@cache
def _player() -> str:
    return _packed(to_json({"script": bundled(_ENTRY), "styles": stylesheet()}))


def bundled(entry: str) -> str:
    """A module and all that it imports, as one script that puts its exports in `window.bpviz`.

    That takes one request and not a hundred, and suits a host that allows only inline scripts.
    """
    functions: dict[str, str] = {}
    imports: dict[str, list[str]] = {}

    def include(name: str) -> None:
        def look_up(match: re.Match[str]) -> str:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            imports[name].append(path)
            if path not in imports:
                include(path)
            return f'const {match[1].replace(" as ", ": ")} = modules["{path}"];'

        imports[name] = []
        source = _IMPORT.sub(look_up, _source(name))
        exports = ", ".join(_EXPORT.findall(source))
        body = re.sub("^export ", "", source, flags=re.MULTILINE)
        functions[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    include(entry)
    in_order = "".join(functions[name] for name in TopologicalSorter(imports).static_order())
    return f'"use strict"; {{ const modules = {{}};\n{in_order}window.bpviz = modules["{entry}"] }}'


def _source(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")


def _packed(content: bytes) -> str:
    """In base 64, no name in the model can be mistaken for HTML."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
