"""Controls that a scene describes and the page draws. Each reads and sets one field of the view."""

import math
from collections.abc import Mapping
from typing import Any

from bpviz.explain.markup import Block


def choice(label: str, field: str, options: Mapping[Any, str], compact: bool = False) -> Block:
    """A row of buttons or, if `compact`, a drop-down."""
    kind = "select" if compact else "segments"
    return {"kind": kind, "label": label, "field": field, "options": list(options.items())}


def toggles(label: str, field: str, options: list[str] | dict[str, str]) -> Block:
    labelled = options.items() if isinstance(options, dict) else zip(options, options, strict=True)
    return {"kind": "toggles", "label": label, "field": field, "options": list(labelled)}


def text_box(label: str, field: str, otherwise: str) -> Block:
    return {"kind": "text", "label": label, "field": field, "otherwise": otherwise}


def redraw() -> Block:
    return {"kind": "seed", "label": "Draw again"}


def clear(label: str, field: str) -> Block:
    return {"kind": "clear", "label": label, "field": field}


def upload(label: str, *, field: str = "", op: str = "", then: Block | None = None) -> Block:
    """A file's bytes go to a field of the view, along with `then`, or else to an operation."""
    return {"kind": "file", "label": label, "field": field, "op": op, "then": then or {}}


def form_button(label: str) -> Block:
    """Opens the scene's `form` panel."""
    return {"kind": "form", "label": label}


def fetch_buttons(*buttons: tuple[str, str, str]) -> Block:
    """Each has a label, the key of a panel with some `text`, and a page to open that model on or
    else the name to download it as."""
    options = [{"label": [label], "fetch": key, "to": to} for label, key, to in buttons]
    return {"type": "choices", "options": options}


def slider(
    label: str, meaning: str, field: str, value: float, text: str, track: tuple[float, float]
) -> Block:
    """A slider beside a box for typing, which may go past the ends of the `track`.

    With `place` and `values` added, the field is a list and this is one item. With `stop`, the
    thumb goes no higher than that.
    """
    low, high = track
    return {
        "kind": "slider",
        "label": label,
        "meaning": meaning,
        "field": field,
        "value": value,
        "text": text,
        "track": [low, high, 10.0 ** math.floor(math.log10((high - low) / 40))],
    }


def column(label: str, *controls: Block) -> Block:
    return {"kind": "column", "label": label, "controls": controls}


def refusal(message: str) -> Block:
    """Tells a screen reader at once why what is on show is not what was asked for."""
    return {"kind": "refusal", "label": message}


def also_setting(control: Block, changes: Block) -> Block:
    """The control, making these changes to the view along with its own."""
    if control["kind"] == "column":
        return control | {"controls": [also_setting(c, changes) for c in control["controls"]]}
    return control | {"then": changes | control.get("then", {})}
