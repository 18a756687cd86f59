"""What the commands share."""

import json
from collections.abc import Sequence
from typing import Any

import click


def one_of(choices: Sequence[str]) -> dict[str, Any]:
    kind = click.Choice(choices, case_sensitive=False)
    return {"type": kind, "default": choices[0], "show_default": True}


def show(output: str | dict[str, Any]) -> None:
    click.echo(output if isinstance(output, str) else json.dumps(output, allow_nan=False))
