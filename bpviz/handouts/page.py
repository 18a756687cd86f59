"""One HTML file that holds the player and a recorded run, and asks the network for nothing."""

import base64
import gzip
import html
import importlib.resources
import posixpath
import re
from functools import cache

from pydantic_core import to_json

from bpviz.handouts.limits import FILE, Room
from bpviz.handouts.recording import Recording
from bpviz.handouts.run import Run
from bpviz.resources import FRONTEND

_ENTRY = "handout/page.js"
_IMPORT = re.compile(r'^((?:import|export|\})[^"\n]* from )"(\.[^"]+)";$', re.MULTILINE)


def page(run: Run, step: int = 0, room: Room = FILE, panel_charts: bool = True) -> str:
    """It opens at `step`."""
    recording, title = Recording(run.scene, room, panel_charts), run.title
    scenes = [recording.scene]
    if plotted := recording.scene.get("subject"):
        # A click on a variable plots it, which takes a scene of its own.
        others = [name for name in run.model.variables if name != plotted]
        most = min(room.extras // (run.scene.steps + 1), room.characters // recording.size - 1)
        scenes += [Recording(run.plotting(v).scene, room).scene for v in others[: max(most, 0)]]
    content = {"title": title, "position": step, "scenes": scenes}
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


def plotly_script() -> bytes:
    return (importlib.resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()


@cache
def _plotly() -> str:
    return _packed(plotly_script())


@cache
def _player() -> str:
    """The app's own modules, which import each other by name here, and its styles."""
    modules: dict[str, str] = {}

    def include(name: str) -> str:
        def by_name(match: re.Match[str]) -> str:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            return f'{match[1]}"{include(path)}";'

        if name not in modules:
            modules[name] = ""
            modules[name] = _IMPORT.sub(by_name, _source(name))
        return name

    sheets = sorted((FRONTEND / "styles").glob("*.css"))
    styles = "".join(_source(f"styles/{sheet.name}") for sheet in sheets)
    return _packed(to_json({"entry": include(_ENTRY), "modules": modules, "styles": styles}))


def _source(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")


def _packed(content: bytes) -> str:
    """In base 64, no name in the model can be mistaken for HTML."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
