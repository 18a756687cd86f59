"""The scenes, and which one a view asks for."""

from collections.abc import Callable

from bpviz.errors import InputError
from bpviz.explain import overview
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.model.graph import FactorGraph
from bpviz.scenes.compare.annealing import AnnealingScene
from bpviz.scenes.compare.beside import BesideScene
from bpviz.scenes.compare.samples import SamplesScene
from bpviz.scenes.compare.semirings import SemiringScene
from bpviz.scenes.compare.underflow import UnderflowScene
from bpviz.scenes.gaussian import gaussian_scene
from bpviz.scenes.scene import Scene, View
from bpviz.scenes.still import StillScene
from bpviz.scenes.studio.elimination import EliminationScene
from bpviz.scenes.studio.junction import JunctionScene
from bpviz.scenes.studio.loopy import LoopyScene
from bpviz.scenes.studio.passes import studio_scene
from bpviz.scenes.trellis.chains import chain_scene

_SCENES: dict[str, Callable[[FactorGraph, View], Scene]] = {
    "two-pass": studio_scene,
    "parallel": studio_scene,
    "elimination": EliminationScene,
    "junction": JunctionScene,
    "loopy": LoopyScene,
    "trellis": chain_scene,
    "beside": BesideScene,
    "temperature": AnnealingScene,
    "semirings": SemiringScene,
    "underflow": UnderflowScene,
    "samples": SamplesScene,
}


def scene_for(model: FactorGraph, view: View) -> Scene:
    """Whatever stands in the way of a run is shown, on the model, in the run's place."""
    if isinstance(model, GaussianGraph) and view.page != "families":
        return gaussian_scene(model, view)
    if view.page == "learning":
        # It needs SciPy, which the other pages should not wait for.
        from bpviz.scenes.learning import LearningScene

        return LearningScene(model, view)
    if view.page == "families":
        from bpviz.scenes.families import family_scene

        return family_scene(model, view)
    name = {"trellis": "trellis", "compare": view.topic}.get(view.page, view.method)
    in_studio = name == view.method
    stage = "studio" if in_studio else "still"
    if not model.variables and name not in ("trellis", "underflow"):
        return StillScene(model, stage, overview.explain_blank(in_studio))
    try:
        return _SCENES[name](model, view)
    except InputError as error:
        return StillScene(model, stage, overview.explain_obstacle(error, in_studio))
