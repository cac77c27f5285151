"""`opcat mcp`."""

import signal
from importlib.util import find_spec

import click

from catalog.model.errors import BadInput
from catalog.query.catalog import Catalog
from catalog.store.db.opening import open_database


@click.command()
def mcp() -> None:
    """Answer a coding assistant, by the Model Context Protocol on standard input and output.

    The tools are when, show, search, explain, check, changelog and stack. They only read the
    catalog: no file, and no network. It needs opcat's extra `mcp`.
    """
    if find_spec("mcp") is None:
        raise BadInput("this needs the extra `mcp`; in opcat's clone, run pip install '.[mcp]'")
    from catalog.mcp.server import create_server

    with open_database() as database:
        # Unwinding would wait for the thread that reads standard input, and nothing needs cleaning.
        for each in signal.Signals:
            if each.name in ("SIGINT", "SIGTERM", "SIGHUP") and callable(signal.getsignal(each)):
                signal.signal(each, signal.SIG_DFL)
        create_server(Catalog(database)).run()
