"""The pages. Each mounts the one component, which then talks to `routes` directly."""

from contextlib import suppress
from functools import cache, partial
from typing import Any

import streamlit as st

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.lessons.course import PREFIX, Course
from bpviz.formats.models.examples import FIRST_EXAMPLE, example_names, load_example
from bpviz.resources import ASSETS, FRONTEND
from bpviz.scenes.scene import View
from bpviz.server.lesson_plans import examples_of
from bpviz.ui.routes import static_files, static_folder

PAGES = {
    "studio": "Studio",
    "trellis": "Trellis",
    "compare": "Compare",
    "gaussians": "Gaussians",
    "families": "Families",
    "learning": "Learning",
    "lessons": "Lessons",
    "practice": "Practice",
}


def show(launched_with: str | None = None) -> None:
    """The whole app. `launched_with` is the text of the model given to `bpviz serve`."""
    st.set_page_config(page_title="bpviz", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    pages = [
        st.Page(partial(_mount, page, launched_with), title=title, url_path=page)
        for page, title in PAGES.items()
    ]
    st.navigation(pages, position="top").run()


def _mount(page: str, launched_with: str | None) -> None:
    component = st.components.v2.component("bpviz", js=_loader(), isolate_styles=False)
    visit = {"page": page, "launchedWith": launched_with, "examples": _examples()}
    component(key="bpviz", data=_settings() | visit)


@cache
def _loader() -> str:
    return (FRONTEND / "loader.js").read_text(encoding="utf-8")


def _examples() -> list[dict[str, Any]]:
    """The instructor's come first. The lessons page reports whatever is wrong with them."""
    models = {name: load_example(name) for name in example_names()}
    with suppress(InputError):
        if course := Course.chosen():
            models = {PREFIX + name: own for name, own in examples_of(course)[0].items()} | models
    return [
        {
            "name": name,
            "title": model.about["title"],
            "note": model.about.get("note", ""),
            "gaussian": model.gaussian,
        }
        for name, model in models.items()
    ]


@cache
def _settings() -> dict[str, Any]:
    return {
        "folder": static_folder(),
        "files": [name for name in static_files() if "/" in name],
        "pages": PAGES,
        "firstExample": FIRST_EXAMPLE,
        "view": View().model_dump(),
        "largestFile": limits.APP_FILE_BYTES,
    }
