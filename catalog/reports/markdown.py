"""A changelog as Markdown that can be published as it is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from catalog.model.change import Change
from catalog.model.difference import ChangeKind
from catalog.model.paths import short_name
from catalog.model.text import counted, printable
from catalog.model.versions import version_key
from catalog.model.wording import CALLER_WORDS, summarise
from catalog.reports.changelog import Changelog
from catalog.reports.layout import Run, other_names, parent, sections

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
        for group in section.groups:
            blocks.append(f"### {group.title}")
            blocks.append("\n".join(line for run in group.runs for line in _run_lines(run)))
    if waived:
        reasons = (f"{_line(c)} Waived: {prose(changelog.waivers[c.id].reason)}" for c in waived)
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


def _run_lines(run: Run) -> Iterator[str]:
    first = run.changes[0]
    if len(run.changes) == 1:
        yield _line(first)
        return
    by_parent: dict[str, list[Change]] = defaultdict(list)
    for change in run.changes:
        by_parent[parent(change.path)].append(change)
    summary = _shared_summary(first)
    lead = f"{len(run.changes):,} ops"
    if len(by_parent) == 1:
        ((place, _),) = by_parent.items()
        where = f" in {code(place.removesuffix('.'))}" if place else ""
        yield f"- {lead}{where}, {summary}{_callers(first)}: {_names(run.changes, place)}"
        return
    yield f"- {lead}, {summary}{_callers(first)}:"
    for place, members in by_parent.items():
        where = f"in {code(place.removesuffix('.'))}: " if place else ""
        yield f"  - {where}{_names(members, place)}"


def _shared_summary(change: Change) -> str:
    """Where the ops of a run went is their new module, not the first one's new path."""

    def place(path: str | None) -> str | None:
        same_name = path and short_name(path) == short_name(change.path)
        return f"{parent(path)}*" if path and same_name else path

    found = change.difference
    if change.kind is ChangeKind.OP_MOVED:
        found = found._replace(after=place(found.after))
    return _summary(replace(change, difference=found, elsewhere=place(change.elsewhere)))


def _names(changes: Sequence[Change], place: str) -> str:
    return ", ".join(code(change.path.removeprefix(place)) + _also(change) for change in changes)


def _line(change: Change) -> str:
    text = f"- {code(change.path)}{_also(change)}: {_summary(change)}."
    callers = change.difference.verdict.callers
    if change.broken_call and callers:
        text += f" Breaks {CALLER_WORDS[callers]}: {code(change.broken_call)}."
    return text


def _summary(change: Change) -> str:
    return summarise(change.difference, change.definition, change.elsewhere, code)


def _callers(change: Change) -> str:
    callers = change.difference.verdict.callers
    return f", which breaks {CALLER_WORDS[callers]}" if callers else ""


def _also(change: Change) -> str:
    others = other_names(change)
    place = parent(change.path)
    names = [code(each.removeprefix(place)) for each in others[:_OTHER_NAMES_SHOWN]]
    if len(others) > len(names):
        names.append(f"{len(others) - len(names):,} more")
    return f" (also {', '.join(names)})" if names else ""
