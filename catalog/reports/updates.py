"""What a catalog gained or lost between two positions of its log, release by release."""

from collections.abc import Iterator

from catalog.model.log.inventory import Project, Release
from catalog.model.text import counted
from catalog.query.view import View
from catalog.reports.wording.tallies import release_news


def news_since(before: View, now: View) -> Iterator[str]:
    """Yield a line for each release that came, changed or went, or one for a whole new project."""
    for name in sorted({*before.inventory.projects, *now.inventory.projects}):
        old, new = (each.inventory.find(name) or Project(name, []) for each in (before, now))
        if not old.releases:
            versions = ", ".join(new.releases)
            yield f"{name} is new, with {counted(len(new.releases), 'release')}: {versions}."
            continue
        for version, release in new.releases.items():
            was = old.exactly(version)
            if was is None or _sources(was) != _sources(release):
                previous = new.previous(release)
                tally = now.tally(previous, release) if previous else None
                news = release_news(release, previous, tally, None)
                yield f"{name} {version} {'has a new source' if was else 'is new'}. {news}"
            elif release.released_at != was.released_at:
                yield f"{name} {version} is now dated {release.released_at:%Y-%m-%d}."
        yield from (
            f"{name} {each} was withdrawn." for each in old.releases if not new.exactly(each)
        )


def _sources(release: Release) -> set[int]:
    return {each.position for each in release.snapshots}
