"""The page on exponential families."""

from bpviz.errors import InputError
from bpviz.model.graph import FactorGraph
from bpviz.views.scene import Scene, View


def family_scene(model: FactorGraph, view: View) -> Scene:
    raise InputError("Not built yet.")
