"""The optional bearer token."""

import base64
import binascii
import hmac

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from catalog.model.errors import BadInput

_OPEN_PATHS = frozenset({"/healthz", "/readyz"})
_HOW_TO_GIVE_IT = """This catalog needs its token.

In a browser: reload, and sign in with any user name, and the token as the password.
From a program: send the header Authorization: Bearer TOKEN
"""


def check_token(token: str) -> None:
    """Refuses one that would let everybody in, or nobody."""
    if not token.strip():
        raise BadInput("the token is empty; for an open server, give no --token or OPCAT_TOKEN")
    if not (token.isascii() and token.isprintable()) or token != token.strip():
        raise BadInput(
            "no HTTP header can carry this token; use printable ASCII, "
            "with no line break and no space at either end"
        )


def grants(token: str, authorization: object) -> bool:
    """Browsers cannot send a bearer token for a page, so it also works as a Basic password."""
    scheme, _, credentials = str(authorization).partition(" ")
    offered = credentials.strip().encode(errors="replace")
    if scheme.lower() == "basic":
        try:
            offered = base64.b64decode(offered).partition(b":")[2]
        except binascii.Error:
            return False
    elif scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(offered, token.encode())


class RequireToken:
    """For HTTP. A WebSocket is checked by the endpoint, as its token may come in a message."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        needs_token = scope["type"] == "http" and scope["path"] not in _OPEN_PATHS
        if not needs_token or grants(self._token, Headers(scope=scope).get("authorization")):
            await self._app(scope, receive, send)
            return
        refusal = PlainTextResponse(_HOW_TO_GIVE_IT, 401)
        for scheme in ("Bearer", "Basic"):
            refusal.headers.append("WWW-Authenticate", f'{scheme} realm="opcat"')
        await refusal(scope, receive, send)
