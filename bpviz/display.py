"""How a result shows itself in a notebook, without depending on the code that draws it."""

from collections.abc import Callable
from typing import Any, ClassVar


class Playable:
    """Something that a notebook shows as the player."""

    to_html: ClassVar[Callable[[Any], str]]
    """Supplied by `bpviz/__init__.py`, which stands above every layer."""

    def _repr_html_(self) -> str:
        return Playable.to_html(self)
