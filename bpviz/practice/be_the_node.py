"""Be the node: one question at a time, marked as it is answered."""

from collections import Counter
from dataclasses import replace

import numpy as np

from bpviz.explain import markup
from bpviz.explain.beliefs import assignment
from bpviz.explain.cluster_sums import incoming_role
from bpviz.explain.markup import Block, Focus, Panel, mark
from bpviz.inference.clusters import reverse
from bpviz.practice import hints
from bpviz.practice.marking import Paper, Verdict
from bpviz.practice.progress import Controls, Progress, Turn, blanks_for, given_tables
from bpviz.practice.questions import Decoding, Exercise, Question
from bpviz.practice.slips import TITLES

SUMMARY = "summary"


def quiz(exercise: Exercise, progress: Progress) -> Turn:
    """Mark every try so far, and show the question that the student is at."""
    return _Quiz(exercise, progress).turn()


class _Quiz:
    def __init__(self, exercise: Exercise, progress: Progress) -> None:
        self.exercise, self.progress, self.paper = exercise, progress, Paper(exercise)
        self.verdicts: dict[str, list[Verdict]] = {}
        self.assignment: dict[str, str] = {}
        self.statuses = {item.key: self._mark(item) for item in exercise.items}

    def turn(self) -> Turn:
        items, statuses = self.exercise.items, self.statuses
        keys = [item.key for item in items]
        still_open = [key for key in keys if statuses[key] in ("open", "wrong")]
        at = self.progress.at if self.progress.at in keys else [*still_open, SUMMARY][0]
        controls: Controls = {"at": at}
        if at == SUMMARY:
            panel, controls["done"] = self._summary(), True
        else:
            place = keys.index(at)
            item = items[place]
            kicker = f"Question {place + 1} of {len(items)} · {item.part}"
            later = [key for key in still_open if keys.index(key) > place]
            if at in still_open:
                panel, controls = self._asked(item, kicker)
            else:
                panel = self._answered(item, kicker)
                controls["next"] = [*later, *still_open, SUMMARY][0]
        tally = f"{len(items) - len(still_open)} of {len(items)} done"
        return Turn(panel, self.paper.own, statuses, tally, controls, at, self.assignment)

    def _mark(self, item: Question | Decoding) -> str:
        verdicts = self.verdicts[item.key] = []
        for cells in self.progress.tries.get(item.key, []):
            verdict = self.paper.judge(item, cells)
            verdicts.append(verdict)
            if verdict.status != "right":
                continue
            if verdict.logs is not None:
                self.paper.own[item.key] = verdict.logs
            elif isinstance(item, Decoding):
                self.assignment = dict(zip(item.states, cells, strict=False))
            slipped = any(earlier.status == "wrong" for earlier in verdicts)
            return "helped" if slipped or self.progress.hints.get(item.key) else "right"
        if item.key not in self.progress.shown:
            return "wrong" if any(v.status == "wrong" for v in verdicts) else "open"
        if isinstance(item, Decoding):
            self.assignment = dict(item.best)
        else:
            self.paper.own[item.key] = self.paper.work(item).result.values
        return "shown"

    def _asked(self, item: Question | Decoding, kicker: str) -> tuple[Panel, Controls]:
        exercise, stage = self.exercise, self.progress.hints.get(item.key, 0)
        controls: Controls = {"at": item.key}
        if isinstance(item, Decoding):
            beliefs = (exercise.by_key[key].worked.result for key in item.sources)
            given = [replace(self.paper.as_answered(belief), role="in0") for belief in beliefs]
            staged, focus, notes = hints.hints_for_decoding(item), Focus(), []
            controls["tables"] = given_tables(exercise)
        else:
            work, focus = self.paper.work(item), item.focus.copy()
            given, staged = list(work.inputs), hints.hints_for(exercise, item, work)
            notes = self._notes(item)
            if work.left_out and work.left_out.key in self.paper.own:
                # Knowing to pass over the recipient's message is part of the question.
                role = incoming_role(len(item.sources)) if stage < hints.FORMULA else "left"
                given.append(replace(work.left_out, role=role))
                focus["inputs"] = [*focus["inputs"], (reverse(focus["edge"] or 0), role)]
        last = self.verdicts[item.key][-1:]
        blocks = [
            markup.tables(*(o.table(exercise.model.variables, exercise.arithmetic) for o in given)),
            *(markup.text(*verdict.said, tone=verdict.status) for verdict in last),
            *staged[:stage],
            *notes,
        ]
        controls["blanks"] = blanks_for(exercise, item, last[0].entries if last else ())
        controls["hints"] = max(len(staged) - stage, 0)
        return markup.panel(kicker, item.asks, blocks, focus), controls

    def _notes(self, question: Question) -> list[Block]:
        if question.kind == "total" and self.paper.lost_the_scale(question):
            said = "This answer depends on the scale, so these are the raw numbers, not yours."
        elif question.kind != "total" and not self.paper.own:
            said = "Type 6, 0.25, 1/3 or 2*3+4, and press Enter. Rounding and rescaling are fine."
        else:
            return []
        return [markup.text(said, tone="quiet")]

    def _answered(self, item: Question | Decoding, kicker: str) -> Panel:
        shown = self.statuses[item.key] == "shown"
        remark = [] if shown else self.verdicts[item.key][-1].said
        if isinstance(item, Decoding):
            blocks, focus = [markup.text(*assignment(self.assignment))], self._path()
            remark = item.rule if shown else remark
        else:
            blocks, focus = self.paper.work(item).blocks(), item.focus
            if remark and item.kind == "message":
                remark = [*remark, " Later questions use your numbers."]
            if not shown and self._on_another_scale(item):
                typed = "; ".join(cell.strip() for cell in self.progress.tries[item.key][-1])
                said = f"You gave {typed}. That is the result below, up to scale and rounding."
                blocks.insert(0, markup.text(said))
        lead, tone = ("Here is the answer. ", "clue") if shown else ("Right. ", "right")
        verdict = markup.text(mark("strong", lead), *remark, tone=tone)
        return markup.panel(kicker, item.asks, [verdict, *blocks], focus)

    def _on_another_scale(self, question: Question) -> bool:
        own = self.verdicts[question.key][-1].logs
        return own is not None and not np.allclose(own, self.paper.work(question).result.values)

    def _path(self) -> Focus:
        columns, chosen = self.exercise.columns, self.assignment
        return {"path": columns.trellis.path_of(chosen)} if columns and chosen else {}

    def _summary(self) -> Panel:
        counts = Counter(self.statuses.values())
        wrong = [v for verdicts in self.verdicts.values() for v in verdicts if v.status == "wrong"]
        slips = Counter(TITLES[v.slips[0].name] if v.slips else "Other mistakes" for v in wrong)
        labels = {
            "right": "Right first time",
            "helped": "Right after a slip or a hint",
            "shown": "Shown",
        }
        rows = [[label, str(counts[status])] for status, label in labels.items()]
        blocks = [markup.sheet(["Answers", ""], rows)]
        if slips:
            rows = [[title, str(count)] for title, count in slips.most_common()]
            blocks.append(markup.sheet(["To watch for", ""], rows))
        advice = "Click an arrow, or a mark below, to see its working."
        blocks.append(markup.text(advice, tone="quiet"))
        sentence = [f"You got {counts['right']} of {len(self.statuses)} right first time."]
        return markup.panel("Finished", sentence, blocks, self._path())
