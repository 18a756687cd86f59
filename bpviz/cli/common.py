"""What the commands share."""

import json
from collections.abc import Sequence
from typing import Any

import click

from bpviz.formats.disk import checked_path
from bpviz.formats.loading import save_with_notes
from bpviz.model.graph import FactorGraph


def one_of(choices: Sequence[str]) -> dict[str, Any]:
    """The settings of an option that takes one of these words, by default the first."""
    kind = click.Choice(choices, case_sensitive=False)
    return {"type": kind, "default": choices[0], "show_default": True}


def save_model(model: FactorGraph, path: str) -> None:
    """Write a model file, and say on standard error what became of any file beside it."""
    for note in save_with_notes(model, checked_path(path)):
        click.echo(note, err=True)


def show(output: str | dict[str, Any]) -> None:
    """Print a report as it is, or a document as JSON."""
    click.echo(output if isinstance(output, str) else json.dumps(output, allow_nan=False))
