import json

import plotly.graph_objects as go
import pytest

import bpviz
from bpviz.background import PendingError
from bpviz.learning.methods import METHODS, POTENTIALS_OF
from bpviz.views.layout import placed
from bpviz.views.scene import View
from bpviz.views.scenes import scene_for
from tests.teaching.test_explanations import every_panel, plain

FITS = [{"learner": m, "potentials": p} for m in METHODS for p in POTENTIALS_OF[m]]
LESSONS = [{"lesson": lesson} for lesson in ("race", "surface", "tagger", "hmm", "bayes", "graphs")]
OTHERS = [
    {"learner": "cg", "sigma": 0.3},
    {"lesson": "tagger", "neural": True, "sentence": "<b> <b>"},
]


def trained(name, **settings):
    for _ in range(500):
        try:
            return scene_for(placed(bpviz.load(name)), View(page="learning", **settings))
        except PendingError:
            continue
    pytest.fail("the training did not finish")


@pytest.mark.parametrize(
    "settings", FITS + LESSONS + OTHERS, ids=lambda s: " ".join(map(str, s.values()))
)
def test_every_lesson_plays_through_on_data_with_empty_cells(settings):
    scene = trained("find-preferred-tags", rows=10, **settings)
    assert scene.steps > 0
    assert "nan" not in json.dumps(every_panel(scene), allow_nan=False).replace("nanc", "")
    for stage in scene.outline()["stages"]:
        assert go.Figure(stage["figure"]).data


def test_a_gradient_steps_arithmetic_is_that_of_its_numbers():
    blocks = trained("rain", learner="gradient", sigma=1).step(3)["blocks"]
    result, _, worked = plain(blocks[1]["text"]).partition(" ≈ ")
    python = worked.replace("−", "-").replace("·", "*").replace("²", "**2")
    assert eval(python) == pytest.approx(float(result.replace("−", "-")), abs=2e-3)


def test_the_published_table_of_ipf_appears_on_the_page():
    scene = trained("ipf-4x4")
    (counts,) = [b for b in scene.step(scene.steps)["blocks"] if b["type"] == "distributions"]
    seed = next(row for row in counts["rows"] if row["name"] == "seed")
    assert [cell.split()[0] for cell in seed["cells"][:4]] == ["64.6", "46.2", "35.4", "3.8"]
