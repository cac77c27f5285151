"""The links between the layers of the stack, by name."""

from collections import defaultdict
from collections.abc import Collection

from catalog.query.ops import Op, newest_row
from catalog.query.view import View
from catalog.store.read import queries


def ops_at(view: View, paths: Collection[str]) -> dict[str, list[Op]]:
    """The catalog's ops of each path, in any project."""
    view.loader.load_paths(paths)
    projects = view.inventory.projects.values()
    return {
        path: [op for each in projects if newest_row(view.loader, op := Op(each, path))]
        for path in paths
    }


def callers(view: View, callees: Collection[str]) -> dict[str, list[Op]]:
    """The ops that may call each path in some release, each under its most public path."""
    loader, projects = view.loader, view.inventory.projects
    rows = queries.rows_calling(loader.connection, callees)
    rows = [row for row in loader.at_every_path(rows) if row.project in projects]
    loader.load_definitions(row.digest for row in rows if row.digest)
    best: dict[str, dict[tuple[str, str], Op]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (not row.public, row.path.count("."), row.path)):
        project = projects[row.project]
        snapshots = (each for release in project.releases.values() for each in release.snapshots)
        if row.digest and any(loader.row(each, row.path) == row for each in snapshots):
            found = loader.definition(row.digest)
            for callee in found.calls or ():
                best[callee].setdefault((row.project, found.defined_at), Op(project, row.path))
    return {
        callee: sorted(set(best[callee].values()), key=lambda op: (op.project.name, op.path))
        for callee in callees
    }
