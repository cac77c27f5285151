"""What a visitor is told of a failure."""

import logging
import secrets
from collections.abc import Sequence

from starlette.responses import Response

from catalog.model.errors import Candidate, DatabaseUnusable, NotFound, OpcatError
from catalog.model.log.events import Event
from catalog.query.log import NoLongerRecorded
from catalog.reports.wording.pages.log import withdrawn
from catalog.runtime.pacing import Overloaded
from catalog.store.db.database import StatementTimeout
from catalog.web.rendering import render

_logger = logging.getLogger("opcat")


class Withdrawn(NotFound):
    def __init__(self, event: Event) -> None:
        super().__init__(withdrawn(event))
        self.event = event


def failure_page(error: Exception) -> Response:
    """Expected failures keep their message; the others are logged and masked."""
    if isinstance(error, DatabaseUnusable):
        # The full message names the database's host.
        _logger.error("%s", error)
        return _unavailable("the catalog's database is unavailable; try again")
    if isinstance(error, Overloaded | StatementTimeout):
        return _unavailable(str(error))
    if isinstance(error, Withdrawn | NoLongerRecorded):
        return render("withdrawn.html", {"event": error.event, "message": str(error)}, 404)
    if isinstance(error, NotFound):
        return _page(404, "Not found", str(error), error.candidates)
    if isinstance(error, OpcatError):
        return _page(400, "That cannot be shown", str(error))
    reference = secrets.token_hex(4)
    _logger.error("internal error %s", reference, exc_info=error)
    return _page(500, "Internal error", f"the server's log has it as {reference}")


def too_long_page(most_bytes: int) -> Response:
    return _page(413, "Too long", f"a paste may have {most_bytes:,} bytes; send only its end")


def _unavailable(message: str) -> Response:
    response = _page(503, "Unavailable", message)
    response.headers["Retry-After"] = str(Overloaded.retry_seconds)
    return response


def _page(status: int, title: str, message: str, candidates: Sequence[Candidate] = ()) -> Response:
    context = {"title": title, "message": message, "candidates": candidates}
    return render("failure.html", context, status)
