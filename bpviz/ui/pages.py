"""The pages. Each mounts the one component, which then talks to `routes` directly."""

from functools import cache, partial

import streamlit as st

from bpviz.resources import ASSETS, FRONTEND
from bpviz.server.app_settings import AppSettings, app_settings, pages
from bpviz.ui.routes import static_folder


class ComponentSettings(AppSettings):
    """The Streamlit component also needs to know where its scripts are."""

    folder: str


def show(launched_with: str | None = None) -> None:
    """The whole app. `launched_with` is the text of the model given to `bpviz serve`."""
    st.set_page_config(page_title="bpviz", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    listed = [
        st.Page(partial(_mount, page, launched_with), title=title, url_path=page)
        for page, title in pages().items()
    ]
    # The component draws the bar of pages, as it does on a static site.
    st.navigation(listed, position="hidden").run()


def _mount(page: str, launched_with: str | None) -> None:
    component = st.components.v2.component("bpviz", js=_loader(), isolate_styles=False)
    settings: ComponentSettings = {**app_settings(page, launched_with), "folder": static_folder()}
    component(key="bpviz", data=settings)


@cache
def _loader() -> str:
    return (FRONTEND / "loader.js").read_text(encoding="utf-8")
