"""`Query.check`: one file's text against the catalog."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from catalog.api.context import Info
from catalog.api.graph.scalars import Position
from catalog.check import checking
from catalog.check.request import CheckRequest
from catalog.reports.checks import as_json


def check(
    info: Info,
    code: str,
    project: str | None = None,
    release: str | None = None,
    from_: Annotated[str | None, strawberry.argument(name="from")] = None,
    as_of: Position | None = None,
    target: str | None = None,
    dtype: str | None = None,
) -> JSON:
    projects, releases, origins = ([each] if each else [] for each in (project, release, from_))
    request = CheckRequest(projects, releases, origins, target=target, dtype=dtype)
    return JSON(as_json(checking.check_text(info.context.session.view(as_of), code, request)))
