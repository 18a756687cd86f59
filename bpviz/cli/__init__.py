"""The command line."""

from typing import Any

import click

from bpviz.cli import check, export, fit, infer, serve, tag
from bpviz.errors import InputError
from bpviz.formats.examples import example_names, load_example
from bpviz.formats.loading import load, save


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None


@click.group(cls=_Commands, invoke_without_command=True)
@click.version_option(package_name="bpviz")
@click.pass_context
def main(context: click.Context) -> None:
    """Belief propagation, step by step. With no command, opens the app in a browser."""
    if context.invoked_subcommand is None:
        context.invoke(serve.serve)


@main.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
def convert(source: str, target: str) -> None:
    """Read IN and write OUT, in the formats that their endings name."""
    save(load(source), target)


@main.command()
def examples() -> None:
    """List the built-in examples."""
    width = max(map(len, example_names()))
    for name in example_names():
        click.echo(f"{name:{width}}  {load_example(name).about['title']}")


for command in (serve.serve, infer.infer, export.export, fit.fit, tag.tag, check.check):
    main.add_command(command)
