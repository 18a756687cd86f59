"""`bpviz export`."""

import click


@click.command(hidden=True)
def export() -> None:
    raise click.UsageError("Not built yet.")
