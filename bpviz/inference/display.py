"""How a run shows itself in a notebook."""

from typing import Any


class Playable:
    def _repr_html_(self: Any) -> str:
        # The one import against the layers, made only when a notebook asks.
        from bpviz.handouts.notebook import cell_output

        return cell_output(self)
