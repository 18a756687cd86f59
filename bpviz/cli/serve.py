"""`bpviz serve`."""

import click

from bpviz.formats.loading import load


@click.command()
@click.argument("model", required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(model: str | None, port: int | None, host: str, no_browser: bool) -> None:
    """Run the app, opening MODEL (a file or a built-in example) if one is given."""
    # Streamlit takes longer to import than most inference takes to run.
    from bpviz.ui.launcher import launch

    launch(None if model is None else load(model), host, port, open_browser=not no_browser)
