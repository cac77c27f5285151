"""GraphQL over HTTP: which media type a client asks for, and a response in it."""

import json
import re
from collections.abc import Mapping

from starlette.responses import Response

from catalog.runtime.pacing import Overloaded

JSON = "application/json"
GRAPHQL_RESPONSE = "application/graphql-response+json"

_ANY_JSON = re.compile(r"application/([\w-]+\+)?json")
_QUALITY = re.compile(r";q=([01](\.[0-9]*)?)(;|$)")


def media_type(accept: str) -> str:
    """Return the specification's own type if it is named and no less wanted than JSON."""
    wanted = _qualities(accept)
    own = wanted.get(GRAPHQL_RESPONSE, 0)
    return GRAPHQL_RESPONSE if own and own >= wanted.get(JSON, 0) else JSON


def names_json(accept: str) -> bool:
    return any(
        quality and _ANY_JSON.fullmatch(name) for name, quality in _qualities(accept).items()
    )


def json_response(
    accept: str, body: bytes, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    chosen = media_type(accept)
    content_type = chosen if chosen == JSON else f"{chosen}; charset=utf-8"
    return Response(body, status, {"Vary": "Accept", **(headers or {})}, content_type)


def error_response(
    accept: str, message: str, code: str, status: int, headers: Mapping[str, str] | None = None
) -> Response:
    body = json.dumps({"errors": [{"message": message, "extensions": {"code": code}}]})
    return json_response(accept, body.encode(), status, headers)


def overloaded_response(error: Overloaded, accept: str = JSON) -> Response:
    """Return a 503 in GraphQL's form, which its clients can show and a person can read."""
    headers = {"Retry-After": str(error.retry_seconds)}
    return error_response(accept, str(error), error.code, 503, headers)


def _qualities(accept: str) -> dict[str, float]:
    offers = accept.lower().replace(" ", "").split(",")
    return {
        offer.partition(";")[0]: float(found[1]) if (found := _QUALITY.search(offer)) else 1
        for offer in offers
    }
