"""What a pasted error is about."""

import strawberry

from catalog import explain as explaining
from catalog.api.context import Info
from catalog.api.graph.scalars import Position
from catalog.explain.diagnosis import Doubt
from catalog.reports.wording.diagnoses import summary


@strawberry.type
class Diagnosis:
    project: str
    path: str = strawberry.field(
        description="The op, module or constant that the error is about. "
        "The catalog need not have it."
    )
    subject: str | None = strawberry.field(
        description="The parameter, overload, dtype or chip that the error is about."
    )
    summary: str = strawberry.field(
        description="For a person: what is wrong, since when, and the way out."
    )
    specifier: str | None = strawberry.field(
        description="Selects the releases on which this error does not occur. "
        "Null when there are none."
    )
    replacement: str | None = strawberry.field(description="The first of `replacements`.")
    replacements: list[str] = strawberry.field(
        description="What to write instead. Where there are several, the use decides."
    )


def explain(
    info: Info, error: str, project: str | None = None, as_of: Position | None = None
) -> list[Diagnosis]:
    found = explaining.explain(info.context.session.view(as_of), error, project)
    return [
        Diagnosis(
            project=each.op.project.name,
            path=each.op.path,
            subject=each.subject,
            summary=summary(each),
            specifier=each.specifier,
            replacement=next(iter(each.replacements), None),
            replacements=list(each.replacements),
        )
        for each in ([] if isinstance(found, Doubt) else found)
    ]
