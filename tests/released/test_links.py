"""Links that the first release made, with what it showed for each."""

import json
import re
from pathlib import Path

import pytest

from tests.server.test_api import ask

LINKS = json.loads((Path(__file__).parent / "links.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", LINKS)
def test_a_released_link_shows_the_same_run_at_the_same_step(name):
    link = LINKS[name]
    page, code = link["address"].split("#share=")
    operations = [{"op": "open_link", "code": code}]
    reply = ask("scene", view={"page": page or "studio"}, operations=operations)
    scene = reply["scene"]
    assert (reply["outcomes"][0]["opened"]["position"], scene["steps"]) == (
        link["step"],
        link["steps"],
    )
    figure = re.split(" [=≈] ", link["headline"])[-1]
    assert figure in json.dumps(scene.get("headline", ""), ensure_ascii=False)
