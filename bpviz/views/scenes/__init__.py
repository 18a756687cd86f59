"""The scenes, and which one a view asks for."""

from collections.abc import Callable

from bpviz.errors import InputError
from bpviz.model.gaussian import GaussianGraph
from bpviz.model.graph import FactorGraph
from bpviz.teaching import overview
from bpviz.views.scene import Scene, View
from bpviz.views.scenes.annealing import AnnealingScene
from bpviz.views.scenes.beside import BesideScene
from bpviz.views.scenes.chains import chain_scene
from bpviz.views.scenes.elimination import EliminationScene
from bpviz.views.scenes.gaussian import gaussian_scene
from bpviz.views.scenes.junction import JunctionScene
from bpviz.views.scenes.loopy import LoopyScene
from bpviz.views.scenes.samples import SamplesScene
from bpviz.views.scenes.semirings import SemiringScene
from bpviz.views.scenes.still import StillScene
from bpviz.views.scenes.studio import studio_scene
from bpviz.views.scenes.underflow import UnderflowScene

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
        from bpviz.views.scenes.learning import LearningScene

        return LearningScene(model, view)
    if view.page == "families":
        from bpviz.views.scenes.families import family_scene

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
