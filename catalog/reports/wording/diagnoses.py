"""A diagnosis in words: what is wrong, since when, and what to do."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from catalog.explain.diagnosis import Diagnosis, Lack
from catalog.model.ops.deprecation import Deprecation
from catalog.model.releases.lifetime import Lifetime
from catalog.reports.wording.boundaries import versions, when_each
from catalog.reports.wording.chips.diagnoses import not_loaded, on_chips
from catalog.reports.wording.lifetimes import notice, since, unknown_elsewhere
from catalog.reports.wording.pins import Pin, pin


class _Words(NamedTuple):
    """`{}` is the subject. The first three go on with releases."""

    came: str
    had: str
    went: str
    never: str


_WORDS = {
    Lack.NAME: _Words("came", "was already", "was removed", "has {path}"),
    Lack.KEYWORD: _Words(
        "gained the keyword {}",
        "took the keyword {}",
        "lost it",
        "is known to take the keyword {} in {path}",
    ),
    Lack.ARGUMENTS: _Words(
        "first took these arguments",
        "took these arguments",
        "stopped taking them",
        "is known to take these arguments in {path}",
    ),
    Lack.FALLBACK: _Words(
        "was first implemented for the NPU",
        "was already implemented for the NPU",
        "is no longer listed",
        "implements {path} for the NPU",
    ),
}


def summary(diagnosis: Diagnosis) -> str:
    advice = pin_for(diagnosis)
    return f"{cause(diagnosis)} {advice.sentence}" if advice else cause(diagnosis)


def pin_for(diagnosis: Diagnosis) -> Pin | None:
    return pin(diagnosis.op.project, diagnosis.specifier) if diagnosis.specifier else None


def cause(diagnosis: Diagnosis) -> str:
    """Return the summary, less the pin."""
    line = (diagnosis.line or "").rstrip(".")
    return _cause(diagnosis) + f' The line explained is "{line}".' * bool(line)


def _cause(diagnosis: Diagnosis) -> str:
    if diagnosis.deprecated:
        return _deprecated(diagnosis, *diagnosis.deprecated)
    if diagnosis.cause is Lack.NOT_IMPORTED:
        return _not_imported(diagnosis)
    if diagnosis.cause in (Lack.DTYPE, Lack.CHIP):
        return " ".join(on_chips(diagnosis))
    if diagnosis.cause is Lack.NOT_LOADED:
        return not_loaded(diagnosis)
    found = diagnosis.lifetime
    opening = _course(diagnosis, found) if found else _never(diagnosis)
    return " ".join([opening, *_particulars(diagnosis), *_advice(diagnosis)])


def diagnosis_record(diagnosis: Diagnosis) -> dict[str, object]:
    return {
        "project": diagnosis.op.project.name,
        "path": diagnosis.op.path,
        "subject": diagnosis.subject,
        "summary": summary(diagnosis),
        "specifier": diagnosis.specifier,
        "replacement": next(iter(diagnosis.replacements), None),
        "replacements": list(diagnosis.replacements),
        "usedBy": diagnosis.used_by[0] if diagnosis.used_by else None,
    }


def _course(diagnosis: Diagnosis, found: Lifetime) -> str:
    words = _WORDS[diagnosis.cause]
    first = words.came if found.last_absent_in else words.had
    arrivals = [found.boundary(span.first_seen_in) for span in found.spans]
    told = f"{diagnosis.op.path} {first.format(diagnosis.subject)} "
    told += when_each(arrivals, diagnosis.op.project.name)
    removals = [version for span in found.spans for version in span.removed_in]
    if removals:
        told += f" and {words.went} {when_each(map(found.boundary, removals))}"
    others = [each for each in diagnosis.failing if each not in removals]
    if others and not removals:
        lack = "refuse" if diagnosis.cause is Lack.ARGUMENTS else "lack"
        them = "them" if diagnosis.cause is Lack.ARGUMENTS else "it"
        told += f"; {versions(others)} {lack}{'s' * (len(others) == 1)} {them}"
    return f"{told}."


def _deprecated(diagnosis: Diagnosis, found: Lifetime, said: Deprecation) -> str:
    op, life = diagnosis.op, diagnosis.lifetime
    subject = f"The keyword {diagnosis.subject} of {op.path}" if diagnosis.subject else op.path
    told = f"{subject} is deprecated {since(found, found.spans[-1])}{notice(said)}"
    if life and life.removed_in:
        gone = when_each([life.boundary(life.removed_in)], op.project.name)
        return f"{told} It was removed {gone}."
    return f"{told} No recorded release of {op.project.name} has removed it."


def _never(diagnosis: Diagnosis) -> str:
    op = diagnosis.op
    recorded = f"recorded release of {op.project.name} ({versions(op.project.releases)})"
    if diagnosis.removal:
        return f"{op.path} works in no {recorded}: it only raises{notice(diagnosis.removal)}"
    return f"No {recorded} {_WORDS[diagnosis.cause].never.format(diagnosis.subject, path=op.path)}."


def _particulars(diagnosis: Diagnosis) -> Iterator[str]:
    found = diagnosis.lifetime
    if diagnosis.signature:
        yield f"Where it fails, it takes {diagnosis.signature.text}."
    if found and (unknown := unknown_elsewhere(found)):
        yield f"Not known for {versions(unknown)}."
    lacking = defaultdict(list)
    for version in diagnosis.op.project.releases:
        if version in diagnosis.also_needs:
            lacking[diagnosis.also_needs[version]].append(version)
    for path, releases in lacking.items():
        yield f"The line also needs {path}, which is not in {versions(releases)}."
    if diagnosis.assumed:
        yield f"The text does not name {diagnosis.op.project.name}, so check that this op is meant."
    if diagnosis.installed:
        yield f"You have {diagnosis.installed}."
    if diagnosis.used_by:
        yield f"It is {' '.join(diagnosis.used_by)} that uses it."


def _advice(diagnosis: Diagnosis) -> Iterator[str]:
    if diagnosis.removal:
        if diagnosis.lifetime:
            yield f"It now only raises{notice(diagnosis.removal)}"
    elif diagnosis.replacements:
        yield f"Where it fails, write {' or '.join(diagnosis.replacements)} instead."
    if diagnosis.guess:
        yield f"A guess from the spelling: {diagnosis.guess}."
    if diagnosis.to_import and diagnosis.lifetime:
        yield f"It may also need `import {diagnosis.to_import}` first."


def _not_imported(diagnosis: Diagnosis) -> str:
    op, module = diagnosis.op, diagnosis.to_import
    if module == op.path:
        why = f"is a module of {op.project.name}, and may not have been loaded"
    else:
        why = f"is added by {op.project.name} when that is imported"
    return (
        f"{op.path} {why}. Write `import {module}` first. "
        "If that does not help, your release lacks it and is not recorded."
    )
