"""The page on exponential families: one scene for each topic."""

from collections.abc import Callable

from bpviz.errors import InputError
from bpviz.explain import markup, overview
from bpviz.model.graph import FactorGraph
from bpviz.scenes.families.entropy import EntropyScene
from bpviz.scenes.families.graph import GraphScene
from bpviz.scenes.families.likelihood import LikelihoodScene
from bpviz.scenes.families.member import MemberScene
from bpviz.scenes.families.prior import PriorScene
from bpviz.scenes.families.settings import Settings
from bpviz.scenes.scene import Scene, View
from bpviz.scenes.still import StillScene

_TOPICS: dict[str, Callable[[Settings], Scene]] = {
    "family": MemberScene,
    "likelihood": LikelihoodScene,
    "prior": PriorScene,
    "entropy": EntropyScene,
}


def family_scene(model: FactorGraph, view: View) -> Scene:
    if view.aspect != "graph":
        return _TOPICS[view.aspect](Settings(view))
    if model.gaussian:
        advice = markup.text("The Family topic sets out the Gaussian itself.", tone="quiet")
        sentence = ["This topic nudges the entries of tables. Open a discrete model to see it."]
        return StillScene(model, "still", markup.panel("A Gaussian model", sentence, [advice]))
    if not model.variables:
        return StillScene(model, "still", overview.explain_blank(drawable=False))
    try:
        return GraphScene(model)
    except InputError as error:
        return StillScene(model, "still", overview.explain_obstacle(error, in_studio=False))
