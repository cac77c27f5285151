"""A row of search results in words."""

from catalog.query.lifetimes import Answer
from catalog.query.results import Result


def about(answer: Answer) -> str:
    """`pin_memory`, `bool on ascend910b`, or nothing for the op itself."""
    return f"{answer.subject} on {answer.target}" if answer.target else answer.subject


def no_answer(result: Result) -> str:
    subject = result.hit.subject
    return f"not known to have had {subject}" if subject else "only raises"
