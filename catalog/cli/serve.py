"""`opcat serve`."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from types import FrameType

import click
import uvicorn
from strawberry.http.exceptions import WebSocketDisconnected

from catalog.api.access import check_token
from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.api.hosts import hosts_for
from catalog.api.limits import Limits
from catalog.api.load.heads import BoundedHeads
from catalog.cli.terminal import warn
from catalog.model.errors import BadInput, OpcatError
from catalog.query.catalog import Catalog
from catalog.query.changes.keeping import unkept
from catalog.store.db.opening import open_database

_GRACE_SECONDS = 8
_TOKEN_VARIABLE = "OPCAT_TOKEN"


class Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Subscriptions never end by themselves, and the server waits for open responses.
        self._service.stopping.set()
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._service.lanes.turn_all_away)
        await super().shutdown(sockets)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option(
    "--token", envvar=_TOKEN_VARIABLE, show_envvar=True, help="Require this bearer token."
)
@click.option(
    "--cors-origin",
    "origins",
    multiple=True,
    envvar="OPCAT_CORS_ORIGINS",
    show_envvar=True,
    help="Let scripts of this site call the API. May be repeated.",
)
@click.option(
    "--allowed-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    envvar="OPCAT_ALLOWED_HOSTS",
    show_envvar=True,
    help="Answer to this name, such as a proxy's, beside the local ones. May be repeated.",
)
@click.option("--max-cost", default=Limits.cost, type=click.IntRange(1), show_default=True)
@click.option(
    "--statement-timeout",
    default=10.0,
    type=click.FloatRange(0, 86400, min_open=True),
    show_default=True,
    help="Seconds that one SQL statement may take.",
)
@click.option(
    "--request-timeout",
    default=Limits.seconds,
    type=click.FloatRange(0, 86400, min_open=True),
    show_default=True,
    help="Seconds within which a request is answered, or refused with 503.",
)
@click.option(
    "--max-memory",
    default=900,
    type=click.IntRange(300),
    show_default=True,
    help="Megabytes that the process stays under.",
)
@click.option("--access-log", is_flag=True, help="Log every request.")
def serve(
    host: str,
    port: int,
    token: str | None,
    origins: tuple[str, ...],
    allowed_hosts: tuple[str, ...],
    max_cost: int,
    statement_timeout: float,
    request_timeout: float,
    max_memory: int,
    access_log: bool,
) -> None:
    """Serve the GraphQL API and the pages. The server only reads."""
    # click takes an empty variable for one that is not set.
    token = os.environ.get(_TOKEN_VARIABLE) if token is None else token
    if token is not None:
        check_token(token)
    limits = Limits(cost=max_cost, seconds=request_timeout, memory_bytes=max_memory * 10**6)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("alembic").setLevel(logging.WARNING)
    logging.getLogger("strawberry.ws.task").addFilter(_is_no_departure)
    with open_database(None, statement_timeout) as database, _listen(host, port) as listener:
        service = Service(Catalog(database), limits)
        hosts = hosts_for(host, listener.getsockname()[0], allowed_hosts)
        config = uvicorn.Config(
            create_app(service, token, origins, hosts),
            http=BoundedHeads,
            log_config=None,
            access_log=access_log,
            server_header=False,
            ws_max_size=limits.query_characters,
            timeout_graceful_shutdown=_GRACE_SECONDS + 1,
        )
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        click.echo(f"Serving {database.name} at {url}/ and {url}/graphql", err=True)
        _warn_of_unkept_changes(service.catalog)
        # The caches hold many small objects without cycles; scanning them often is wasted time.
        gc.freeze()
        gc.set_threshold(50_000, 100)
        # After each wait, a cheap request stands by this long for a busy thread to let go.
        sys.setswitchinterval(0.001)
        # Once it has stopped, uvicorn raises the signal again for these handlers to have it.
        server = Server(config, service)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        server.run([listener])
    os._exit(0)  # Python would wait for a thread that hangs on a lost database.


def _warn_of_unkept_changes(catalog: Catalog) -> None:
    with suppress(OpcatError):  # Each request will say what is wrong.
        if unkept(catalog):
            warn("feeds and lists of changes are slow at first, until `opcat migrate` is run")


def _is_no_departure(record: logging.LogRecord) -> bool:
    """A subscriber that leaves while it is being written to is no error."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketDisconnected))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise BadInput(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --host or --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
