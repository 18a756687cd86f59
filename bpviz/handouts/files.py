"""Every hand-out, by the ending of its file."""

from collections.abc import Callable, Sequence

from bpviz import limits
from bpviz.errors import InputError, listing, quoted
from bpviz.formats.model_writing import write_model
from bpviz.handouts.document import Document
from bpviz.handouts.latex import latex
from bpviz.handouts.limits import TERMS_IN_ALL, WORKSHEET_NODES
from bpviz.handouts.markdown import markdown
from bpviz.handouts.page import page
from bpviz.handouts.picture import picture_svg
from bpviz.handouts.run import Run
from bpviz.handouts.solution import Solution
from bpviz.handouts.tables import answers_csv, trace_csv
from bpviz.handouts.variants import students_of, variants_of
from bpviz.handouts.worksheet import worksheet
from bpviz.inference.engine import infer
from bpviz.inference.result import Result
from bpviz.model.graph import FactorGraph
from bpviz.views.scenes.elimination import run_on_cliques

PAPER: dict[str, Callable[[Document], str]] = {".tex": latex, ".md": markdown}
ENDINGS = (".html", ".csv", *PAPER, ".svg")


def check_request(ending: str, with_worksheet: bool) -> None:
    if ending not in ENDINGS:
        asked = f"a {quoted(ending)} file" if ending else "a file with no ending"
        hint = " The app's File menu saves a PNG." if ending == ".png" else ""
        raise InputError(f"Cannot export {asked}; use {listing(ENDINGS, 'or')}.{hint}")
    if with_worksheet and ending not in PAPER:
        raise InputError("Worksheets and their variants are .tex or .md files.")


def handout_files(
    run: Run,
    ending: str,
    step: int | None = None,
    with_worksheet: bool = False,
    variants: int | Sequence[str] | None = None,
    seed: str = "0",
) -> dict[str, str]:
    """The text of each file, by what follows the stem in its name."""
    check_request(ending, with_worksheet or variants is not None)
    match ending:
        case ".html":
            return {ending: page(run, step or 0)}
        case ".csv":
            return {ending: trace_csv(run.result)}
        case ".svg":
            return {ending: picture_svg(run.scene, run.scene.steps if step is None else step)}
    solve, write = _solver(run), PAPER[ending]
    solution = Solution(solve(run.drawn))

    def pair(stem: str, solved: Solution, student: str = "") -> dict[str, str]:
        blank, key = (write(worksheet(solved, answered, student)) for answered in (False, True))
        return {f"{stem}{ending}": blank, f"{stem}-key{ending}": key}

    if variants is None:
        return pair("", solution) if with_worksheet else {ending: write(worksheet(solution, True))}
    students = students_of(variants)
    limits.refuse_above(TERMS_IN_ALL, len(students) * solution.terms, "The keys have", "terms")
    results = list(variants_of(run.drawn, students, seed, solve))
    files = {"-answers.csv": answers_csv([student.name for student in students], results)}
    for student, result in zip(students, results, strict=True):
        files |= pair(f"-{student.stem}", Solution(result), student.name)
        files[f"-{student.stem}.json"] = write_model(result.model)
    return files


def _solver(run: Run) -> Callable[[FactorGraph], Result]:
    """Two passes, on the graph if that is a tree and no order was asked for, or else on cliques."""
    run.model.need_states("A worksheet")
    view, temperature = run.view, run.view.arithmetic.temperature
    if temperature not in (0, 1):
        raise InputError("A worksheet is for sum-product or max-product, not for annealing.")
    method = view.method if view.page == "studio" else None
    if method == "loopy":
        raise InputError("A worksheet is for an exact method, such as the junction tree.")
    if not run.model.variables:
        raise InputError("The model has no variables to ask about.")
    limits.refuse_above(
        WORKSHEET_NODES, len(run.model.nodes), "For a worksheet, the model has", "nodes"
    )
    if method in ("elimination", "junction"):
        return lambda model: run_on_cliques(model, view)
    return lambda model: infer(model, temperature=temperature, budget=limits.APP)
