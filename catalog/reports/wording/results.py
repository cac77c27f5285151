"""A row of search results in words."""

from collections.abc import Sequence

from catalog.query.lifetimes import Answer
from catalog.query.results import Result
from catalog.query.search import Match
from catalog.query.view import View
from catalog.reports.wording.misses import miss


def about(answer: Answer) -> str:
    """`pin_memory`, `bool on ascend910b`, or nothing for the op itself."""
    return f"{answer.subject} on {answer.target}" if answer.target else answer.subject


def no_answer(result: Result) -> str:
    subject = " on ".join(filter(None, [result.hit.subject, result.hit.target]))
    return f"not known to have had {subject}" if subject else "only raises"


def in_release(result: Result) -> str:
    """`not in 2.8.0`, where a release was asked about."""
    hit, answer = result
    if not (hit.version and answer):
        return ""
    release = hit.op.project.find(hit.version)
    if release is None:
        return f"{hit.version} is not recorded"
    there = answer.lifetime.known.get(release.version)
    return f"{'not known for' if there is None else 'in' if there else 'not in'} {release.version}"


def why_not(view: View, results: Sequence[Result]) -> list[str]:
    """Say what the best op has instead, if it never had what was asked about it."""
    return [
        miss(view, hit.op, hit.subject, hit.target)
        for hit, answer in results
        if hit.op == results[0].hit.op and hit.match is Match.NAME_AND_PARAMETER and not answer
    ]
