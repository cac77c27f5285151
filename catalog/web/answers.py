"""What `opcat when` says, with the requirement to pin set apart for copying."""

from typing import NamedTuple

from catalog.model.definition import Claim
from catalog.model.lifetime import Lifetime
from catalog.query.ops import Op
from catalog.reports import sentences


class Answer(NamedTuple):
    sentence: str
    requirement: str | None


def answer(op: Op, lifetime: Lifetime, claim: Claim, parameter: str | None = None) -> Answer:
    verbs = sentences.PARAMETER if parameter else sentences.OP[claim]
    said = sentences.describe(op.project.name, op.path, lifetime, verbs, parameter or "")
    requirement = lifetime.specifier and op.project.name + lifetime.specifier
    return Answer(said.removesuffix(f" Pin {requirement}"), requirement)
