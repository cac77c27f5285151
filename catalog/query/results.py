"""What a row of search results says: when the thing that was searched for was there."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.query import lifetimes
from catalog.query.lifetimes import Answer
from catalog.query.search import Hit
from catalog.query.view import View
from catalog.store.read.rows import term


class Result(NamedTuple):
    hit: Hit
    answer: Answer | None
    """None where the op never had what was asked for, or never did anything but raise."""


def results_of(view: View, hits: Sequence[Hit]) -> list[Result]:
    """A dtype has a row for each chip that takes it."""
    view.expect_ops([hit.op for hit in hits])
    return [Result(hit, answer) for hit in hits for answer in _answers(view, hit) or [None]]


def _answers(view: View, hit: Hit) -> Sequence[Answer | None]:
    if hit.parameter_term is None:
        return lifetimes.answers(view, hit.op, hit.subject, hit.target)
    spellings = [each for each in view.parameter_names(hit.op) if term(each) == hit.parameter_term]
    name = hit.subject if hit.subject in spellings else next(iter(spellings), None)
    return [lifetimes.parameter_answer(view, hit.op, name)] if name else []
