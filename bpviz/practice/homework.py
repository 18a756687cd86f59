"""Check my homework: mark a whole solution, telling new errors from those that only follow."""

import contextlib
from collections import Counter

from bpviz.algebra.logs import log_of
from bpviz.errors import InputError, counted
from bpviz.explain import markup
from bpviz.explain.beliefs import assignment
from bpviz.explain.markup import Rich, mark
from bpviz.practice.marking import Paper, Verdict
from bpviz.practice.progress import Controls, Progress, Row, Turn, blanks_for, given_tables
from bpviz.practice.questions import Decoding, Exercise, Question
from bpviz.practice.typed import read_answer


def mark_paper(paper: Paper, answers: dict[str, list[str]]) -> dict[str, Verdict]:
    """Mark each answer. One that is left out counts as worked correctly from those before it."""
    # An echo may be of a message that stands later on the paper.
    for question in paper.exercise.questions:
        if question.worked.left_out and question.key in answers:
            with contextlib.suppress(InputError):
                typed = read_answer(answers[question.key], paper.entry_names(question))
                paper.own[question.key] = log_of(typed.values)
    verdicts = {}
    for item in paper.exercise.items:
        if item.key in answers:
            verdicts[item.key] = paper.judge(item, answers[item.key])
        if isinstance(item, Question):
            _carry(paper, item, verdicts.get(item.key))
    return verdicts


def _carry(paper: Paper, question: Question, verdict: Verdict | None) -> None:
    status, logs = (verdict.status, verdict.logs) if verdict else ("open", None)
    paper.own[question.key] = paper.work(question).result.values if logs is None else logs
    cause = question if status == "wrong" else None if status == "right" else paper.cause(question)
    if cause:
        paper.error_in[question.key] = cause


def check_homework(exercise: Exercise, progress: Progress) -> Turn:
    """Mark the last try at every question, and point out the first error."""
    paper, items = Paper(exercise), exercise.items
    last_tries = ((key, tries[-1]) for key, tries in progress.tries.items() if tries)
    answers = {key: cells for key, cells in last_tries if "".join(cells).strip()}
    verdicts = mark_paper(paper, answers)
    statuses = {i.key: verdicts[i.key].status if i.key in verdicts else "open" for i in items}
    counts = Counter[str](statuses.values())
    first = next((item for item in items if statuses[item.key] == "wrong"), None)
    unclear = next((item for item in items if statuses[item.key] == "unclear"), None)
    rows = [
        _row(paper, item, verdicts.get(item.key), item is first, item.key in progress.shown)
        for item in items
    ]
    controls: Controls = {
        "at": next((item.key for item in (first, unclear) if item), ""),
        "rows": rows,
        "tables": given_tables(exercise),
        "done": counts["right"] == len(items),
    }
    return Turn(
        markup.panel("Check my homework", _report(first, counts), []),
        {key: verdict.logs for key, verdict in verdicts.items() if verdict.logs is not None},
        statuses,
        f"{counts['right']} of {len(items)} right",
        controls,
    )


def _row(
    paper: Paper, item: Question | Decoding, verdict: Verdict | None, first: bool, shown: bool
) -> Row:
    blocks = []
    if verdict and verdict.status != "right":
        lead = ("First error. " if first else "New error. ") * (verdict.status == "wrong")
        blocks.append(markup.text(lead, *verdict.said, tone=verdict.status))
    if shown and isinstance(item, Question):
        blocks += paper.work(item).blocks()
    elif shown and isinstance(item, Decoding):
        blocks.append(markup.text("A best one is ", *assignment(item.best), "."))
    blanks = blanks_for(paper.exercise, item, verdict.entries if verdict else ())
    focus = item.focus if isinstance(item, Question) else {}
    return {**blanks, "part": item.part, "blocks": blocks, "focus": focus, "shown": shown}


def _report(first: Question | Decoding | None, counts: Counter[str]) -> Rich:
    if counts["open"] == counts.total():
        return ["Copy in your solution, and press Check. Leave out any that you like."]
    unread = counts["unclear"]
    unclear = f" {counted(unread, 'answer')} could not be marked." * bool(unread)
    if first is None:
        whole = counts["right"] == counts.total()
        so_far = f"No error in the {counted(counts['right'], 'answer')} marked so far."
        return [f"All {counts['right']} are right." if whole else so_far, unclear]
    follow, new = counts["follows"], counts["wrong"] - 1
    follows = "follows" if follow == 1 else "follow"
    later = [f"{counted(follow, 'other')} only {follows} on"] * bool(follow)
    later += [f"there {'is' if new == 1 else 'are'} {counted(new, 'new error')}"] * bool(new)
    rest = f" {', and '.join(later).capitalize()}." if later else " It is the only one."
    return ["The first error is in ", mark("symbol", *first.symbol), ".", rest, unclear]
