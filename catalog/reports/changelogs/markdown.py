"""A changelog as Markdown that can be published as it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind
from catalog.model.ops.paths import container
from catalog.model.releases.versions import version_key
from catalog.model.text import counted, printable
from catalog.reports.changelogs.changelog import Changelog
from catalog.reports.changelogs.layout import (
    ANNOTATIONS,
    WHOLE_OP_KINDS,
    Group,
    Run,
    abridged,
    grouped,
    other_names,
    sections,
)
from catalog.reports.wording.changes import CALLER_WORDS, shared_wording, summarise

_OTHER_NAMES_SHOWN = 8


def code(text: str) -> str:
    """Text from a source, in a span that nothing in it can close."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or text != text.strip() or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """Text from a source, in a sentence."""
    return re.sub(r"([\\`*_\[\]<>&#!|~$@:])", r"\\\1", printable(text))


def render_markdown(changelog: Changelog) -> str:
    blocks = [_heading(changelog), _counts(changelog)]
    waived = [change for change in changelog.changes if change.id in changelog.waivers]
    for section in sections([c for c in changelog.changes if c.id not in changelog.waivers]):
        blocks.append(f"## {section.title} ({section.size:,})")
        if section.title == ANNOTATIONS:
            changes = [c for group in section.groups for run in group.runs for c in run.changes]
            blocks += ["No call binds differently.", "\n".join(_annotation_lines(changes))]
            continue
        for group in section.groups:
            blocks += [f"### {group.title}", "\n".join(_group_lines(group))]
    if waived:
        reasons = (
            f"- {_name(c)}: {_summary(c)}. Waived: {prose(changelog.waivers[c.id].reason)}"
            for c in waived
        )
        blocks += [f"## Waived ({len(waived):,})", "\n".join(reasons)]
    blocks += ["## Not covered", "\n".join(_gap_lines(changelog))]
    return "\n\n".join(blocks) + "\n"


def _heading(changelog: Changelog) -> str:
    old, new = changelog.old.version, changelog.new.version
    downgrade = " (a downgrade)" if version_key(new) < version_key(old) else ""
    return f"# {prose(changelog.new.project)} {prose(old)} to {prose(new)}{downgrade}"


def _counts(changelog: Changelog) -> str:
    if not changelog.changes:
        return "No changes."
    counts = ", ".join(
        f"{count:,} {severity.lower()}" for severity, count in changelog.counts.items()
    )
    operators = sum(change.operator for change in changelog.changes)
    total = counted(len(changelog.changes), "change")
    return f"**{total}**: {counts}; {operators:,} of them to operators."


def _gap_lines(changelog: Changelog) -> Iterator[str]:
    yield "- Signatures and declarations were compared, not behaviour."
    for gap in changelog.gaps:
        text = prose(gap.text.removesuffix(":")) + ":" * gap.text.endswith(":")
        yield f"- {text} {', '.join(map(code, gap.names))}."
    if changelog.hidden:
        yield f"- Left out: {counted(changelog.hidden, 'change')} to internal API."


def _group_lines(group: Group) -> Iterator[str]:
    """The changes of one op stand together, unless they are part of a run over several ops."""

    def subject(run: Run) -> object:
        first = run.changes[0]
        return id(run) if run.changes[1:] or first.kind in WHOLE_OP_KINDS else first.paths

    for _, runs in groupby(group.runs, subject):
        changes = [change for run in runs for change in run.changes]
        if len({change.path for change in changes}) > 1:
            yield from _run_lines(changes)
            continue
        first, *others = sentences = list(_op_sentences(changes))
        yield f"- {_name(changes[0])}:" + ("" if others else f" {first}")
        yield from (f"  - {sentence}" for sentence in sentences if others)


def _op_sentences(changes: Sequence[Change]) -> Iterator[str]:
    """What befell many parameters or targets of one op alike is said once."""

    def likeness(change: Change) -> tuple[object, ...]:
        found = change.difference
        return found.verdict.callers, found.role, shared_wording(found) or change.id

    for alike in grouped(changes, likeness).values():
        first, *others = (change.difference for change in alike)
        summary = summarise(first, alike[0].definition, alike[0].elsewhere, code, others)
        yield f"{summary}.{_proof(alike[0])}"


def _run_lines(changes: Sequence[Change]) -> Iterator[str]:
    first = changes[0]
    found = first.difference
    if first.kind is ChangeKind.OP_MOVED:
        found = found._replace(after=abridged(found.after, first))
    summary = _summary(replace(first, difference=found, elsewhere=abridged(first.elsewhere, first)))
    if callers := found.verdict.callers:
        summary += f", which breaks {CALLER_WORDS[callers]}"
    places = grouped(changes, lambda change: container(change.path))
    if len(places) == 1:
        where = _where(first) if container(first.path) else ""
        yield f"- {len(changes):,} ops{where}, {summary}: {_names(changes)}"
    else:
        yield f"- {len(changes):,} ops, {summary}:"
        yield from (f"  -{_where(each[0])}: {_names(each)}" for each in places.values())


def _annotation_lines(changes: Sequence[Change]) -> Iterator[str]:
    """They bind no call, so naming the ops is enough; the JSON has the types."""
    by_path = {change.path: change for change in changes}
    ops = (by_path[path] for path in sorted(by_path))
    for members in grouped(ops, lambda change: container(change.path)).values():
        yield f"-{_where(members[0])}: {_names(members)}"


def _where(change: Change) -> str:
    place = container(change.path).removesuffix(".")
    return f" in {code(place)}" if place else " at the top level"


def _names(changes: Sequence[Change]) -> str:
    """Of ops in one module, class or namespace."""
    return ", ".join(_name(change, container(change.path)) for change in changes)


def _name(change: Change, place: str = "") -> str:
    others = other_names(change)
    names = [
        code(each.removeprefix(container(change.path))) for each in others[:_OTHER_NAMES_SHOWN]
    ]
    if len(others) > len(names):
        names.append(f"{len(others) - len(names):,} more")
    return code(change.path.removeprefix(place)) + (f" (also {', '.join(names)})" if names else "")


def _summary(change: Change) -> str:
    return summarise(change.difference, change.definition, change.elsewhere, code)


def _proof(change: Change) -> str:
    callers, added = change.difference.verdict.callers, change.difference.new_parameter
    if not (change.broken_call and callers):
        return ""
    who = CALLER_WORDS[callers]
    if change.kind is ChangeKind.PARAMETER_ADDED and added and not added.required:
        who += ", whose argument went to another parameter"
    return f" Breaks {who}: {code(change.broken_call)}."
