"""`opcat when`."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

import click

from catalog.cli.options import as_of_option, format_option, project_option, reading
from catalog.cli.terminal import say, say_json
from catalog.model.errors import NotFound
from catalog.model.ops.definition import Claim
from catalog.model.releases.lifetime import Lifetime
from catalog.query.catalog import AsOf
from catalog.query.ops import Op
from catalog.query.view import View
from catalog.reports.records import lifetime_record
from catalog.reports.wording import lifetimes as sentences


class Answer(NamedTuple):
    op: Op
    about: str
    lifetime: Lifetime
    sentence: str


@click.command()
@click.argument("op")
@click.argument("name", required=False)
@project_option
@as_of_option
@format_option
def when(op: str, name: str | None, project: str | None, as_of: AsOf, output: str) -> None:
    """Say when OP came and went, or its parameter or target NAME."""
    with reading(as_of) as view:
        ops = view.matches(op, project)
        answers = [answer for each in ops for answer in _answers(view, each, name)]
        answered = {answer.op for answer in answers}
        misses = [_never(view, each, name or "") for each in ops if each not in answered]
    if not answers:
        raise NotFound("\n".join(misses))
    if output == "json":
        say_json([_record(answer, name) for answer in answers])
        return
    for line in [*(answer.sentence for answer in answers), *misses]:
        say(line)


def _answers(view: View, op: Op, name: str | None) -> Iterator[Answer]:
    claims = [s.definition.claim for s in view.timeline(op).values() if s.definition]
    claim = claims[-1] if claims else Claim.DEFINED
    if name is None:
        options = [("op", view.lifetime(op), sentences.OP[claim])]
    else:
        options = [
            ("parameter", view.parameter(op, name), sentences.PARAMETER),
            ("target", view.target(op, name), sentences.TARGET[claim]),
        ]
    for about, lifetime, verbs in options:
        if lifetime:
            sentence = sentences.describe(op.project.name, op.path, lifetime, verbs, name or "")
            yield Answer(op, about, lifetime, sentence)


def _never(view: View, op: Op, name: str) -> str:
    known = [*view.parameter_names(op), *view.target_names(op)]
    by_lower = {each.lower(): each for each in known}
    if near := get_close_matches(name.lower(), by_lower, n=1):
        hint = f"; did you mean {by_lower[near[0]]}?"
    else:
        hint = f"; it has had {', '.join(known)}." if known else "."
    return (
        f"{op.path} ({op.project.name}) is not known to have had a parameter or target {name}{hint}"
    )


def _record(answer: Answer, name: str | None) -> dict[str, object]:
    return {
        "project": answer.op.project.name,
        "path": answer.op.path,
        "about": answer.about,
        "name": name,
        **lifetime_record(answer.lifetime),
        "sentence": answer.sentence,
    }
