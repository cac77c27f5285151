"""A lifetime in the words that the pages use."""

from typing import NamedTuple

from catalog.model.ops.definition import Claim
from catalog.model.releases.lifetime import Lifetime, Span
from catalog.query.ops import Op
from catalog.reports.wording import lifetimes as sentences


class Answer(NamedTuple):
    sentence: str
    requirement: str | None


def since(lifetime: Lifetime, span: Span) -> str:
    """Exact only where the release just before is known to lack it."""
    before = lifetime.lineage.previous[span.first_seen_in]
    exact = before is not None and before == span.last_absent_in
    return f"since {span.first_seen_in}{'' if exact else ' or earlier'}"


def availability(lifetime: Lifetime) -> str:
    """Short enough for a row of results, which a specifier over parallel lines is not."""
    releases, total = lifetime.releases, len(lifetime.lineage.versions)
    if len(releases) == total:
        return "in all releases"
    if lifetime.lineage.versions[-len(releases) :] == releases:
        return since(lifetime, lifetime.spans[0])
    if len(releases) <= 2:
        return f"in {sentences.versions(releases)}"
    return f"in {len(releases)} of {total} releases, {releases[0]} to {releases[-1]}"


def answer(op: Op, lifetime: Lifetime, claim: Claim, parameter: str | None = None) -> Answer:
    """What `opcat when` says, for under the op's name, with the pin set apart for copying."""
    verbs = sentences.PARAMETER if parameter else sentences.OP[claim]
    said = sentences.describe(op.project.name, "It", lifetime, verbs, parameter or "")
    requirement = lifetime.specifier and op.project.name + lifetime.specifier
    return Answer(said.removesuffix(f" Pin {requirement}"), requirement)
