"""A class's answers, to mark from."""

from collections.abc import Sequence

from bpviz.explain.numbers import probability_texts, write_weight
from bpviz.formats.csv_text import cell, csv_file
from bpviz.handouts.variants import Student
from bpviz.inference.result import Result


def answers_csv(
    students: Sequence[Student], sheets: Sequence[str], results: Sequence[Result], seed: str
) -> str:
    """A row for each student, with whatever else the roster said and the name of the sheet."""
    states = results[0].model.variables
    if results[0].map:
        asked = ["best weight", *states]
        answers = [[*map(cell, (result.map or {}).values())] for result in results]
    else:
        asked = ["Z", *(f"p({v} = {state})" for v in states for state in states[v])]
        answers = [[t for p in r.marginals.values() for t in probability_texts(p)] for r in results]
    rows = (
        [
            *map(cell, [student.name, *(text for _, text in student.details), sheet]),
            write_weight(float(result.trace.total[0])).text,
            *answer,
            cell(seed),
        ]
        for student, sheet, result, answer in zip(students, sheets, results, answers, strict=True)
    )
    carried = (heading for heading, _ in students[0].details)
    return csv_file(["student", *carried, "sheet", *asked, "seed"], rows)
