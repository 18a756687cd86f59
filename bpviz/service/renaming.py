"""Renaming a node or a state, along with everything else that calls it by name."""

from collections.abc import Sequence

from bpviz.model import edits
from bpviz.model.graph import FactorGraph
from bpviz.views.scene import View


def rename(graph: FactorGraph, node: str, name: str) -> FactorGraph:
    """Rename a variable or a factor."""
    return edits.rename(graph, node, name)


def rename_states(graph: FactorGraph, variable: str, names: Sequence[str]) -> FactorGraph:
    """Call a variable's states by these names, in order."""
    return edits.rename_states(graph, variable, [name.strip() for name in names])


def rename_state(graph: FactorGraph, variable: str, state: str, name: str) -> FactorGraph:
    """Rename one state of a variable."""
    names = list(graph.states(variable))
    names[graph.state_number(variable, state)] = name
    return rename_states(graph, variable, names)


def set_states(graph: FactorGraph, variables: Sequence[str], names: Sequence[str]) -> FactorGraph:
    """Give several variables this list of states, in which a new name may stand for an old one."""
    return edits.set_states(graph, variables, names)


def settings(view: View, before: FactorGraph, after: FactorGraph) -> dict[str, object]:
    """The settings that must change because an edit has renamed a variable that they name."""
    gone, new = before.variables.keys() - after.variables, after.variables.keys() - before.variables
    if len(gone) != 1 or len(new) != 1:
        return {}
    (old,), (name,) = gone, new
    lists = {"order": view.order, "rival": view.rival}
    return {
        **{
            key: tuple(name if n == old else n for n in ns)
            for key, ns in lists.items()
            if old in ns
        },
        **{key: name for key in ("subject", "given") if getattr(view, key) == old},
    }
