"""A changelog as Markdown that can be published as it is."""

import re
from collections.abc import Iterator, Sequence

from catalog.model.changes.causes import Cause
from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind
from catalog.model.ops.paths import container, short_name
from catalog.model.text import counted, printable
from catalog.reports.changelogs.changelog import Changelog
from catalog.reports.changelogs.entries import (
    cause_proof,
    cause_totals,
    caveats,
    details,
    effects,
    proof,
    run_summary,
)
from catalog.reports.changelogs.layout import (
    ANNOTATIONS,
    CAUSES,
    REQUIREMENTS,
    Group,
    Run,
    grouped,
    other_names,
    sections,
)
from catalog.reports.wording.changes import noun, requirement_summary, shared_wording, summarise
from catalog.reports.wording.reasons import cause_summary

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
    blocks = [_heading(changelog), " ".join([_counts(changelog), *caveats(changelog, code, prose)])]
    mixed = changelog.mixed
    if required := changelog.requirements:
        blocks.append(f"## {REQUIREMENTS} ({len(required):,})")
        blocks.append("\n".join(f"- {requirement_summary(each, code)}." for each in required))
    if causes := changelog.causes:
        blocks.append(f"## {CAUSES} ({sum(len(each.changes) for each in causes):,})")
        blocks.append("\n".join(line for cause in causes for line in _cause_lines(cause)))
    for section in sections(changelog.without_cause):
        blocks += filter(None, [f"## {section.title} ({section.size:,})", section.lead])
        if section.title == ANNOTATIONS:
            blocks.append("\n".join(_annotation_lines(section.changes)))
            continue
        for group in section.groups:
            blocks += [f"### {group.title}"] if mixed else []
            blocks.append("\n".join(_group_lines(group)))
    waived = changelog.waivers and [c for c in changelog.changes if c.id in changelog.waivers]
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
    downgrade = " (a downgrade)" if changelog.downgrade else ""
    return f"# {prose(changelog.new.project)} {prose(old)} to {prose(new)}{downgrade}"


def _counts(changelog: Changelog) -> str:
    if changelog.requirements and not changelog.changes:
        return "No changes to the API."
    if not changelog.changes:
        return "No changes pass the filter." if changelog.chosen.narrows else "No changes."
    counts = ", ".join(
        f"{count:,} {severity.lower()}" for severity, count in changelog.counts.items()
    )
    operators = sum(change.operator for change in changelog.changes)
    total = counted(len(changelog.changes), "change")
    share = f"; {operators:,} of them to operators" if changelog.mixed else ""
    return f"**{total}**: {counts}{share}."


def _gap_lines(changelog: Changelog) -> Iterator[str]:
    yield "- Signatures and declarations were compared, not behaviour."
    for gap in changelog.gaps:
        text = prose(gap.text.removesuffix(":")) + ":" * gap.text.endswith(":")
        yield f"- {text} {', '.join(map(code, gap.names))}."
    if changelog.left_out:
        yield f"- Left out: {changelog.left_out}."


def _cause_lines(cause: Cause) -> Iterator[str]:
    opening = f"- **{cause_summary(cause, code)}**: {cause_totals(cause)}."
    yield " ".join([opening, *cause_proof(cause, code)])
    for effect in effects(cause, code):
        where = f",{_where(effect.changes[0])}" if effect.place else ""
        if effect.changes[0].kind is ChangeKind.DTYPES_REMOVED:
            yield f"  - {_names(effect.changes)}: {effect.words}"
        else:
            yield f"  - {effect.words}{where}: {_names(effect.changes)}"


def _group_lines(group: Group) -> Iterator[str]:
    for run in group.by_op():
        changes = run.changes
        if len({change.path for change in changes}) > 1:
            yield from _run_lines(run)
            continue
        first, *others = sentences = list(_op_sentences(changes))
        yield f"- {_name(changes[0])}:" + ("" if others else f" {first}")
        yield from (f"  - {sentence}" for sentence in sentences if others)


def _op_sentences(changes: Sequence[Change]) -> Iterator[str]:
    """What befell many parameters or targets of one op alike is said once."""

    def likeness(change: Change) -> tuple[object, ...]:
        found = change.difference
        return (
            found.verdict.callers,
            found.verdict.reason,
            found.role,
            shared_wording(found) or found,
        )

    for head, *alike in grouped(changes, likeness).values():
        others = [change.difference for change in alike]
        summary = summarise(head.difference, head.definition, head.elsewhere, code, others)
        yield " ".join([f"{summary}.", *proof(head, code), *details(head, code, prose)])


def _run_lines(run: Run) -> Iterator[str]:
    first, changes, summary = run.changes[0], run.ops, run_summary(run, code)
    ops = counted(len(changes), noun(first))
    why = list(proof(first, code, example=True))
    places = grouped(changes, lambda change: container(change.path))
    if len(places) == 1:
        where = _where(first) if container(first.path) else ""
        line = f"- {ops}{where}, {summary}: {_names(changes)}"
        yield " ".join([f"{line}.", *why]) if why else line
    elif len({short_name(each.path) for each in changes}) == 1 and not first.operator:
        line = f"- {ops}, {summary}: {code(short_name(first.path))} of "
        line += ", ".join(code(_place(each)) for each in changes)
        yield " ".join([f"{line}.", *why]) if why else line
    else:
        yield " ".join([f"- {ops}, {summary}.", *why]) if why else f"- {ops}, {summary}:"
        yield from (f"  -{_where(each[0])}: {_names(each)}" for each in places.values())


def _annotation_lines(changes: Sequence[Change]) -> Iterator[str]:
    """They bind no call, so naming the ops is enough; the JSON has the types."""
    by_path = {change.path: change for change in changes}
    ops = (by_path[path] for path in sorted(by_path))
    for members in grouped(ops, lambda change: container(change.path)).values():
        yield f"-{_where(members[0])}: {_names(members)}"


def _where(change: Change) -> str:
    return f" in {code(place)}" if (place := _place(change)) else " at the top level"


def _place(change: Change) -> str:
    return container(change.path).removesuffix(".")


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
