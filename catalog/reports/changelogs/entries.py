"""The sentences of a changelog, which Markdown and the page share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle
from textwrap import shorten
from typing import NamedTuple

from catalog.model.changes.bumps import Bump
from catalog.model.changes.causes import Cause
from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.difference import (
    COMING_AND_GOING,
    TARGET_KINDS,
    ChangeKind,
    Reason,
    Severity,
)
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import container
from catalog.model.text import counted
from catalog.reports.changelogs.changelog import Changelog
from catalog.reports.changelogs.layout import WHOLE_OP_KINDS, Run, grouped, typical
from catalog.reports.wording.changes import CALLER_WORDS, removal_words, summarise
from catalog.reports.wording.reasons import reason
from catalog.reports.wording.values import Quote

_NAMES_SHOWN = 8
_WIDESPREAD = 100
"""A target that this many ops gain is one piece of news."""
_LONGEST_MESSAGE = 200
_CODE_SPAN = re.compile(r"`+([^`]+)`+")
_EFFECTS = {
    ChangeKind.OVERLOAD_REMOVED: "lost overloads",
    ChangeKind.PARAMETER_REMOVED: "lost a parameter",
    ChangeKind.PARAMETER_ADDED: "gained it",
    ChangeKind.PARAMETER_RENAMED: "renamed it",
    ChangeKind.TARGET_REMOVED: "lost it",
}


class Effect(NamedTuple):
    """What a cause did to the ops of one module, class or namespace."""

    words: str
    place: str
    changes: list[Change]
    """One for each op."""


def filter_words(chosen: ChangeFilter, quote: Quote) -> str:
    """`breaking; paths that start with mindspore.mint`."""
    said = [
        " or ".join(each.lower().replace("_", " ") for each in named) or "none"
        for named in (chosen.severities, chosen.kinds)
        if named is not None
    ]
    if chosen.subject is not None:
        said.append(f"about {quote(chosen.subject)}")
    if chosen.all_prefixes:
        said.append(f"paths that start with {' or '.join(map(quote, chosen.all_prefixes))}")
    return "; ".join(said)


def caveats(changelog: Changelog, quote: Quote, plain: Quote) -> Iterator[str]:
    """What a reader must know beside the totals. `plain` is for a name that is not code."""
    if changelog.chosen.narrows:
        total = counted(changelog.unfiltered, "change")
        yield f"Filtered from {total} in all: {filter_words(changelog.chosen, quote)}."
    if partial := changelog.partial:
        versions = " and ".join(plain(each.version) for each in partial)
        verb = "are" if partial[1:] else "is"
        yield f"{versions} {verb} only partly known, so there may be more changes."
    yield from _mostly_new_targets(changelog.changes, quote)
    if (changelog.old.parts or changelog.new.parts) and any(
        each.kind in COMING_AND_GOING and each.definition.kind is OpKind.KERNEL
        for each in changelog.changes
    ):
        yield (
            "A kernel is added or removed when its definition enters or leaves the parts that "
            "were read; it may ship in a closed package before or after."
        )
    if changelog.bump is not Bump.PATCH or changelog.changes:
        yield _bump(changelog, plain)


def _bump(changelog: Changelog, plain: Quote) -> str:
    """Return `The changes call for a major version; 2.7.0 to 2.7.1 is too small a step.`"""
    which = "changes under the prefix" if changelog.chosen.all_prefixes else "public changes"
    least = "at least " if changelog.partial and changelog.bump is not Bump.MAJOR else ""
    said = f"The {which} call for {least}a {changelog.bump} version"
    step = f"{plain(changelog.old.version)} to {plain(changelog.new.version)}"
    if changelog.bump_agrees is None:
        return f"{said}."
    return f"{said}; {step} {'allows that' if changelog.bump_agrees else 'is too small a step'}."


def _mostly_new_targets(changes: Sequence[Change], quote: Quote) -> Iterator[str]:
    targets = [
        each.difference.subject or "" for each in changes if each.kind is ChangeKind.TARGET_ADDED
    ]
    common = {name: count for name, count in Counter(targets).items() if count >= _WIDESPREAD}
    if 2 * sum(common.values()) > len(changes):
        names = " or ".join(map(quote, sorted(common)))
        yield f"{sum(common.values()):,} of the changes only add the target {names}."


def run_summary(run: Run, quote: Quote) -> str:
    """What befell each of its ops."""
    first = typical(run.changes[0])
    own = [each.difference for each in run.changes[1:] if each.path == first.path]
    alike = own if first.kind in TARGET_KINDS else []
    return summarise(first.difference, first.definition, first.elsewhere, quote, alike)


def proof(change: Change, quote: Quote, *, example: bool = False) -> Iterator[str]:
    """The call that breaks, and the reason where neither that nor the section shows it."""
    verdict = change.difference.verdict
    if change.broken_call and verdict.callers:
        joint = ", as in" if example else ":"
        yield f"Breaks {CALLER_WORDS[verdict.callers]}{joint} {quote(change.broken_call)}."
    breaking = change.severity is Severity.BREAKING and change.kind not in WHOLE_OP_KINDS
    stated = verdict.reason not in (None, Reason.ONLY_RAISES)
    if (stated or (breaking and not change.broken_call)) and (why := reason(change)):
        yield why


def details(change: Change, quote: Quote, plain: Quote) -> Iterator[str]:
    """What a module held, and what the source says of something that names no replacement."""
    if contents := change.contents:
        shown = ", ".join(map(quote, contents.names[:_NAMES_SHOWN]))
        rest = len(contents.names) - _NAMES_SHOWN
        verb = "has" if change.kind is ChangeKind.OP_ADDED else "had"
        yield f"The module {verb} {shown}{f' and {rest:,} more' if rest > 0 else ''}."
        if contents.moved_to:
            yield f"Most of that is now in {quote(contents.moved_to)}."
    elif change.kind is ChangeKind.OP_REMOVED and change.definition.kind is OpKind.MODULE:
        yield "It was a module."
    notice = change.difference.notice
    if notice and notice.message and not change.replacement:
        pieces = _CODE_SPAN.split(shorten(notice.message, _LONGEST_MESSAGE, placeholder=" ..."))
        message = "".join(mark(each) for mark, each in zip(cycle([plain, quote]), pieces))
        yield f'"{message}"'


def cause_totals(cause: Cause) -> str:
    share = "all" if cause.breaking == len(cause.changes) else f"{cause.breaking or 'none'}"
    return f"{counted(len(cause.changes), 'change')}, {share} breaking"


def cause_proof(cause: Cause, quote: Quote) -> list[str]:
    """The shortest call that it breaks, else a reason."""
    if shown := [each for each in cause.changes if each.broken_call]:
        example = min(shown, key=lambda each: len(each.broken_call or ""))
        return list(proof(example, quote, example=True))
    worst = min(cause.changes, key=lambda each: each.severity.rank)
    return list(filter(None, [reason(worst)]))


def effects(cause: Cause, quote: Quote = str) -> list[Effect]:
    """Return what befell its ops. Lost dtypes are told in full, since each op lost its own."""
    lost = [each for each in cause.changes if each.kind is ChangeKind.DTYPES_REMOVED]
    on_chips = grouped(lost, lambda each: (each.path, each.difference.before))

    def likeness(change: Change) -> tuple[str, str]:
        words = _EFFECTS.get(change.kind, "changed")
        if change.kind is ChangeKind.OP_REMOVED:
            words = removal_words(change.difference, change.definition)
        elif change.kind is ChangeKind.DTYPES_REMOVED:
            words = run_summary(Run(on_chips[change.path, change.difference.before]), quote)
        return words, container(change.path)

    found = [
        Effect(*likeness(alike[0]), Run(alike).ops)
        for alike in grouped(cause.changes, likeness).values()
    ]
    return sorted(found, key=lambda each: (not each.changes[0].operator, each.words, each.place))
