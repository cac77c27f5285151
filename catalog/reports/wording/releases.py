"""How much of a release was seen, and how to see more."""

from collections.abc import Iterator, Sequence

from catalog.model.log.inventory import Release


def extent(release: Release) -> str:
    if release.unread_parts:
        seen = f"without {', '.join(sorted(release.unread_parts))}"
    else:
        seen = "whole" if release.complete else "in part"
    return f"{seen}, by an older reader" if release.outdated else seen


def rereading(releases: Sequence[Release]) -> Iterator[str]:
    outdated = [release for release in releases if release.outdated]
    if not outdated:
        return
    yield ""
    yield "An older reader did not look for constants, most deprecations, or kernels' definitions."
    wheel = next((r for r in outdated if any(each.source.build for each in r.snapshots)), None)
    example = f", as in `opcat ingest pypi:{wheel.project}=={wheel.version}`" if wheel else ""
    yield f"Ingest the same source to read it again{example}. The log keeps both readings."
