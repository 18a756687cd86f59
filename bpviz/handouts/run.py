"""What a hand-out is made from: a model and a view of it, however they were given."""

from typing import Any

from pydantic import ValidationError

from bpviz import limits
from bpviz.caching import cached_property
from bpviz.draw.layout import placed
from bpviz.errors import InputError, quoted, suggestion
from bpviz.explain.columns import Columns
from bpviz.explain.overview import title_of
from bpviz.formats.json_text import describe
from bpviz.inference.engine import infer
from bpviz.inference.gaussian.result import ExactGaussianResult, GaussianResult, LoopyGaussianResult
from bpviz.inference.loopy.result import LoopyResult
from bpviz.inference.result import Result
from bpviz.inference.structure import structure_of
from bpviz.inference.trellis import Trellis
from bpviz.model.chains.chain import NotAChainError, chain_of
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.model.graph import FactorGraph
from bpviz.scenes import scene_for
from bpviz.scenes.gaussian.loopy import LoopyScene as GaussianLoopyScene
from bpviz.scenes.scene import Scene, View
from bpviz.scenes.studio.elimination import buckets_for, run_on_cliques
from bpviz.scenes.studio.loopy import LoopyScene
from bpviz.scenes.trellis.first_order import TrellisScene
from bpviz.scenes.trellis.trigram import TrigramScene

Answers = Result | GaussianResult
Source = FactorGraph | Answers | Trellis

_ANGLES = {
    "tree": "messages",
    "elimination": "elimination",
    "junction": "elimination",
    "loopy": "loopy",
}
_LESSONS_ON_THE_MODEL = ("fit", "race", "surface")
# The settings that change a run, and the pages or topics of Compare that heed each.
_HEEDED_BY = {
    "mode": ("studio", "trellis"),
    "temperature": ("studio",),
    "notation": ("studio", "trellis", "beside"),
    "method": ("studio",),
    "alpha": ("trellis",),
    "topic": ("compare",),
    "semiring": ("semirings",),
    "angle": ("gaussians",),
    "lesson": ("learning",),
    **dict.fromkeys(("order", "heuristic", "sweep", "damping"), ("studio", "gaussians")),
}


class Run:
    def __init__(self, model: FactorGraph, view: View, given: Answers | None = None) -> None:
        self.model, self.view, self._given = model, view, given

    @property
    def title(self) -> str:
        """The model's, unless the page is about something else."""
        if self.view.page == "families":
            return "Exponential families"
        on_text = self.view.page == "learning" and self.view.lesson not in _LESSONS_ON_THE_MODEL
        return "Learning" if on_text else title_of(self.model)

    @cached_property
    def drawn(self) -> FactorGraph:
        """The model, laid out."""
        model, advice = self.model, "A CSV file takes larger models."
        limits.refuse_above(limits.APP_NODES, len(model.nodes), "The model has", "nodes", advice)
        entries = sum(factor.table.size for factor in model.factors)
        limits.refuse_above(limits.APP_TOTAL_ENTRIES, entries, "The model has", "entries", advice)
        return placed(model)

    @cached_property
    def scene(self) -> Scene:
        if isinstance(self._given, LoopyResult):
            return _GivenRounds(self.drawn, self.view, self._given)
        if isinstance(self._given, LoopyGaussianResult) and isinstance(self.drawn, GaussianGraph):
            return GaussianLoopyScene(self.drawn, self.view, self._given)
        return scene_for(self.drawn, self.view)

    def plotting(self, variable: str) -> "Run":
        return Run(self.drawn, self.view.model_copy(update={"subject": variable}), self._given)

    @property
    def columns(self) -> tuple[Columns, int]:
        """Those of the trellis page, and how many steps come before the first."""
        try:
            return TrellisScene(chain_of(self.model), self.view).columns, 0
        except NotAChainError as error:
            if isinstance(self.scene, TrigramScene):
                return self.scene.inner.columns, self.scene.lead
            raise InputError(f"A trellis needs a chain. {error}") from None

    @cached_property
    def result(self) -> Answers:
        """The run whose messages the studio or the Gaussians page shows."""
        model, view = self.model, self.view
        if self._given:
            return self._given
        if isinstance(model, GaussianGraph) and view.page != "families":
            return _gaussian_result(model, view)
        if view.page != "studio":
            raise InputError(f"The {view.page} page sends no messages to list; the studio does.")
        temperature = view.arithmetic.temperature
        if view.method in ("elimination", "junction"):
            return run_on_cliques(model, view)
        if view.method == "loopy":
            return LoopyScene(model, view).result
        return infer(model, temperature=temperature, method="tree", schedule=view.method)


