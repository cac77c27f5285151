"""Answering only to the server's own names, so that no web page can read it by DNS rebinding."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from ipaddress import ip_address
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from catalog.model.errors import BadInput

_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.*-]+?)\.?)(?::[0-9]*)?", re.ASCII)
_LOCAL = ("localhost", "*.localhost")


class Hosts(NamedTuple):
    names: Sequence[str]
    """Beside the local ones. `*` stands for any text."""
    any_address: bool = False
    """An address cannot be rebound, and a load balancer's probes use one."""

    def admit(self, header: str) -> bool:
        name = _name_in(header) or ""
        if any(fnmatchcase(name, pattern) for pattern in (*_LOCAL, *self.names)):
            return True
        try:
            return ip_address(name).is_loopback or self.any_address
        except ValueError:
            return False


def hosts_for(host: str, bound_address: str, allowed: Sequence[str]) -> Hosts | None:
    """Return the names to answer to. Off loopback, with none given, any will do: None."""
    names = [_allowed_name(each) for text in allowed for each in text.replace(",", " ").split()]
    on_loopback = ip_address(bound_address).is_loopback
    return Hosts([host.lower(), *names], not on_loopback) if on_loopback or names else None


def _allowed_name(text: str) -> str:
    if name := _name_in(text):
        return name
    raise BadInput(f"--allowed-host takes a name such as catalog.example.com, not {text!r}")


def _name_in(host: str) -> str | None:
    found = _HOST_AND_PORT.fullmatch(host.lower())
    return (found[1] or found[2]) if found else None


class RequireHost:
    def __init__(self, app: ASGIApp, hosts: Hosts) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A browser always names a host; an HTTP/1.0 probe may not.
        named = [] if scope["type"] == "lifespan" else Headers(scope=scope).getlist("host")
        if all(map(self._hosts.admit, named)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
        else:
            refusal = (
                "This server does not answer to that host name. To add it, start the server with "
                "--allowed-host NAME or OPCAT_ALLOWED_HOSTS."
            )
            await PlainTextResponse(refusal, 403)(scope, receive, send)
