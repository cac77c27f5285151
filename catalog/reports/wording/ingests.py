"""What an ingest did, and what it left out."""

from collections.abc import Sequence
from datetime import datetime

from catalog.model.text import counted
from catalog.store.write.recording import Receipt

_WARNINGS_SHOWN = 10
_NAMES_SHOWN = 8


def recorded(receipt: Receipt, *, complete: bool, part: str | None) -> str:
    if receipt.outcome == "unchanged":
        return already_recorded(receipt.project, receipt.release, part, None)
    partial = "" if complete else " (part of the release)"
    verb = "recorded" if receipt.outcome == "recorded" else "replaced with"
    release = _release(receipt.project, receipt.release, part)
    line = f"{release}: {verb} {counted(receipt.ops, 'op')}{partial}"
    if receipt.base is None:
        return line
    counts = f"{receipt.added:,} added, {receipt.changed:,} changed, {receipt.removed:,} removed"
    unseen = f", {receipt.unseen:,} now inherited, imported or unknown" if receipt.unseen else ""
    return f"{line}; stored against {receipt.base}: {counts}{unseen}"


def already_recorded(project: str, release: str, part: str | None, dated: datetime | None) -> str:
    note = f", now dated {dated:%Y-%m-%d}" if dated else ""
    return f"{_release(project, release, part)}: already recorded{note}"


def warnings(project: str, release: str, own: Sequence[str], more: Sequence[str] = ()) -> list[str]:
    """The first few of a source's own, and all of `more`."""
    hidden = len(own) - _WARNINGS_SHOWN
    rest = [f"and {counted(hidden, 'more warning')}"] if hidden > 0 else []
    lines = dict.fromkeys([*own[:_WARNINGS_SHOWN], *rest, *more])
    return [f"{project} {release}: {line}" for line in lines]


def skipped(project: str, release: str, schemas_only: bool) -> str:
    lacking = "schema file" if schemas_only else "Python code, operator schemas or kernels"
    return f"{project} {release} is skipped: it has no {lacking}"


def relabelled(source: str, stated: Sequence[str], given: Sequence[str]) -> str:
    return f"{source} is {' '.join(stated)}, but is read as {' '.join(given)}"


def without_build(project: str, release: str, cause: str) -> str:
    return f"going on without {project} {release} from the index: {cause}"


def leads_elsewhere(paths: Sequence[str]) -> str:
    return f"what lies behind these submodules or links is unknown: {_some(paths)}"


def tags_skipped(repository: str, tags: Sequence[str]) -> str:
    return f"{repository}: skipped {counted(len(tags), 'tag')} with no version: {_some(tags)}"


def tags_alike(repository: str, tags: Sequence[str], chosen: str) -> str:
    return (
        f"{repository}: the tags {_some(tags)} name one version but differ; "
        f"{chosen}, which was committed last, is read"
    )


def yanked(release: str) -> str:
    return f"{release} was yanked from the index"


def skipped_as_yanked(release: str) -> str:
    return f"{release} is skipped: it was yanked (pin it with == to read it)"


def skipped_without_files(release: str, *, sdist: bool) -> str:
    return f"{release} is skipped: it has {'no sdist' if sdist else 'no wheel and no sdist'}"


def read_from_sdist(project: str, releases: Sequence[str]) -> str:
    has, its = ("has", "its sdist is") if len(releases) == 1 else ("have", "their sdists are")
    return f"{project} {_some(releases)} {has} no wheel, so {its} read"


def without_local_build(requirement: str, release: str) -> str:
    return f"the index does not have {requirement}, so its own build of {release} is read"


def _release(project: str, release: str, part: str | None) -> str:
    return f"{project} {release} ({part})" if part else f"{project} {release}"


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
