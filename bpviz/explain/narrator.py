"""A run, told step by step. Each explanation is worked out when it is asked for."""

from collections.abc import Callable

from bpviz.explain import beliefs, messages, overview
from bpviz.explain.arithmetic import Arithmetic
from bpviz.explain.markup import Panel
from bpviz.explain.timeline import timeline
from bpviz.inference.trace import Trace

_PHASE_NAMES = {
    "inward": "inward, leaves to root",
    "outward": "outward, root to leaves",
    "beliefs": "beliefs",
    "backtrack": "backtracking",
    "": "results",
}


class Narrator:
    """Makes the panel for each step of a run. `conclude` makes the last, given its kicker."""

    def __init__(
        self, trace: Trace, arithmetic: Arithmetic, conclude: Callable[[str], Panel]
    ) -> None:
        self.trace, self.arithmetic, self._conclude = trace, arithmetic, conclude
        self.steps = timeline(trace)

    def step(self, taken: int) -> Panel:
        """The panel to show once so many steps are taken."""
        trace, arithmetic, subject = self.trace, self.arithmetic, self.steps[taken].subject
        match self.steps[taken].kind:
            case "start":
                return overview.explain_start(trace, arithmetic)
            case "message":
                return self.message(subject)
            case "round":
                return self.message(messages.featured_message(trace, subject))
            case "belief":
                return beliefs.explain_belief(trace, arithmetic, subject, self.kicker(taken))
            case "pick":
                return beliefs.explain_pick(trace, arithmetic, subject, self.kicker(taken))
        return self._conclude(self.kicker(taken))

    @property
    def chosen(self) -> list[tuple[str, int, int]]:
        """Each variable that the backtracking fixes: its name, the step and the state."""
        picks = ((n, step.subject) for n, step in enumerate(self.steps) if step.kind == "pick")
        return [
            (name, taken, state)
            for taken, number in picks
            for name, state in self.trace.picks[number].chosen.items()
        ]

    def message(self, number: int) -> Panel:
        """The panel for a message, by its number in the schedule."""
        kicker = self.kicker(int(self.trace.run.schedule.step[number]))
        return messages.explain_message(self.trace, self.arithmetic, number, kicker)

    def kicker(self, taken: int) -> str:
        """The small heading of a step's panel: `Step 3 of 12 · beliefs`."""
        step = self.steps[taken]
        phase = _PHASE_NAMES.get(step.phase, f"round {taken} of {self.trace.run.schedule.steps}")
        return f"Step {taken} of {len(self.steps) - 1} · {phase}"