class _GivenRounds(LoopyScene):
    """The studio chooses its own number of rounds, but a result is shown as it was run."""

    def __init__(self, model: FactorGraph, view: View, result: LoopyResult) -> None:
        super().__init__(model, view)
        self.result, self.phases = result, (("rounds", len(result.residuals)),)


def _gaussian_result(model: GaussianGraph, view: View) -> GaussianResult:
    if view.angle == "loopy":
        return GaussianLoopyScene(model, view).result
    if view.angle == "messages":
        return infer(model, method="tree")
    if view.angle != "elimination":
        raise InputError(
            f"The angle {view.angle} sends no messages to list; messages, elimination and loopy do."
        )
    buckets = buckets_for(model, view.order, view.heuristic, limits.APP.table)
    return infer(model, method="elimination", order=[bucket.variable for bucket in buckets])


def run_of(source: Source, **look: Any) -> Run:
    """`look` has fields of the view. A result keeps those that it was run with."""
    run = _run_of(source, look)
    view, usual = run.view, View()
    here = (view.page, view.topic) if view.page == "compare" else (view.page,)
    where = f"the {' page’s topic '.join(here)}{' page' * (len(here) == 1)}"
    for field, heeded in _HEEDED_BY.items():
        is_asked = field in look and getattr(view, field) != getattr(usual, field)
        if is_asked and {*here}.isdisjoint(heeded):
            raise InputError(f"The {field} {getattr(view, field)} has no effect on {where}.")
    if view.mode == "anneal" and view.page == "trellis":
        raise InputError("A trellis is for sum-product or max-product, not for annealing.")
    return run


def _run_of(source: Source, look: dict[str, Any]) -> Run:
    if isinstance(source, GaussianGraph) and look.get("page") != "families":
        if look.get("page", "gaussians") != "gaussians":
            source.need_states(f"The {look['page']} page")
        usual = {"page": "gaussians", "angle": _ANGLES[infer(source).method]}
        return Run(source, _view(usual | look))
    if isinstance(source, FactorGraph):
        asked = source.about.get("view", {}) if look.get("page") == "learning" else {}
        view = _view(asked | look)
        if view.page == "gaussians" or "angle" in look:
            raise InputError("The gaussians page and its angles are for a Gaussian model.")
        if view.page == "studio" and "method" not in look:
            is_tree = structure_of(source).method == "tree"
            view = view.model_copy(update={"method": "two-pass" if is_tree else "junction"})
        return Run(source, view)
    if isinstance(source, Trellis):
        result: Answers = source.result
        model = source.chain.model
        settled: dict[str, Any] = {"page": "trellis", "mode": source.mode}
    elif isinstance(source, Result):
        result, model, settled = source, source.model, _settings_of(source)
    elif isinstance(source, GaussianResult):
        if source.temperature != 1:
            raise InputError("A Gaussian run can be played or exported only at a temperature of 1.")
        result, model = source, source.model
        settled = {"page": "gaussians", "angle": _ANGLES[source.method]}
        if isinstance(source, ExactGaussianResult) and (cliques := source.structure.cliques):
            settled["order"] = tuple(bucket.variable for bucket in cliques.buckets)
    else:
        raise InputError("Only a model, a result or a trellis can be exported.")
    for field in look.keys() & settled.keys():
        if look[field] != settled[field]:
            raise InputError(f"The {field} of a result cannot be changed; export its model.")
    return Run(model, _view(look).model_copy(update=settled), result)


def _settings_of(result: Result) -> dict[str, Any]:
    annealed = result.mode == "sum" and result.temperature != 1
    settings: dict[str, Any] = {"page": "studio", "method": result.method, "mode": result.mode}
    if annealed:
        settings |= {"mode": "anneal", "temperature": result.temperature}
    if isinstance(result, LoopyResult):
        return settings | {"sweep": result.settings.schedule, "damping": result.settings.damping}
    if cliques := result.trace.structure.cliques:
        return settings | {"order": tuple(bucket.variable for bucket in cliques.buckets)}
    return settings | {"method": result.trace.run.schedule.name}


def _view(look: dict[str, Any]) -> View:
    for field in look.keys() - View.model_fields.keys():
        hint = suggestion(field, View.model_fields)
        raise InputError(f"A view has no setting named {quoted(field)}.{hint}")
    try:
        return View.model_validate(look)
    except ValidationError as error:
        raise InputError(describe(error, "the view")) from None
