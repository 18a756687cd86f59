"""`bpviz serve`."""

import os

import click

from bpviz.formats.lessons.course import VARIABLE, Course
from bpviz.formats.loading import load


@click.command()
@click.argument("model", required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--course",
    metavar="FOLDER",
    envvar=VARIABLE,
    show_envvar=True,
    help="Your own lessons and examples.",
)
def serve(
    model: str | None, port: int | None, host: str, no_browser: bool, course: str | None
) -> None:
    """Run the app, opening MODEL (a file or a built-in example) if one is given."""
    if course:
        os.environ[VARIABLE] = str(Course.at(course).folder)
    # Streamlit takes longer to import than most inference takes to run.
    from bpviz.ui.launcher import launch

    launch(None if model is None else load(model), host, port, open_browser=not no_browser)
