"""The same graph with other numbers for each student: small whole ones, fit for paper."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bpviz import limits
from bpviz.algebra.logs import Floats
from bpviz.errors import InputError
from bpviz.handouts.limits import VARIANTS
from bpviz.inference.result import Result
from bpviz.model.graph import Factor, FactorGraph, check_names
from bpviz.teaching.overview import title_of

# The largest entry at each attempt. Larger ones are for models with few variants.
_LARGEST = (5,) * 20 + (9,) * 200
_ATTEMPTS_AT_NO_TIES = 30
_LONGEST_STEM = 50


class Student(NamedTuple):
    name: str
    stem: str
    """For the names of files."""


def students_of(variants: int | Sequence[str]) -> list[Student]:
    """So many, or one for each name."""
    if isinstance(variants, str) or not isinstance(variants, int | Sequence):
        raise InputError("The variants must be a number or a list of names.")
    size = variants if isinstance(variants, int) else len(variants)
    if size < 1:
        raise InputError("There must be at least one student.")
    limits.refuse_above(VARIANTS, size, "There are", "students")
    if isinstance(variants, int):
        return [Student(f"Variant {n}", f"{n:0{len(str(size))}}") for n in range(1, size + 1)]
    found, names, stems = [], Counter[str](), Counter[str]()
    for given in variants:
        # Persian and other scripts spell names with invisible joiners, which no model's name has.
        check_names(
            [re.sub("[\u200c\u200d]", "", given) if isinstance(given, str) else given], "student"
        )
        name = unicodedata.normalize("NFC", given.strip())
        stem = file_stem(name) or "student"
        names[name] += 1
        stems[stem] += 1
        # No stem has an underscore of its own, so these clash with no other student's files.
        clash = stems[stem] > 1 or stem.endswith("key") or stem == "answers"
        name += f" ({names[name]})" * (names[name] > 1)
        found.append(Student(name, f"{stem}_{stems[stem]}" if clash else stem))
    return found


def file_stem(text: str) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text.casefold())
    return "-".join("".join(kept).split())[:_LONGEST_STEM]


def variants_of(
    model: FactorGraph,
    students: Sequence[Student],
    seed: str,
    solve: Callable[[FactorGraph], Result],
) -> Iterator[Result]:
    """A student's numbers follow from the seed and the name, unless an earlier student has them."""
    taken: set[bytes] = set()
    for student in students:
        # Python keeps random() the same from version to version; NumPy makes no such promise.
        rng = random.Random(f"{seed}/{student.name}")
        for attempt, largest in enumerate(_LARGEST):
            variant = _redrawn(model, rng, largest)
            tables = [f.table for f in variant.factors] + [*map(variant.likelihood, model.evidence)]
            numbers = b"".join(table.tobytes() for table in tables)
            if numbers in taken:
                continue
            result = solve(variant)
            # One best assignment makes for one right answer.
            if attempt >= _ATTEMPTS_AT_NO_TIES or all(p.ties == 1 for p in result.trace.picks):
                break
        else:
            raise InputError(
                f"The model has too few entries for {len(students)} different variants."
            )
        taken.add(numbers)
        yield result


def _redrawn(model: FactorGraph, rng: random.Random, largest: int) -> FactorGraph:
    """Zeros stay, as they are rules rather than weights. Tables that were the same still are."""
    shared: dict[tuple[object, ...], Floats] = {}

    def fresh(table: Floats) -> Floats:
        entries = [1 + int(rng.random() * largest) for _ in range(table.size)]
        drawn = np.reshape(entries, table.shape) * (table > 0).astype(float)
        is_tied = table.ndim > 1 and np.ptp(table) > 0
        return shared.setdefault((table.shape, table.tobytes()), drawn) if is_tied else drawn

    factors = [Factor(f.name, f.scope, fresh(f.table)) for f in model.factors]
    evidence = {
        name: seen if isinstance(seen, str) else fresh(model.likelihood(name)).tolist()
        for name, seen in model.evidence.items()
    }
    return replace(model, factors=factors, evidence=evidence, about={"title": title_of(model)})
