"""The pages. Each mounts the one component, which then talks to `routes` directly."""

from contextlib import suppress
from functools import cache, partial

import streamlit as st
from typing_extensions import TypedDict

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.lessons.course import PREFIX, Course
from bpviz.formats.models.examples import example_names, load_example
from bpviz.resources import ASSETS, FRONTEND
from bpviz.scenes import pages as scene_pages
from bpviz.scenes.registry import Catalogue, catalogue
from bpviz.server.lesson_plans import examples_of
from bpviz.server.operations import OPENINGS
from bpviz.ui.routes import static_files, static_folder

PAGES = {name: page.title for name, page in scene_pages.PAGES.items()}
PAGES |= {"lessons": "Lessons", "practice": "Practice"}


class Example(TypedDict):
    """An entry in the menu of models."""

    name: str
    title: str
    note: str
    gaussian: bool


class AppSettings(TypedDict):
    """What the browser is given whenever Streamlit mounts the app."""

    page: str
    """The page that the address names."""
    pages: dict[str, str]
    """Their titles."""
    catalogue: Catalogue
    openings: list[str]
    """The operations that open another model, rather than edit this one."""
    examples: list[Example]
    launchedWith: str | None
    folder: str
    files: list[str]
    largestFile: int
    largestTree: int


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
    folder, files = _static()
    settings: AppSettings = {
        "page": page,
        "pages": PAGES,
        "catalogue": catalogue(),
        "openings": list(OPENINGS),
        "examples": _examples(),
        "launchedWith": launched_with,
        "folder": folder,
        "files": files,
        "largestFile": limits.APP_FILE_BYTES,
        "largestTree": limits.APP_TREE_VARIABLES,
    }
    component(key="bpviz", data=settings)


@cache
def _loader() -> str:
    return (FRONTEND / "loader.js").read_text(encoding="utf-8")


def _examples() -> list[Example]:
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
def _static() -> tuple[str, list[str]]:
    return static_folder(), [name for name in static_files() if "/" in name]
