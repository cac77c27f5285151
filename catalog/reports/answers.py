"""The answers of `when`, `show` and `search` as lines of text, for a terminal or an assistant."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.errors import NotFound
from catalog.model.releases.presence import State
from catalog.model.text import aligned
from catalog.query import lifetimes
from catalog.query.lifetimes import About, Answer
from catalog.query.ops import Op
from catalog.query.results import Result, results_of
from catalog.query.search import Hit
from catalog.query.stack.verdicts import DtypeVerdict, dtype_verdicts
from catalog.query.view import View
from catalog.reports.wording.chips.dtypes import verdict_lines
from catalog.reports.wording.lifetimes import brief, sentence
from catalog.reports.wording.misses import miss
from catalog.reports.wording.results import about, in_release, no_answer, why_not
from catalog.reports.wording.states import facts, presence


class When(NamedTuple):
    answers: list[Answer]
    misses: list[str]
    """Why each other op of that name has no answer."""
    only_raise: bool
    verdicts: list[DtypeVerdict]
    """For a dtype, where aclnn functions answer."""

    @property
    def positive(self) -> bool:
        return bool(self.answers) or any(each.taken for each in self.verdicts)

    @property
    def lines(self) -> list[str]:
        verdicts = (line for each in self.verdicts for line in verdict_lines(each))
        return [*map(sentence, self.answers), *verdicts, *self.misses]


class Shown(NamedTuple):
    op: Op
    version: str
    state: State


def when(view: View, op: str, name: str | None, target: str | None, project: str | None) -> When:
    ops = lifetimes.concerned(view, view.matches(op, project), name, target)
    by_op = {each: lifetimes.answers(view, each, name, target) for each in ops}
    verdicts = {
        each: dtype_verdicts(view, each, name, target)
        for each, found in by_op.items()
        if name and all(answer.about is About.DTYPE for answer in found)
    }
    by_op = {each: found for each, found in by_op.items() if not verdicts.get(each)}
    return When(
        [answer for found in by_op.values() for answer in found],
        [miss(view, each, name, target) for each, found in by_op.items() if not found],
        all(lifetimes.never_worked(view, each) for each in ops),
        [verdict for found in verdicts.values() for verdict in found],
    )


def shown(view: View, op: str, release: str | None, project: str | None) -> list[Shown]:
    """Return each op of that name in the release, or else in the newest one that has it."""
    ops = view.matches(op, project)
    # Of tied ops, only some may be in a project that has this release.
    ops = [each for each in ops if release and each.project.find(release)] or ops
    versions = {each: _version(view, each, release) for each in ops}
    return [Shown(each, it, view.timeline(each)[it]) for each, it in versions.items()]


def show_lines(view: View, found: Sequence[Shown]) -> Iterator[str]:
    for op, version, state in found:
        yield f"{op.path} in {op.project.name} {version}: {presence(state)}"
        yield from aligned(list(facts(op.path, state, view.lifetime(op))), indent=2)


def _version(view: View, op: Op, release: str | None) -> str:
    if release is not None:
        return op.project.release(release).version
    lifetime = view.lifetime(op)
    return (lifetime.releases if lifetime else op.project.lineage.versions)[-1]


def search_hits(view: View, text: str, project: str | None) -> list[Hit]:
    if " " not in text:
        return view.search(text, project)
    from catalog.explain.searching import sought  # slow to import, and one word is no error

    return view.search(sought(text), project)


def no_match(text: str) -> NotFound:
    return NotFound(f"nothing in the catalog matches {text[-200:]}")


def search_lines(view: View, text: str, project: str | None, limit: int) -> Iterator[str]:
    hits = search_hits(view, text, project)
    results = results_of(view, hits[:limit])
    leads = (_causes(view, text, project) if " " in text else []) or why_not(view, results)
    if not (hits or leads):
        raise no_match(text)
    yield from [*leads, ""] if leads and hits else leads
    yield from aligned([_row(each) for each in results])
    if len(hits) > limit:
        yield f"and {len(hits) - limit:,} more; raise --limit to see them"


def _causes(view: View, text: str, project: str | None) -> list[str]:
    """A row's releases are a namesake's as often as not, so an error gets its own answer first."""
    from catalog.explain import explain
    from catalog.reports.wording.diagnoses import summary

    found = explain(view, text, project)
    return list(map(summary, found)) if isinstance(found, list) else []


def _row(result: Result) -> list[str]:
    hit, answer = result
    if answer is None:
        said = no_answer(result)
    else:
        said = " in ".join(filter(None, [about(answer), brief(answer.lifetime)]))
        said = "; ".join(filter(None, [said, in_release(result)]))
    return [hit.op.path, hit.op.project.name, hit.kind.lower(), said]
