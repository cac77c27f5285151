"""Which breaks have a replacement, and whether that is certain enough to write."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from catalog.check.code.terms import Mention
from catalog.check.findings.causes import explain
from catalog.check.findings.scenario import UseResult
from catalog.check.meaning.uses import Use
from catalog.check.report import Explanation, FixObstacle, RefusedCall
from catalog.compat.compatibility import Compatibility
from catalog.compat.outcome import Broken, definition_of, is_there, passes
from catalog.compat.reference import Reference
from catalog.compat.replacements import successors
from catalog.model.log.inventory import Release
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
    """Yield a rename for each break that has one. It must work wherever its line runs."""
    reached: dict[Use, list[Release]] = {}
    broken: dict[Use, tuple[Reference, Release]] = {}
    for release, listed in results.items():
        for use, ref, outcome, runs in listed:
            reached.setdefault(use, []).extend([release] * (passes(outcome) or runs()))
            if isinstance(outcome, Broken):
                broken[use] = ref, release
    for use, (ref, release) in broken.items():
        explanation = explain(compat, ref, release)
        if explanation.replacement:
            find = _keywords if isinstance(explanation.cause, RefusedCall) else _path
            yield from find(compat, use, ref, explanation, reached[use])


def _is_inferred(use: Use, ref: Reference) -> bool:
    """Return whether what is called is only a likely guess."""
    several = len({each.ref for each in use.readings}) > 1
    return several or ref.may_be_overridden or bool(ref.guessed)


def _keywords(
    compat: Compatibility, use: Use, ref: Reference, found: Explanation, releases: Sequence[Release]
) -> Iterator[Rename]:
    assert isinstance(found.cause, RefusedCall) and ref.arguments and found.works_in
    after, signature, _ = found.cause.refused
    before = definition_of(compat.outcome(ref, compat.project.releases[found.works_in]))
    overloads = (before and before.overloads(signature.role)) or ()
    keywords = ref.arguments.call.keywords
    renamed = {
        old: new
        for old, new in successors(overloads, after.overloads(signature.role) or ())
        if new and new in signature.parameters and old.name != new.name and old.name in keywords
    }
    names = {old.name: new.name for old, new in renamed.items()}
    arguments = ref.arguments.renamed(names)
    fixed = ref._replace(arguments=arguments)
    obstacle = None
    if _is_inferred(use, ref) or not all(_is_plain(*each) for each in renamed.items()):
        obstacle = FixObstacle.INFERRED
    elif len(set(arguments.call.keywords)) < len(keywords):
        obstacle = FixObstacle.SPELLING
    elif not all(passes(compat.outcome(fixed, each)) for each in releases):
        obstacle = FixObstacle.NOT_EVERYWHERE
    yield from (Rename(use.mention, old, new, True, obstacle) for old, new in names.items())


def _is_plain(old: Parameter, new: Parameter) -> bool:
    """Return whether it is surely a rename, and not one option gone and another in its place."""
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
    yield Rename(use.mention, ref.path, found.replacement, False, obstacle)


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
