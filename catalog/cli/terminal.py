"""Writing to the terminal. Text from a source never reaches it as control characters."""

import json
from collections.abc import Sequence
from typing import Any

import click

from catalog.model.text import aligned, printable


def say(line: str = "") -> None:
    """One line of a result."""
    click.echo(printable(line))


def say_table(rows: Sequence[Sequence[str]], indent: int = 0) -> None:
    for line in aligned(rows, indent):
        say(line)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(line: str) -> None:
    click.echo(f"warning: {printable(line)}", err=True)


def complain(message: str) -> None:
    lines = map(printable, message.split("\n"))
    click.echo("error: " + "\n".join(lines), err=True)
