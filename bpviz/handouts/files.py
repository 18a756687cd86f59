"""Every hand-out, by the ending of its file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bpviz import limits, progress
from bpviz.errors import InputError, listing, quoted
from bpviz.formats.models.model_writing import write_model
from bpviz.handouts.answers import answers_csv
from bpviz.handouts.page import page
from bpviz.handouts.picture import picture_svg
from bpviz.handouts.run import Run
from bpviz.handouts.traces import trace_csv
from bpviz.handouts.variants import fresh_seed, students_of, variants_of
from bpviz.inference.engine import infer
from bpviz.inference.result import Result
from bpviz.inference.trellis import trellis
from bpviz.model.graph import FactorGraph
from bpviz.scenes.studio.elimination import run_on_cliques
from bpviz.worksheets.document import Document
from bpviz.worksheets.elimination import EliminationSheet
from bpviz.worksheets.graph import GraphSheet
from bpviz.worksheets.latex import latex
from bpviz.worksheets.latex_text import boxed_in
from bpviz.worksheets.markdown import markdown
from bpviz.worksheets.sheet import Sheet
from bpviz.worksheets.trellis import TrellisSheet

PAPER: dict[str, Callable[[Document], str]] = {".tex": latex, ".md": markdown}
ENDINGS = (".html", ".csv", *PAPER, ".svg")
ANSWERS = "-answers.csv"


class Handout(NamedTuple):
    files: dict[str, str]
    """The text of each, by what follows the stem in its name."""
    notes: Sequence[str] = ()
    """What will not come out as the user expects."""
    seed: str = ""
    """That of the variants, if there are any."""


def check_request(ending: str, with_worksheet: bool) -> None:
    if ending not in ENDINGS:
        asked = f"a {quoted(ending)} file" if ending else "a file with no ending"
        hint = " The app's File menu saves a PNG." if ending == ".png" else ""
        raise InputError(f"Cannot export {asked}; use {listing(ENDINGS, 'or')}.{hint}")
    if with_worksheet and ending not in PAPER:
        raise InputError("Worksheets and their variants are .tex or .md files.")


def handout_of(
    run: Run,
    ending: str,
    *,
    step: int | None = None,
    worksheet: bool = False,
    variants: int | Sequence[str] | None = None,
    seed: int | str | None = None,
    stem: str = "",
) -> Handout:
    """With no seed, variants get a fresh one. `stem` is what the files' names will start with."""
    check_request(ending, worksheet or variants is not None)
    seed = "" if seed is None else " ".join(str(seed).split())
    if seed and variants is None:
        raise InputError("A seed is for variants; give their number, or a roster.")
    if step is not None and ending not in (".html", ".svg"):
        raise InputError(f"A {ending} file has the whole run; a step is for .html and .svg files.")
    match ending:
        case ".html":
            return Handout({ending: page(run, step or 0)})
        case ".csv":
            return Handout({ending: trace_csv(run)})
        case ".svg":
            return Handout(
                {ending: picture_svg(run.scene, run.scene.steps if step is None else step)}
            )
    (solve, sheet), write = _method(run), PAPER[ending]
    key = sheet(solve(run.drawn), True)
    if variants is None:
        files = {ending: write(key.document())}
        if worksheet:
            blank = write(sheet(key.result, False).document())
            files = {ending: blank, f"-key{ending}": files[ending]}
        return Handout(files, _unprintable(files))
    students, seed = students_of(variants), seed or fresh_seed()
    limits.refuse_above(limits.CLASS_TERMS, len(students) * key.terms, "The keys have", "terms")
    variants_made, results = variants_of(run.drawn, students, seed, solve), []
    for _ in progress.each("Choosing each student’s numbers", students):
        with progress.subtask():
            results.append(next(variants_made))
    sheets = [f"{stem}-{student.stem}{ending}" for student in students]
    files = {ANSWERS: answers_csv(students, sheets, results, seed)}
    for (name, tail, _), result in zip(
        progress.each("Writing the sheets", students), results, strict=True
    ):
        files[f"-{tail}{ending}"] = write(sheet(result, False).document(name))
        files[f"-{tail}-key{ending}"] = write(sheet(result, True).document(name, seed))
        with progress.subtask():
            files[f"-{tail}.json"] = write_model(result.model)
    return Handout(files, _unprintable(files), seed)


def _method(run: Run) -> tuple[Callable[[FactorGraph], Result], Callable[[Result, bool], Sheet]]:
    """How the view runs a model, and the kind of sheet that works the same way."""
    run.model.need_states("A worksheet")
    view, temperature = run.view, run.view.arithmetic.temperature
    if view.page not in ("studio", "trellis"):
        raise InputError(
            f"A worksheet is of a run in the studio or on the trellis, not the {view.page} page."
        )
    if view.notation != "raw":
        raise InputError(f"A worksheet is in raw numbers, not {view.notation} ones.")
    if not run.model.variables:
        raise InputError("The model has no variables to ask about.")
    limits.refuse_above(
        limits.WORKSHEET_NODES, len(run.model.nodes), "For a worksheet, the model has", "nodes"
    )
    if view.page == "trellis":
        _, merging_steps = run.columns
        if merging_steps:
            raise InputError("A trellis worksheet is for a first-order chain, not a trigram model.")
        sheet = partial(TrellisSheet, folded=view.alpha == "textbook")
        return lambda model: trellis(model, "max" if view.mode == "max" else "sum").result, sheet
    if temperature not in (0, 1):
        raise InputError("A worksheet is for sum-product or max-product, not for annealing.")
    match view.method:
        case "loopy":
            raise InputError("A worksheet is for an exact method, such as the junction tree.")
        case "parallel":
            raise InputError("A worksheet is for two passes, not for sending all at once.")
        case "elimination":
            return partial(run_on_cliques, view=view), EliminationSheet
        case "junction":
            return partial(run_on_cliques, view=view), GraphSheet
    return lambda m: infer(m, temperature=temperature, method="tree", budget=limits.APP), GraphSheet


def _unprintable(files: dict[str, str]) -> list[str]:
    found = (
        c
        for tail, text in progress.each("Checking the sheets", files.items())
        if tail.endswith(".tex")
        for c in boxed_in(text)
    )
    if not (lacking := [*dict.fromkeys(found)]):
        return []
    return [
        f"pdflatex cannot set {listing(lacking, 'or')}: each prints as a code point in a box. "
        "Use Markdown, or spell those names in Latin letters."
    ]
