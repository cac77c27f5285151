"""How much of a release was seen, and how to see more."""

from collections.abc import Iterator, Sequence

from catalog.model.log.inventory import Project, Release
from catalog.model.log.payloads import ReleasesListed
from catalog.reports.wording.boundaries import versions


def extent(release: Release) -> str:
    if release.unread_parts:
        seen = f"without {', '.join(sorted(release.unread_parts))}"
    else:
        seen = "whole" if release.complete else "in part"
    return f"{seen}, by an older reader" if release.outdated else seen


def listed(data: ReleasesListed) -> str:
    """Return `index 3fa2b1c9 lists 2.7.2 and 2.8.0`: what is new since its last listing."""
    said = {
        "lists": [each.version for each in data.listed if not each.yanked],
        "lists as yanked": [each.version for each in data.listed if each.yanked],
        "no longer lists": list(data.unlisted),
    }
    clauses = (f"{verb} {versions(names)}" for verb, names in said.items() if names)
    return f"{data.origin} {'; '.join(clauses)}"


def unread(project: Project) -> str:
    """Return a sentence on the listed releases that were not read, if there are any."""
    names = project.unread_releases
    return f"Listed for {project.name}, but not read: {versions(names)}." if names else ""


def pairings(release: Release) -> str:
    """Return `cann 8.5.0, torch 2.8.0`."""
    return ", ".join(f"{project} {version}" for project, version in release.goes_with.items())


def rereading(releases: Sequence[Release]) -> Iterator[str]:
    outdated = [release for release in releases if release.outdated]
    if not outdated:
        return
    yield ""
    yield "An older reader did not look for constants, most deprecations, or kernels' definitions."
    wheel = next((r for r in outdated if any(each.source.build for each in r.snapshots)), None)
    example = f", as in `opcat ingest pypi:{wheel.project}=={wheel.version}`" if wheel else ""
    yield f"Ingest the same source to read it again{example}. The log keeps both readings."
