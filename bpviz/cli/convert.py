"""`bpviz convert`."""

import click

from bpviz.cli.common import save_model
from bpviz.formats.loading import load


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
def convert(source: str, target: str) -> None:
    """Read IN and write OUT, in the formats that their endings name."""
    save_model(load(source), target)
