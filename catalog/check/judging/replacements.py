"""Which breaks have a replacement, and whether that is certain enough to write."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from catalog.check.code.terms import Mention
from catalog.check.judging.causes import explain
from catalog.check.judging.judge import Judge
from catalog.check.judging.outcome import Broken, Missing, definition_of, is_there, passes
from catalog.check.judging.rulings import Ruling
from catalog.check.meaning.uses import Access, Use
from catalog.check.report import Explanation, FixObstacle, RefusedCall
from catalog.model.changes.pairing import pair_overloads, pair_parameters
from catalog.model.log.inventory import Release
from catalog.model.ops.paths import is_schema_path, module_key, short_name
from catalog.model.ops.signature import Parameter

_SYNONYMS = frozenset({"axis", "axes", "dim", "dims"})


class Replacement(NamedTuple):
    mention: Mention
    old: str
    new: str
    is_keyword: bool
    obstacle: FixObstacle | None


def replacements(
    judge: Judge, rulings: Mapping[Release, Sequence[Ruling]]
) -> Iterator[Replacement]:
    """What is written must work on each of the releases, unless a guard keeps it from one."""
    reached: dict[Use, list[Release]] = {}
    broken: dict[Use, tuple[Access, Release]] = {}
    for release, ruled in rulings.items():
        for use, access, outcome, runs in ruled:
            reached.setdefault(use, []).extend([release] * (passes(outcome) or runs()))
            if isinstance(outcome, Broken):
                broken[use] = access, release
    for use, (access, release) in broken.items():
        explanation = explain(judge, access, release)
        if explanation.replacement:
            find = _keywords if isinstance(explanation.cause, RefusedCall) else _path
            yield from find(judge, use, access, explanation, reached[use])


def _is_inferred(use: Use, access: Access) -> bool:
    """What is called is only a likely guess."""
    several = len({each.access for each in use.readings}) > 1
    return several or access.may_be_overridden or bool(access.guessed)


def _keywords(
    judge: Judge, use: Use, access: Access, found: Explanation, releases: Sequence[Release]
) -> Iterator[Replacement]:
    assert isinstance(found.cause, RefusedCall) and access.arguments and found.works_in
    after, signature, _ = found.cause.refused
    before = definition_of(judge.outcome(access, judge.project.releases[found.works_in]))
    overloads = (before and before.overloads(signature.role)) or ()
    pairs, _, _ = pair_overloads(overloads, after.overloads(signature.role) or ())
    keywords = access.arguments.call.keywords
    renamed = {
        old: new
        for earlier, later in pairs
        if later == signature
        for old, new in pair_parameters(earlier, later).successor.items()
        if old.name != new.name and old.name in keywords
    }
    names = {old.name: new.name for old, new in renamed.items()}
    call = access.arguments.call._replace(keywords=tuple(names.get(e, e) for e in keywords))
    fixed = access._replace(arguments=access.arguments._replace(call=call))
    obstacle = None
    if _is_inferred(use, access) or not all(_is_plain(*each) for each in renamed.items()):
        obstacle = FixObstacle.INFERRED
    elif len(set(call.keywords)) < len(keywords):
        obstacle = FixObstacle.SPELLING
    elif not all(passes(judge.outcome(fixed, each)) for each in releases):
        obstacle = FixObstacle.NOT_EVERYWHERE
    yield from (Replacement(use.mention, old, new, True, obstacle) for old, new in names.items())


def _is_plain(old: Parameter, new: Parameter) -> bool:
    """One option may go and an unrelated one come, in its place and with its default."""
    alike = SequenceMatcher(None, old.name.lower(), new.name.lower()).ratio() >= 0.6
    return old.required or alike or {old.name, new.name} <= _SYNONYMS


def _path(
    judge: Judge, use: Use, access: Access, found: Explanation, releases: Sequence[Release]
) -> Iterator[Replacement]:
    assert isinstance(found.cause, Missing) and found.replacement
    names = tuple(found.replacement.split("."))
    fixed = access._replace(names=names, held=0, modules=access.modules and len(names) - 1)
    outcomes = [judge.outcome(fixed, each) for each in releases]
    kept = len(access.names) - use.mention.written
    obstacle = None
    # What a removed function suggests in its place takes other arguments.
    same = short_name(found.replacement) == access.names[-1] and not found.cause.removal
    if _is_inferred(use, access) or not same or is_schema_path(found.replacement):
        obstacle = FixObstacle.INFERRED
    elif not all(is_there(each) and not isinstance(each, Broken) for each in outcomes):
        obstacle = FixObstacle.NOT_EVERYWHERE
    elif not access.modules and not (
        names[:kept] == access.names[:kept]
        and all(_is_loaded(judge, each, names, access) for each in releases)
    ):
        obstacle = FixObstacle.NEEDS_AN_IMPORT
    yield Replacement(use.mention, access.path, found.replacement, False, obstacle)


def _is_loaded(judge: Judge, release: Release, names: Sequence[str], old: Access) -> bool:
    """A submodule is an attribute of its package only once something has imported it."""
    for length in range(2, len(names)):
        if tuple(names[:length]) != old.names[:length]:
            package = module_key(".".join(names[: length - 1]))
            definition = judge.view.state(release, package).definition
            if definition and names[length - 1] not in definition.names:
                return False
    return True
