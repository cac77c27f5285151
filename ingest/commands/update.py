"""`opcat update`: keep a catalog current from a file of sources, or from a published log."""

import os
import tomllib
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import click

from catalog.cli.keeping import keep_changes
from catalog.cli.terminal import say
from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.query.catalog import Catalog
from catalog.reports.updates import news_since
from catalog.store.db.database import Database
from catalog.store.db.opening import open_database
from catalog.store.mirror.pulling import pull
from catalog.store.write.origin import check_appendable
from ingest.commands.ingest import check_reason, ingest, record
from ingest.plan import Failures
from ingest.sources.git.address import GIT_PREFIX, address_in
from ingest.sources.locating import INDEX_PREFIX, STANDARD_INPUT

_OPTIONS = {
    each.opts[0].removeprefix("--"): each
    for each in ingest.params
    if isinstance(each, click.Option)
}
_FORMS = "a [[source]] table for each source, or one [pull] table"


class Pull(NamedTuple):
    url: str
    signer: Path


Sources = dict[str, dict[str, Any]]
"""The arguments of each ingest, by its place in the file."""


@click.command()
@click.argument("file", default="opcat.toml", type=click.Path(dir_okay=False, path_type=Path))
def update(file: Path) -> None:
    """Take what is new from the sources in FILE, and print what changed.

    FILE is opcat.toml unless it is given. It holds a [[source]] for each source, with `from` and
    any option of `opcat ingest`; or one [pull], with `url` and `signer`. Paths start at its folder.

    \b
      [[source]]
      from = "pypi:torch>=2.6"
      schemas-only = true
    """
    wanted, failures = _read(file), Failures()
    with open_database() as database:
        catalog = Catalog(database)
        with catalog.session() as session:
            start = session.view().position
        if isinstance(wanted, Pull):
            pull(database, *wanted)
        else:
            _ingest(database, wanted, failures)
        keep_changes(database)
        with catalog.session() as session:
            news = list(news_since(session.view(start), session.view()))
    for line in news if news or failures.messages else ["Nothing new."]:
        say(line)
    failures.raise_any()


def _ingest(database: Database, sources: Sources, failures: Failures) -> None:
    check_appendable(database)
    for place, arguments in sources.items():
        with failures.of(place):
            for _ in record(database, **arguments, keep_corrections=True):
                pass


def _read(file: Path) -> Sources | Pull:
    """Return what the file asks for. All of it is checked before anything is done."""
    try:
        document = tomllib.loads(decoded(file.read_bytes()))
    except FileNotFoundError:
        raise BadInput(f"{file} does not exist; write it with {_FORMS}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"{file} is not a TOML file: {error}") from None
    match document:
        case {"pull": dict(table), **rest} if not rest:
            return _pull(table, file)
        case {"source": [_, *_] as tables, **rest} if not rest:
            places = (f"{file}, source {number}" for number in range(1, len(tables) + 1))
            return {p: _arguments(t, file.parent, p) for p, t in zip(places, tables, strict=True)}
        case {"pull": _, "source": _}:
            raise BadInput(f"{file} has both [pull] and [[source]]; a mirror takes no ingest")
    stray = document.keys() - {"source", "pull"}
    raise BadInput(f"{file} must hold {_FORMS}" + (f", and not `{min(stray)}`" if stray else ""))


def _pull(table: dict[str, Any], file: Path) -> Pull:
    match table:
        case {"url": str(url), "signer": str(signer), **rest} if not rest:
            url = url if "://" in url or url.startswith("file:") else _path(file.parent, url)
            return Pull(url, Path(_path(file.parent, signer)))
    raise BadInput(f"{file}: [pull] takes `url`, and as `signer` the publisher's .pub file")


def _arguments(table: object, folder: Path, place: str) -> dict[str, Any]:
    """Return a table as the arguments that `opcat ingest` would parse from the same options."""
    try:
        match table:
            case {"from": str() | [str(), *_] as given, **options}:
                sources = [given] if isinstance(given, str) else given
            case _:
                raise BadInput('it needs `from`, such as from = "pypi:torch"')
        flags = [flag for key, value in options.items() for flag in _flags(str(key), value)]
        sources = [_source(folder, each) for each in sources]
        arguments = ingest.make_context("ingest", [*flags, "--", *sources]).params
        check_reason(arguments["replace"], arguments["reason"])
        return arguments
    except click.UsageError as error:
        raise BadInput(f"{place}: {error.format_message()}") from None
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None


def _flags(key: str, value: object) -> list[str]:
    name = key.replace("_", "-")
    if name not in _OPTIONS:
        raise BadInput(f"`{key}` is not one of from, {', '.join(_OPTIONS)}")
    if _OPTIONS[name].is_flag:
        if not isinstance(value, bool):
            raise BadInput(f"`{key}` is true or false")
        return [f"--{name}"] if value else []
    # As a number, the release 2.10 would be 2.1.
    if not isinstance(value, str | date):
        raise BadInput(f"`{key}` is text; put it in quotes")
    return [f"--{name}={value}"]


def _source(folder: Path, source: object) -> str:
    if not isinstance(source, str) or source.strip() in ("", STANDARD_INPUT):
        raise BadInput("`from` names a path, pypi:REQUIREMENT or git:REPO")
    if source.startswith(INDEX_PREFIX) or "://" in source:
        return source
    if not source.startswith(GIT_PREFIX):
        return _path(folder, source)
    rest = source.removeprefix(GIT_PREFIX)
    return source if address_in(source).is_remote else GIT_PREFIX + _path(folder, rest)


def _path(folder: Path, text: str) -> str:
    return os.path.join(folder, os.path.expanduser(text))
