"""A run, told step by step. Each explanation is worked out when it is asked for."""

from bpviz.inference.result import Result
from bpviz.teaching import beliefs, messages, overview
from bpviz.teaching.arithmetic import Arithmetic
from bpviz.teaching.markup import Block
from bpviz.teaching.timeline import timeline

_PHASE_NAMES = {
    "inward": "leaves to root",
    "outward": "root to leaves",
    "beliefs": "beliefs",
    "backtrack": "backtracking",
    "": "results",
}


class Narrator:
    def __init__(self, result: Result, arithmetic: Arithmetic) -> None:
        self.result, self.trace, self.arithmetic = result, result.trace, arithmetic
        self.steps = timeline(self.trace)

    def step(self, taken: int) -> Block:
        trace, arithmetic, subject = self.trace, self.arithmetic, self.steps[taken].subject
        match self.steps[taken].kind:
            case "start":
                return overview.explain_start(trace, arithmetic)
            case "message":
                return self.message(subject)
            case "round":
                return self.message(messages.featured_message(trace, subject))
            case "belief":
                return beliefs.explain_belief(trace, arithmetic, subject, self._kicker(taken))
            case "pick":
                return beliefs.explain_pick(trace, arithmetic, subject, self._kicker(taken))
            case "results":
                return overview.explain_results(self.result, arithmetic, self._kicker(taken))

    def message(self, number: int) -> Block:
        kicker = self._kicker(int(self.trace.run.schedule.step[number]))
        return messages.explain_message(self.trace, self.arithmetic, number, kicker)

    def _kicker(self, taken: int) -> str:
        step = self.steps[taken]
        phase = _PHASE_NAMES.get(step.phase, f"round {taken} of {self.trace.run.steps}")
        return f"Step {taken} of {len(self.steps) - 1} · {phase}"
