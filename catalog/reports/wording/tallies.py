"""How the numbers of a release's changes read."""

from catalog.model.changes.tally import Tally
from catalog.model.log.inventory import Release


def release_news(
    release: Release, previous: Release | None, everything: Tally | None, operators: Tally | None
) -> str:
    """`everything` counts the public names and the operators."""
    said = []
    if previous is None:
        said.append("The catalog has no earlier release to compare it with.")
    elif everything is None or (set(everything.counts) == {None} and not everything.unlisted):
        said.append(f"What changed since {previous.version} is not known.")
    else:
        said.append(f"Public names since {previous.version}: {_counts(everything)}.")
        if operators and operators != everything:
            said.append(f"Operators among them: {_counts(operators)}.")
    if not release.complete:
        said.append("Only part of this release was seen.")
    if release.released_at:
        said.append(f"Released on {release.released_at:%Y-%m-%d}.")
    return " ".join(said)


def _counts(tally: Tally) -> str:
    added, changed, removed, broken = (
        "an unknown number" if each is None else f"{'at least ' * tally.partial}{each:,}"
        for each in tally.counts
    )
    removed += f" removed, {tally.unlisted:,} no longer listed" if tally.unlisted else " removed"
    return f"{added} added, {changed} changed, {removed}; {broken} with breaking changes"
