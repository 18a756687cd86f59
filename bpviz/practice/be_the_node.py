"""Be the node: one question at a time, marked as it is answered."""

from collections import Counter
from dataclasses import replace

import numpy as np

from bpviz.explain import markup
from bpviz.explain.beliefs import assignment
from bpviz.explain.markup import Block, mark
from bpviz.inference.clusters import reverse
from bpviz.practice import hints
from bpviz.practice.marking import Paper, Verdict
from bpviz.practice.on_graph import COLOURS
from bpviz.practice.papers import blanks_for, given_tables, table_of, worked
from bpviz.practice.progress import Progress, Turn
from bpviz.practice.questions import Decoding, Exercise, Question
from bpviz.practice.slips import TITLES

SUMMARY = "summary"


def quiz(exercise: Exercise, progress: Progress) -> Turn:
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
        if at == SUMMARY:
            panel, controls = self._summary(), dict[str, object](done=True)
        else:
            place = keys.index(at)
            item = items[place]
            kicker = f"Question {place + 1} of {len(items)} · {item.part}"
            later = [key for key in still_open if keys.index(key) > place]
            if at in still_open:
                panel, controls = self._asked(item, kicker)
            else:
                panel = self._answered(item, kicker)
                controls = {"next": [*later, *still_open, SUMMARY][0]}
        tally = f"{len(items) - len(still_open)} of {len(items)} done"
        return Turn(
            panel, self.paper.own, statuses, tally, controls | {"at": at}, at, self.assignment
        )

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

    def _asked(self, item: Question | Decoding, kicker: str) -> tuple[Block, Block]:
        exercise, stage = self.exercise, self.progress.hints.get(item.key, 0)
        controls: Block = {}
        if isinstance(item, Decoding):
            beliefs = [exercise.by_key[key].calculation.result for key in item.sources]
            given = [
                replace(belief, values=self.paper.own.get(key, belief.values), role="in0")
                for key, belief in zip(item.sources, beliefs, strict=True)
            ]
            staged, focus, notes = hints.hints_for_decoding(item), {}, []
            controls["tables"] = given_tables(exercise)
        else:
            work, focus = self.paper.work(item), dict(item.focus)
            given, staged = list(work.inputs), hints.hints_for(exercise, item, work)
            notes = self._notes(item)
            if work.left_out and item.back in self.paper.own:
                # Knowing to pass over the recipient's message is part of the question.
                role = f"in{len(item.sources) % COLOURS}" if stage < hints.FORMULA else "left"
                given.append(replace(work.left_out, role=role))
                focus["inputs"] = [*focus["inputs"], (reverse(focus["edge"]), role)]
        last = self.verdicts[item.key][-1:]
        blocks = [
            markup.tables(*(table_of(exercise, operand) for operand in given)),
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

    def _answered(self, item: Question | Decoding, kicker: str) -> Block:
        shown = self.statuses[item.key] == "shown"
        remark = [] if shown else self.verdicts[item.key][-1].said
        if isinstance(item, Decoding):
            blocks, focus = [markup.text(*assignment(self.assignment))], self._path()
            remark = item.rule if shown else remark
        else:
            blocks, focus = worked(self.paper.work(item)), item.focus
            if remark and item.kind == "message":
                remark = [*remark, " Later questions use your numbers."]
            if not shown and self._on_another_scale(item):
                typed = "; ".join(cell.strip() for cell in self.progress.tries[item.key][-1])
                blocks.insert(
                    0,
                    markup.text(
                        f"You gave {typed}. That is the result below, up to scale and rounding."
                    ),
                )
        verdict = (
            markup.text(mark("strong", "Here is the answer. "), *remark, tone="clue")
            if shown
            else markup.text(mark("strong", "Right. "), *remark, tone="right")
        )
        return markup.panel(kicker, item.asks, [verdict, *blocks], focus)

    def _on_another_scale(self, question: Question) -> bool:
        own = self.verdicts[question.key][-1].logs
        return own is not None and not np.allclose(own, self.paper.work(question).result.values)

    def _path(self) -> Block:
        columns = self.exercise.columns
        return (
            {"path": columns.trellis.path_of(self.assignment)}
            if columns and self.assignment
            else {}
        )

    def _summary(self) -> Block:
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
        blocks.append(
            markup.text("Click an arrow, or a mark below, to see its working.", tone="quiet")
        )
        sentence = [f"You got {counts['right']} of {len(self.statuses)} right first time."]
        return markup.panel("Finished", sentence, blocks, self._path())
