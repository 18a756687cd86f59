"""The steps that a viewer takes through a run: messages, beliefs, backtracking, results."""

from itertools import groupby
from typing import Literal, NamedTuple

from bpviz.inference.trace import Trace

Kind = Literal["start", "message", "round", "belief", "pick", "results"]


class Step(NamedTuple):
    kind: Kind
    subject: int
    """The number of the message, round, cluster or pick."""
    phase: str


def timeline(trace: Trace) -> list[Step]:
    """Item s is what a viewer sees once s steps are taken."""
    schedule, scopes = trace.run.schedule, trace.run.graph.scopes
    if schedule.name == "parallel":
        sending = [Step("round", n, "rounds") for n in range(1, trace.run.steps + 1)]
    else:
        count = len(schedule.edge)
        sending = [
            Step("message", n, "inward" if 2 * n < count else "outward") for n in range(count)
        ]
    # A unary factor's belief is its variable's, so it would be the same step twice.
    variables = len(trace.model.variables)
    believers = [c for c, scope in enumerate(scopes) if c < variables or len(scope) > 1]
    return [
        Step("start", 0, ""),
        *sending,
        *(Step("belief", cluster, "beliefs") for cluster in believers),
        *(Step("pick", number, "backtrack") for number in range(len(trace.picks))),
        Step("results", 0, ""),
    ]


def phases(steps: list[Step]) -> list[tuple[str, int]]:
    """The stretches of the scrubber."""
    return [(label, len(list(run))) for label, run in groupby(steps[1:], lambda step: step.phase)]
