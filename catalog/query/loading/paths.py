"""The rows of paths, with those of members that are stored only where their class is defined."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from sqlalchemy import Connection

from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.log.sharing import member_names, owner_of
from catalog.model.ops.paths import short_name
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, shared_row

Snapshots = Callable[[], Mapping[int, RecordedSnapshot]]
"""Gives every snapshot of the log, by position."""


class PathRows:
    """Gives a path the rows that it would have if each member were stored at every path."""

    def __init__(self, connection: Connection, snapshots: Snapshots) -> None:
        self._connection = connection
        self._snapshots = snapshots
        self._stored: dict[str, list[OpRow]] = {"": []}
        self._homes: dict[str, set[str]] = defaultdict(set)
        """By the other path of a class, every `members_at` that it has had."""
        self.rows: dict[str, list[OpRow]] = {}
        """Every row of each loaded path, newest first."""

    def load(self, paths: Iterable[str]) -> None:
        owners = {path: owner_of(path) for path in paths if path not in self.rows}
        if not owners:
            return
        self._fetch([*owners, *owners.values()])
        shared = {path: owner for path, owner in owners.items() if owner in self._homes}
        self._fetch(
            f"{home}.{short_name(path)}"
            for path, owner in shared.items()
            for home in self._homes[owner]
        )
        snapshots = self._snapshots() if shared else {}
        found = {path: self._stored[path] for path in owners}
        for path, owner in shared.items():
            found[path] = self._member_rows(path, owner, snapshots)
        self.rows.update(found)

    def keep(self, rows: Iterable[OpRow], paths: Iterable[str] = ()) -> list[str]:
        """Takes all the stored rows of their paths and of `paths`, and returns both."""
        by_path: dict[str, list[OpRow]] = {path: [] for path in paths}
        for row in sorted(rows, reverse=True):
            by_path.setdefault(row.path, []).append(row)
            if row.members_at:
                self._homes[row.path].add(row.members_at)
        self._stored.update(by_path)
        return list(by_path)

    def with_other_paths(self, paths: Collection[str]) -> list[str]:
        """The paths, then those that members among them ever had through their classes."""
        names = member_names(paths, set(map(owner_of, paths)) - {""})
        classes = queries.classes_sharing(self._connection, names) if names else []
        others = (f"{owner}.{name}" for owner, home in classes for name in names[home])
        return list(dict.fromkeys([*paths, *others]))

    def shared_below(self, paths: Collection[str]) -> set[str]:
        """The members that these paths ever had without their being stored there."""
        classes = queries.shared_classes(self._connection, paths) if paths else []
        homes = {home for _, home in classes}
        names = member_names(queries.paths_below(self._connection, homes) if homes else (), homes)
        return {f"{owner}.{name}" for owner, home in classes for name in names[home]}

    def _fetch(self, paths: Iterable[str]) -> None:
        missing = {path for path in paths if path not in self._stored}
        # Every stored path is printable, and PostgreSQL refuses a NUL.
        wanted = [path for path in missing if path.isprintable()]
        self.keep(queries.rows_at_paths(self._connection, wanted) if wanted else (), missing)

    def _member_rows(
        self, path: str, owner: str, snapshots: Mapping[int, RecordedSnapshot]
    ) -> list[OpRow]:
        """A row for each snapshot that changed the path, at the position of the event that did."""
        name, own, of_class = short_name(path), self._stored[path], self._stored[owner]
        at_homes = {home: self._stored[f"{home}.{name}"] for home in self._homes[owner]}
        if not any(at_homes.values()):
            return own
        touching = {row.snapshot for rows in (own, of_class, *at_homes.values()) for row in rows}
        found: list[OpRow] = []
        for position in sorted(touching & snapshots.keys()):
            chain = snapshots[position].chain
            stored, cls, before = (last_among(rows, chain) for rows in (own, of_class, found))
            member = last_among(at_homes[cls.members_at], chain) if cls and cls.members_at else None
            if stored and stored.digest:
                now = stored
            elif cls and member and member.digest:
                now = shared_row(path, name, cls, member)
            elif before:
                now = before._replace(digest=None, kind=None, public=None, members_at=None)
            else:
                continue
            if before is None or now.state != before.state:
                cause = next(r for r in (stored, member, cls) if r and r.snapshot == position)
                found.insert(0, now._replace(position=cause.position, snapshot=position))
        return found


def last_among(rows: Sequence[OpRow], snapshots: Collection[int]) -> OpRow | None:
    """The newest of a path's rows that one of the snapshots wrote."""
    for row in rows:
        if row.snapshot in snapshots:
            return row
    return None
