"""`bpviz examples`."""

import click

from bpviz.formats.models.examples import example_names, load_example


@click.command()
def examples() -> None:
    """List the built-in examples."""
    width = max(map(len, example_names()))
    for name in example_names():
        click.echo(f"{name:{width}}  {load_example(name).about['title']}")
