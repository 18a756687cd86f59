"""The scenes of a Gaussian model."""

from collections.abc import Callable

from bpviz.errors import InputError
from bpviz.model.gaussian.graph import GaussianGraph
from bpviz.scenes.gaussian.base import ObstacleScene
from bpviz.scenes.gaussian.elimination import EliminationScene
from bpviz.scenes.gaussian.forms import FormsScene, MultiplyScene
from bpviz.scenes.gaussian.loopy import LoopyScene
from bpviz.scenes.gaussian.pair import PairScene
from bpviz.scenes.gaussian.passing import TwoPassScene
from bpviz.scenes.scene import Scene, View

_ANGLES: dict[str, Callable[[GaussianGraph, View], Scene]] = {
    "forms": FormsScene,
    "pair": PairScene,
    "multiply": MultiplyScene,
    "elimination": EliminationScene,
    "messages": TwoPassScene,
    "loopy": LoopyScene,
}


def gaussian_scene(model: GaussianGraph, view: View) -> Scene:
    if not model.free:
        return ObstacleScene(model, None)
    try:
        return _ANGLES[view.angle](model, view)
    except InputError as error:
        return ObstacleScene(model, error)
