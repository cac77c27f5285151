"""A lifetime in words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from catalog.model.ops.definition import Claim
from catalog.model.releases.lifetime import Lifetime, Span

_VERSIONS_NAMED = 5


class Verbs(NamedTuple):
    """Each completes "OP ... in RELEASE"; `{}` is the parameter or target."""

    came: str
    had: str
    went: str


PARAMETER = Verbs("gained {}", "already had {}", "lost it")
OP = {
    Claim.DEFINED: Verbs("was added", "was already there", "was removed"),
    Claim.LISTED: Verbs("was first listed", "was already listed", "is no longer listed"),
    Claim.DECLARED_PUBLIC: Verbs(
        "was declared public", "was already declared public", "is no longer declared public"
    ),
    Claim.IMPLEMENTED: Verbs(
        "was first implemented", "was already implemented", "is no longer listed as implemented"
    ),
}
TARGET = {
    Claim.DEFINED: Verbs("gained the target {}", "already had the target {}", "lost it"),
    Claim.LISTED: Verbs(
        "was first built for {}", "was already built for {}", "is no longer listed for it"
    ),
    Claim.DECLARED_PUBLIC: Verbs(
        "was declared public for {}",
        "was already declared public for {}",
        "is no longer declared public for it",
    ),
    Claim.IMPLEMENTED: Verbs("gained the target {}", "already had the target {}", "lost it"),
}


def describe(project: str, path: str, lifetime: Lifetime, verbs: Verbs, subject: str = "") -> str:
    """When it came, the last release without it, when it went, and what to pin."""
    first, *later = lifetime.spans
    if first.last_absent_in:
        opening = (
            f"{path} {verbs.came.format(subject)} in {project} {first.first_seen_in} "
            f"(the last release without it is {first.last_absent_in})."
        )
    else:
        oldest = first.first_seen_in == lifetime.lineage.versions[0]
        which = "the oldest release known" if oldest else "the oldest release known to cover it"
        opening = f"{path} {verbs.had.format(subject)} in {project} {first.first_seen_in}, {which}."
    sentences = [opening, *_departure(first, verbs)]
    for span in later:
        sentences += [_arrival(span, lifetime), *_departure(span, verbs)]
    if lifetime.unknown_in:
        sentences.append(f"Not known for {versions(lifetime.unknown_in)}.")
    if lifetime.specifier:
        sentences.append(f"Pin {project}{lifetime.specifier}")
    return " ".join(sentences)


def versions(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) > _VERSIONS_NAMED:
        return f"{len(listed)} releases from {listed[0]} to {listed[-1]}"
    return " and ".join(filter(None, [", ".join(listed[:-1]), listed[-1]]))


def brief(lifetime: Lifetime) -> str:
    """For a table: `>=2.7.1`, `all releases`."""
    if len(lifetime.releases) == len(lifetime.lineage.versions):
        return "all releases"
    return lifetime.specifier or versions(lifetime.releases)


def _arrival(span: Span, lifetime: Lifetime) -> str:
    if span.last_absent_in is None:
        return f"On another release line it was already in {span.first_seen_in}."
    returned = any(map(lifetime.known.get, lifetime.lineage.ancestors(span.first_seen_in)))
    how = "It came back" if returned else "On another release line it came"
    return f"{how} in {span.first_seen_in}, after {span.last_absent_in}."


def _departure(span: Span, verbs: Verbs) -> Iterator[str]:
    if span.removed_in:
        yield f"It {verbs.went} in {versions(span.removed_in)}."
