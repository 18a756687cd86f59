"""What an edit has done that the user may not expect, in words."""

from bpviz.errors import listing, quoted
from bpviz.model import edits
from bpviz.model.graph import FactorGraph


def consequences(before: FactorGraph, after: FactorGraph) -> str:
    """The notice to show after an edit. For most edits it is empty."""
    return f"{_lost_observations(before, after)} {_new_states(before, after)}".strip()


def _lost_observations(before: FactorGraph, after: FactorGraph) -> str:
    """A sentence on the variables whose observed state an edit has removed, if there are any."""
    lost = {
        name: state
        for name, state in before.evidence.items()
        if isinstance(state, str)
        and name not in after.evidence
        and state not in after.variables.get(name, [state])
    }
    if not lost:
        return ""
    states = listing([quoted(state) for state in dict.fromkeys(lost.values())], "or")
    return (
        f"There is no {states} any more, so {listing(list(lost))} "
        f"{'is' if len(lost) == 1 else 'are'} no longer observed. Undo brings both back."
    )


def _new_states(before: FactorGraph, after: FactorGraph) -> str:
    """A sentence on the states or symbols to which an edit has given weights of 1."""
    changed = {
        (old, new)
        for name, old in before.variables.items()
        if (new := after.variables.get(name, old)) != old and len(new) != len(old)
    }
    added = sorted(
        quoted(state)
        for old, new in changed
        for state, source in zip(new, edits.state_sources(old, new), strict=True)
        if source < 0
    )
    if not added:
        return ""
    verb = "is new, and has" if len(added) == 1 else "are new, and have"
    return f"{listing(added)} {verb} weight 1 in every row of every table until you type others."
