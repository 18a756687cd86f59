import json

import pytest

from bpviz.server.answering import ACTIONS


def ask(action, **request):
    return ACTIONS[action](json.dumps(request).encode())


@pytest.mark.parametrize(
    ("title", "stem"),
    [("Rain, again!", "rain-again"), ("वर्षा", "वर्षा"), ("?", "model"), ("", "untitled")],
)
def test_every_file_of_a_model_is_named_alike(title, stem):
    operations = [{"op": "open_example", "name": "rain"}, {"op": "set_title", "title": title}]
    reply = ask("scene", operations=operations)
    model = reply["outcomes"][-1]["model"]
    assert reply["scene"]["fileStem"] == stem
    assert ask("file", model=model)["name"] == f"{stem}.json"
    assert ask("handout", model=model, ending=".html")["name"] == f"{stem}.html"
