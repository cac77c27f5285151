"""What became of a release that is no longer in the catalog."""

from catalog.model.log.events import Event, EventType
from catalog.query.log import EventFilter
from catalog.query.view import View


def withdrawal(view: View, project: str, version: str | None) -> Event | None:
    """The latest of this release, or with no version, of any of the project's."""
    chosen = EventFilter(project=project, release=version)
    openings = (act.opening for act in reversed(view.acts))
    withdrawals = (each for each in openings if each.type == EventType.RELEASE_WITHDRAWN)
    return next(filter(chosen.admits, withdrawals), None)
