"""`Query.check`: one file's text against the catalog."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from catalog.api.context import Info
from catalog.api.graph.scalars import Position
from catalog.check import checking
from catalog.check.code.files import SourceFile
from catalog.model.errors import LimitExceeded
from catalog.reports.checks import as_json

LONGEST_CODE = 200_000
MOST_NAMES = 2000
_FILE = "code.py"


def check(
    info: Info,
    code: str,
    project: str | None = None,
    release: str | None = None,
    from_: Annotated[str | None, strawberry.argument(name="from")] = None,
    as_of: Position | None = None,
) -> JSON:
    if len(code) > LONGEST_CODE:
        raise LimitExceeded(f"the code has {len(code):,} characters; the limit is {LONGEST_CODE:,}")
    projects, releases, origins = ([each] if each else [] for each in (project, release, from_))
    request = checking.CheckRequest(projects, releases, origins, most_names=MOST_NAMES)
    files = [SourceFile(_FILE, "", ["__main__"], code)]
    return JSON(as_json(checking.check(info.context.session.view(as_of), files, request)))
