"""A lifetime in words."""

from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple

from catalog.model.ops.definition import Claim
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.lifetime import Lifetime, Span
from catalog.query.lifetimes import About, Answer
from catalog.reports.wording.boundaries import between, versions, when, when_each
from catalog.reports.wording.pins import Pin, is_installable, pin

_LONGEST_NOTICE = 300


class Verbs(NamedTuple):
    """Each completes "OP ... in RELEASE"; `{}` is the parameter or target."""

    came: str
    had: str
    went: str


PARAMETER = Verbs("gained {}", "already had {}", "lost it")
DTYPE = Verbs("first took {}", "already took {}", "lost it")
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


def sentence(answer: Answer) -> str:
    """The story, and then what to pin."""
    advice = pin_of(answer)
    return f"{story(answer)} {advice.sentence}" if advice else story(answer)


def pin_of(answer: Answer) -> Pin | None:
    project, found = answer.op.project, answer.lifetime
    # "It needs" would claim that older releases lack it.
    if not found.specifier or (all(found.known.values()) and not is_installable(project)):
        return None
    advice = pin(project, found.specifier)
    if answer.maybe_older:
        doubt = "unless it shipped earlier in a part that was not read"
        return advice._replace(sentence=f"{advice.sentence.removesuffix('.')}, {doubt}.")
    return advice


def story(answer: Answer, name: str | None = None) -> str:
    """When it came, the last release without it, and when it went. `name` stands for the path."""
    verbs = {
        About.OP: OP[answer.claim],
        About.PARAMETER: PARAMETER,
        About.TARGET: TARGET[answer.claim],
        About.DTYPE: DTYPE,
    }[answer.about]
    subject = f"{answer.subject} on {answer.target}" if answer.target else answer.subject
    sentences = _course(
        answer.op.project.name, name or answer.op.path, answer.lifetime, verbs, subject
    )
    if answer.only_for:
        sentences.append(f"That holds only for {', '.join(answer.only_for)}.")
    if answer.removal:
        sentences.append(f"It now only raises{refusal(answer.removal)}")
    elif answer.deprecated:
        found, deprecation = answer.deprecated
        start = since(found, found.spans[-1])
        verb = "had been" if answer.lifetime.removed_in else "is"
        sentences.append(f"{answer.subject or 'It'} {verb} deprecated {start}{notice(deprecation)}")
    if unknown := unknown_elsewhere(answer.lifetime):
        sentences.append(f"Not {'stated' if answer.target else 'known'} for {versions(unknown)}.")
    return " ".join(sentences)


def unknown_elsewhere(lifetime: Lifetime) -> list[str]:
    """Return the unknown releases that the words for its boundaries do not name already."""
    named = {version for each in lifetime.boundaries if each.after for version in each.unknown}
    return [version for version in lifetime.unknown_in if version not in named]


def notice(deprecation: Deprecation) -> str:
    """Ends a sentence with the way out, or else with the source's own words."""
    if deprecation.replacement:
        return f"; use {' or '.join(deprecation.replacements)}."
    return f': "{shorten(deprecation.message, _LONGEST_NOTICE)}"' if deprecation.message else "."


def refusal(removal: Deprecation) -> str:
    """Like `notice`, but the words are kept: a replacement seldom takes the same arguments."""
    if not (removal.message and removal.replacement):
        return notice(removal)
    return f'{notice(removal)} It says: "{removal.message}"'


def since(lifetime: Lifetime, span: Span) -> str:
    """Exact only where the release just before is known to lack it."""
    exact = span.last_absent_in and lifetime.boundary(span.first_seen_in).exact
    return f"since {span.first_seen_in}{'' if exact else ' or earlier'}"


def _course(project: str, path: str, lifetime: Lifetime, verbs: Verbs, subject: str) -> list[str]:
    first, *later = lifetime.spans
    if first.last_absent_in:
        came = lifetime.boundary(first.first_seen_in)
        remark = between(came) or f"the last release without it is {first.last_absent_in}"
        opening = f"{path} {verbs.came.format(subject)} {when(came, project)} ({remark})."
    else:
        oldest = first.first_seen_in == lifetime.lineage.versions[0]
        which = "the oldest release known" if oldest else "the oldest release known to cover it"
        opening = f"{path} {verbs.had.format(subject)} in {project} {first.first_seen_in}, {which}."
    sentences = [opening, *_departure(first, lifetime, verbs)]
    for span in later:
        # That two lines both always had it is no news.
        if span.last_absent_in or first.last_absent_in:
            sentences.append(_arrival(span, lifetime))
        sentences += _departure(span, lifetime, verbs)
    return sentences


def brief(lifetime: Lifetime) -> str:
    """For a table: `>=2.7.1`, `all releases`."""
    if len(lifetime.releases) == len(lifetime.lineage.versions):
        return "all releases"
    return lifetime.specifier or versions(lifetime.releases)


def availability(lifetime: Lifetime) -> str:
    """Short enough for a row of results, which a specifier over parallel lines is not."""
    releases, total = lifetime.releases, len(lifetime.lineage.versions)
    if len(releases) == total:
        return "in all releases"
    if lifetime.lineage.versions[-len(releases) :] == releases:
        return since(lifetime, lifetime.spans[0])
    if len(releases) <= 2:
        return f"in {versions(releases)}"
    return f"in {len(releases)} of {total} releases, {releases[0]} to {releases[-1]}"


def _arrival(span: Span, lifetime: Lifetime) -> str:
    if span.last_absent_in is None:
        return f"On another release line it was already in {span.first_seen_in}."
    returned = any(map(lifetime.known.get, lifetime.lineage.ancestors(span.first_seen_in)))
    how = "It came back" if returned else "On another release line it came"
    came = lifetime.boundary(span.first_seen_in)
    return f"{how} {when_each([came])}{f', after {came.after}' if came.exact else ''}."


def _departure(span: Span, lifetime: Lifetime, verbs: Verbs) -> Iterator[str]:
    if span.removed_in:
        yield f"It {verbs.went} {when_each(map(lifetime.boundary, span.removed_in))}."
