"""What opens beside the graph when a node is clicked."""

from collections.abc import Sequence

from bpviz.algebra.logs import Floats
from bpviz.explain.markup import Rich, Table, symbol, table
from bpviz.explain.narrator import Narrator
from bpviz.formats.typed.weights import write_weight
from bpviz.model.graph import FactorGraph, Node
from bpviz.scenes.details import NodePanel


def inspect(model: FactorGraph, node: Node, narrator: Narrator | None) -> NodePanel:
    """A node's editable table (a variable's is its evidence), and its belief at every step."""
    is_factor = node.kind == "factor"
    weights = model.factor(node.name).table if is_factor else model.likelihood(node.name)
    seen = None if is_factor else model.evidence.get(node.name)
    label = symbol("ψ" if is_factor else "e", node.name)
    prefix = narrator.arithmetic.prefix if narrator else ""
    return {
        "type": "node",
        "id": node.id,
        "kind": node.kind,
        "name": node.name,
        "observed": seen if isinstance(seen, str) else None,
        "soft": isinstance(seen, tuple),
        "table": editable(model, label, model.scope(node), weights),
        "beliefLabel": [prefix, *symbol("b", node.name)],
        "beliefs": _beliefs(narrator, model.number[node]) if narrator else [],
    }


def editable(model: FactorGraph, label: Rich, scope: Sequence[str], weights: Floats) -> Table:
    """Weights written in full, as they would be typed."""
    cells = [write_weight(weight) for weight in weights.ravel().tolist()]
    return table(model.variables, label, scope, cells, "own")


def _beliefs(narrator: Narrator, cluster: int) -> list[tuple[int, list[str]]]:
    (history,) = narrator.trace.run.histories([cluster])
    return [(step, narrator.arithmetic.texts(b)) for step, b in history.items()]
