import math

import pytest

from bpviz.inference import passes
from bpviz.inference.batched import layout


@pytest.fixture(params=["as chosen", "plain loop in logs", "batches", "batches at high degree"])
def every_path(request, monkeypatch):
    """Small models would take only the plain loop, and mostly in floats, so force each way."""
    if request.param == "plain loop in logs":
        monkeypatch.setattr(passes, "SAFE_LOG", -math.inf)
        monkeypatch.setattr(passes, "MOST_EDGES", math.inf)
    elif request.param != "as chosen":
        monkeypatch.setattr(passes, "MOST_NEIGHBOURS", -1)
    if request.param == "batches at high degree":
        monkeypatch.setattr(layout, "HIGH_DEGREE", 1.4)
