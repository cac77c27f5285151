"""Finding ops without their path: by their last name, or by what they raise."""

from collections.abc import Collection, Iterator

from catalog.model.ops.paths import short_name
from catalog.query.names import Projects
from catalog.query.ops import Op, newest_row
from catalog.query.view import View
from catalog.store.read import terms
from catalog.store.read.rows import term


def ops_named(view: View, projects: Projects, name: str, kinds: Collection[str]) -> list[Op]:
    """Return the ops of some kinds whose last part is exactly this."""
    rows = view.loader.rows_with_terms([term(name)])
    fitting = (row for row in rows if row.kind in kinds and short_name(row.path) == name)
    places = sorted({(row.project, row.path) for row in fitting if row.project in projects})
    ops = [Op(projects[project], path) for project, path in places]
    return [op for op in ops if newest_row(view.loader, op)]


def removal_messages(view: View, projects: Projects) -> Iterator[tuple[Op, str]]:
    """Yield each op that only raises in some release, with each message that it has had."""
    rows = [row for row in terms.tombstones(view.loader.connection) if row.project in projects]
    view.loader.load_definitions(row.digest for row in rows if row.digest)
    for row in rows:
        notice = view.loader.definition(row.digest or "").deprecation
        yield Op(projects[row.project], row.path), (notice and notice.message) or ""
