"""What opens beside the graph when a node is clicked."""

from collections.abc import Sequence

from bpviz.algebra.logs import Floats
from bpviz.explain.markup import Rich, Table, symbol, table
from bpviz.formats.typed.weights import write_weight
from bpviz.model.graph import FactorGraph, Node
from bpviz.scenes.details import NodePanel
from bpviz.scenes.exports import Messages


def inspect(model: FactorGraph, node: Node, shown: Messages | None) -> NodePanel:
    """A node's editable table (a variable's is its evidence), and its belief at every step."""
    is_factor = node.kind == "factor"
    weights = model.factor(node.name).table if is_factor else model.likelihood(node.name)
    seen = None if is_factor else model.evidence.get(node.name)
    label = symbol("ψ" if is_factor else "e", node.name)
    prefix = shown.arithmetic.prefix if shown else ""
    return {
        "type": "node",
        "id": node.id,
        "kind": node.kind,
        "name": node.name,
        "observed": seen if isinstance(seen, str) else None,
        "soft": isinstance(seen, tuple),
        "table": editable(model, label, model.scope(node), weights),
        "beliefLabel": [prefix, *symbol("b", node.name)],
        "beliefs": _beliefs(shown, model.number[node]) if shown else [],
    }


def editable(model: FactorGraph, label: Rich, scope: Sequence[str], weights: Floats) -> Table:
    """Weights written in full, as they would be typed."""
    cells = [write_weight(weight) for weight in weights.ravel().tolist()]
    return table(model.variables, label, scope, cells, "own")


def _beliefs(shown: Messages, cluster: int) -> list[tuple[int, list[str]]]:
    (history,) = shown.trace.run.histories([cluster])
    return [(step, shown.arithmetic.texts(b)) for step, b in history.items()]
