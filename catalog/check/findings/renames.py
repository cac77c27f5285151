"""Which breaks have a replacement, and whether that is certain enough to write."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from catalog.check.code.terms import Mention
from catalog.check.findings.causes import explain
from catalog.check.findings.scenario import UseResult
from catalog.check.meaning.uses import Use
from catalog.check.report import Explanation, FixObstacle, RefusedCall
from catalog.compat.calls import bindings
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import Broken, Outcome, definition_of, is_there, passes
from catalog.compat.reference import Reference
from catalog.compat.replacements import successors
from catalog.model.changes.compare import compare_definitions
from catalog.model.changes.difference import Difference, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import module_key
from catalog.model.ops.signature import Parameter

_SYNONYMS = frozenset({"axis", "axes", "dim", "dims"})


class Rename(NamedTuple):
    mention: Mention
    old: str
    new: str
    is_keyword: bool
    obstacle: FixObstacle | None


def renames(
    compat: Compatibility, results: Mapping[Release, Sequence[UseResult]]
) -> Iterator[Rename]:
    """Yield the renames of breaks and of old keywords. Each must work wherever its line runs."""
    reached: dict[Use, list[Release]] = {}
    broken: dict[Use, tuple[Reference, Release]] = {}
    kept: dict[Use, tuple[Reference, dict[str, str]]] = {}
    for release, listed in results.items():
        for use, ref, outcome, runs in listed:
            reached.setdefault(use, []).extend([release] * (passes(outcome) or runs()))
            if isinstance(outcome, Broken):
                broken[use] = ref, release
            elif (names := _stated_renames(ref, definition_of(outcome))) and runs():
                kept[use] = ref, names
    for use, (ref, release) in broken.items():
        explanation = explain(compat, ref, release)
        if len(explanation.replacements) == 1 and not ref.override:
            find = _keywords if isinstance(explanation.cause, RefusedCall) else _path
            yield from find(compat, use, ref, explanation, reached[use])
    for use, (ref, names) in kept.items():
        if use not in broken:
            yield from _renamed(compat, use, ref, names, reached[use], None)


def _stated_renames(ref: Reference, definition: Definition | None) -> dict[str, str]:
    """Return the call's keywords that the source says were only renamed, with their new names."""
    if not (definition and ref.arguments and ref.arguments.call.keywords):
        return {}
    return {
        each.name: each.deprecation.replacement
        for signature, _ in bindings(ref, definition)
        for each in signature.parameters
        if each.name in ref.arguments.call.keywords
        and each.deprecation
        and each.deprecation.renamed
        and each.deprecation.replacement
    }


def _is_inferred(use: Use, ref: Reference) -> bool:
    """Return whether what is called is only a likely guess."""
    several = len({each.ref for each in use.readings}) > 1
    return several or ref.may_be_overridden or bool(ref.guessed)


def _keywords(
    compat: Compatibility, use: Use, ref: Reference, found: Explanation, releases: Sequence[Release]
) -> Iterator[Rename]:
    assert isinstance(found.cause, RefusedCall) and ref.arguments and found.works_in
    after, signature, *_ = found.cause.refused
    before = definition_of(compat.outcome(ref, compat.project.releases[found.works_in]))
    overloads = (before and before.overloads(signature.role)) or ()
    keywords = ref.arguments.call.keywords
    renamed = {
        old: new
        for old, new in successors(overloads, after.overloads(signature.role) or ())
        if new and new in signature.parameters and old.name != new.name and old.name in keywords
    }
    stated = _stated_renames(ref, before)
    inferred = {old: new for old, new in renamed.items() if old.name not in stated}
    names = {old.name: new.name for old, new in inferred.items()} | stated
    doubt = FixObstacle.UNSAFE if inferred else None
    if not all(_is_plain(*each) for each in inferred.items()):
        doubt = FixObstacle.INFERRED
    yield from _renamed(compat, use, ref, names, releases, doubt)


def _renamed(
    compat: Compatibility,
    use: Use,
    ref: Reference,
    names: Mapping[str, str],
    releases: Sequence[Release],
    obstacle: FixObstacle | None,
) -> Iterator[Rename]:
    assert ref.arguments
    arguments = ref.arguments.renamed(names)
    fixed = ref._replace(arguments=arguments)
    if _is_inferred(use, ref) or obstacle is FixObstacle.INFERRED:
        obstacle = FixObstacle.INFERRED
    elif len(set(arguments.call.keywords)) < len(ref.arguments.call.keywords):
        obstacle = FixObstacle.SPELLING
    elif not all(passes(compat.outcome(fixed, each)) for each in releases):
        obstacle = FixObstacle.NOT_EVERYWHERE
    yield from (Rename(use.mention, old, new, True, obstacle) for old, new in names.items())


def _is_plain(old: Parameter, new: Parameter) -> bool:
    """Return whether it looks like a rename, and not one option gone and another in its place."""
    alike = SequenceMatcher(None, old.name.lower(), new.name.lower()).ratio() >= 0.6
    return old.required or alike or {old.name, new.name} <= _SYNONYMS


def _path(
    compat: Compatibility, use: Use, ref: Reference, found: Explanation, releases: Sequence[Release]
) -> Iterator[Rename]:
    assert found.replacement
    names = tuple(found.replacement.split("."))
    fixed = ref._replace(names=names, held=0, modules=ref.modules and len(names) - 1)
    outcomes = [compat.outcome(fixed, each) for each in releases]
    kept = len(ref.names) - use.mention.written
    obstacle = None
    same = found.moved and names[-1] == ref.names[-1]
    if _is_inferred(use, ref) or not same or ref.owner or ref.packet:
        obstacle = FixObstacle.INFERRED
    elif not all(is_there(each) and not isinstance(each, Broken) for each in outcomes):
        obstacle = FixObstacle.NOT_EVERYWHERE
    elif not ref.modules and not (
        names[:kept] == ref.names[:kept]
        and all(_is_loaded(compat, each, names, ref) for each in releases)
    ):
        obstacle = FixObstacle.NEEDS_AN_IMPORT
    elif not _is_unchanged(compat, ref, found, outcomes):
        obstacle = FixObstacle.UNSAFE
    yield Rename(use.mention, ref.path, found.replacement, False, obstacle)


def _is_unchanged(
    compat: Compatibility, ref: Reference, found: Explanation, outcomes: Sequence[Outcome]
) -> bool:
    """Return whether what moved is still what it was, but for changes that harm no caller."""
    if not found.works_in:
        return False
    before = definition_of(compat.outcome(ref, compat.project.releases[found.works_in]))
    return all(
        before and after and all(map(_is_harmless, compare_definitions(before, after)))
        for after in map(definition_of, outcomes)
    )


def _is_harmless(change: Difference) -> bool:
    return change.verdict.severity is Severity.SAFE


def _is_loaded(
    compat: Compatibility, release: Release, names: Sequence[str], old: Reference
) -> bool:
    """Return whether each new module on the path is one that its package imports itself."""
    for length in range(2, len(names)):
        if tuple(names[:length]) != old.names[:length]:
            package = module_key(".".join(names[: length - 1]))
            definition = compat.view.state(release, package).definition
            if definition and names[length - 1] not in definition.names:
                return False
    return True
