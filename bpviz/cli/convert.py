"""`bpviz convert`."""

import click

from bpviz.formats.loading import load, save


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
def convert(source: str, target: str) -> None:
    """Read IN and write OUT, in the formats that their endings name."""
    save(load(source), target)
