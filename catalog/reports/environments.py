"""What the doctor found, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from catalog.check.environments import Examination, Fails, Finding, Lack, Offer, Pair, WaysOut
from catalog.model.text import counted

_MOST_NAMED = 8
_LONGEST_QUOTE = 200
_LATER = {Fails.ON_MODULE: "on importing a module", Fails.ON_CALL: "on a call"}


def as_text(
    examination: Examination, ways: Mapping[Pair, WaysOut], place: str, *, whole: bool
) -> Iterator[str]:
    """Yield the lines. Unless `whole`, what fails later than on import is only counted."""
    shown = examination.shown(whole=whole)
    for pair in dict.fromkeys(each.pair for each in shown):
        findings = [each for each in shown if each.pair == pair]
        yield from map(sentence, findings)
        yield from (f"  {line}" for line in (*_through(findings), *_ways_out(ways.get(pair))))
        yield ""
    if counts := Counter((e.distribution, e.fails) for e in examination.findings if e not in shown):
        yield "Uses that would fail only later; --all lists them:"
        for name in sorted({name for name, _ in counts}):
            kinds = (f"{counts[name, e]} {_LATER[e]}" for e in _LATER if counts[name, e])
            yield f"  {name}: {', '.join(kinds)}"
        yield ""
    failing = len({name for each in examination.findings for name in each.unimportable})
    verdict = f"{failing} cannot be imported" if failing else "nothing found that stops an import"
    yield f"{counted(examination.distributions, 'distribution')} in {place}: {verdict}."


def sentence(finding: Finding) -> str:
    subject, (first, *others) = f"{finding.distribution} {finding.version}", finding.spots
    where = f"{first.file}:{first.line}" + (f" and {len(others)} more" if others else "")
    if finding.distribution in finding.unimportable:
        lead = f"{subject} cannot be imported: it"
    elif finding.fails is Fails.ON_CALL:
        lead = f"{subject} has a function that fails when called: it"
    else:
        lead = f"{subject} has a module that cannot be imported: it"
    return f"{lead} {_need(finding, where)}."


def _need(finding: Finding, where: str) -> str:
    path, release = finding.path, f"{finding.project} {finding.release}"
    if finding.release is None:
        return f"needs {path} ({where}), and {finding.project} is not installed"
    if finding.lack is Lack.REFUSED:
        return f"calls {path} ({where}), which in {release} {finding.detail}"
    if finding.lack is Lack.RAISES:
        said = f': "{finding.detail[:_LONGEST_QUOTE]}"' if finding.detail else ""
        return f"calls {path} ({where}), which only raises in {release}{said}"
    return f"needs {path} ({where}), which {release} lacks"


def _through(findings: Sequence[Finding]) -> Iterator[str]:
    names = sorted({name for e in findings for name in e.unimportable if name != e.distribution})
    if names:
        yield f"Through it, these cannot be imported: {', '.join(names)}."


def _ways_out(ways: WaysOut | None) -> Iterator[str]:
    if ways:
        found = [each for each in ways if each.requirement]
        leads = ("Either", "or    ") if found[1:] else ("Way out:",)
        for lead, offer in zip(leads, found, strict=False):
            yield f'{lead} pip install "{offer.requirement}"'
        yield from (_no_offer(each) for each in ways if not each.requirement)


def _no_offer(offer: Offer) -> str:
    return f"No release of {offer.project} was found that helps: {offer.obstacle}."


def warnings(examination: Examination) -> Iterator[str]:
    unreadable = list(examination.unreadable.items())
    for name, cause in unreadable[:_MOST_NAMED]:
        yield f"{name} was not checked: {cause}"
    if more := len(unreadable[_MOST_NAMED:]):
        yield f"{more:,} more were not checked; --format json names them"


def as_json(examination: Examination, ways: Mapping[Pair, WaysOut], place: str) -> dict[str, Any]:
    return {
        "environment": place,
        "distributions": examination.distributions,
        "findings": [_record(each, ways.get(each.pair)) for each in examination.findings],
        "unreadable": [{"file": name, "cause": e} for name, e in examination.unreadable.items()],
    }


def _record(finding: Finding, ways: WaysOut | None) -> dict[str, Any]:
    first, *others = finding.spots
    return {
        "distribution": finding.distribution,
        "version": finding.version,
        "project": finding.project,
        "release": finding.release,
        "fails": finding.fails,
        "path": finding.path,
        "problem": finding.lack,
        "file": first.file,
        "line": first.line,
        "alsoAt": [each._asdict() for each in others],
        "unimportable": finding.unimportable,
        "message": sentence(finding),
        "offers": ways and [each._asdict() for each in ways],
    }
