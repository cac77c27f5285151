"""The entry point: finds a subcommand by name, and turns expected failures into messages."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from functools import cache
from typing import Any

import click

from catalog.cli.terminal import complain
from catalog.model.errors import OpcatError
from catalog.runtime.collector import collector_paused
from catalog.runtime.termination import Terminated, termination_raised

# Named rather than imported, so that a command loads only what it uses.
COMMANDS = {
    "ingest": "ingest.commands.ingest:ingest",
    "update": "ingest.commands.update:update",
    "snapshot": "ingest.commands.ingest:snapshot",
    "explain": "ingest.commands.explain:explain",
    "when": "ingest.commands.when:when",
    "stack": "catalog.cli.stack:stack",
    "history": "catalog.cli.ops:history",
    "show": "catalog.cli.ops:show",
    "search": "catalog.cli.search:search",
    "releases": "catalog.cli.releases:releases",
    "changelog": "catalog.cli.changelog:changelog",
    "diff": "ingest.commands.diff:diff",
    "check": "ingest.commands.check:check",
    "doctor": "ingest.commands.doctor:doctor",
    "query": "catalog.cli.query:query",
    "serve": "catalog.cli.serve:serve",
    "mcp": "catalog.cli.mcp:mcp",
    "log": "catalog.cli.log:log",
    "verify": "catalog.cli.audit:verify",
    "withdraw": "catalog.cli.audit:withdraw",
    "rebuild": "catalog.cli.audit:rebuild",
    "export": "catalog.cli.audit:export",
    "import": "catalog.cli.audit:import_",
    "publish": "catalog.cli.mirror:publish",
    "pull": "catalog.cli.mirror:pull",
    "detach": "catalog.cli.mirror:detach",
    "migrate": "catalog.cli.audit:migrate",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        # A console such as Windows's cp1252 cannot show all that a source may hold.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        # Or Python would spend seconds on freeing, one by one, what an ingest leaves behind.
        atexit.register(gc.freeze)
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with termination_raised():  # `serve` sets its own handlers once it listens.
                return super().invoke(ctx)
        except OpcatError as error:
            complain(str(error))
            ctx.exit(error.exit_status)
        except Terminated as signalled:
            complain("terminated")
            ctx.exit(signalled.exit_status)
        except KeyboardInterrupt:
            complain("interrupted")
            ctx.exit(130)
        except BrokenPipeError:
            _discard_output()  # The reader left, as `head` does.
            ctx.exit(141)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            complain(f"{place}{error.strerror or error}")
            try:
                sys.stdout.flush()
            except OSError:
                _discard_output()
            ctx.exit(2)


@cache
def _load(place: str) -> click.Command:
    # Imports are most of a short command's time, and what they make lives to its end.
    with collector_paused(freeze=True):
        command: click.Command = pkgutil.resolve_name(place)
    return command


def _discard_output() -> None:
    """Or Python would fail again, with another exit status, when it flushes at the end."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="opcat")
def main() -> None:
    """The history of machine-learning operators, release by release.

    The catalog is the database at OPCAT_DATABASE_URL, or a SQLite file in your data folder.
    """
