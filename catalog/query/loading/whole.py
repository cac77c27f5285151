"""A loader for questions about most of what a few snapshots hold."""

from collections.abc import Collection, Iterable, Mapping

from catalog.model.log.encoding import decode_definition
from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.ops.definition import CLASS_KINDS, Definition, Entry
from catalog.query.loading.loader import Loader, Needs
from catalog.runtime.pacing import paced
from catalog.store.read.replay import with_shared_members
from catalog.store.read.rows import OpRow


class WholeLoader(Loader):
    """Holds every row of its snapshots, so it asks only for definitions. It knows no others."""

    def __init__(
        self, loader: Loader, inventory: Inventory, snapshots: Collection[RecordedSnapshot]
    ) -> None:
        super().__init__(loader.connection, loader.caches, loader.snapshots)
        positions = {position for each in snapshots for position in each.chain}
        rows = loader.snapshot_rows([inventory.snapshots[position] for position in positions])
        self._latest: dict[RecordedSnapshot, dict[str, OpRow]] = {}
        for snapshot in sorted(snapshots, key=lambda each: each.position):
            # One snapshot often builds on another, whose rows are then gathered already.
            base = next((s for s in reversed(self._latest) if s.position in snapshot.chain), None)
            latest = self._latest[base].copy() if base else {}
            for position in sorted(snapshot.chain.difference(base.chain if base else ())):
                for row in rows[position]:
                    if row.digest:
                        latest[row.path] = row
                    else:
                        latest.pop(row.path, None)
            self._latest[snapshot] = latest
        for snapshot, latest in self._latest.items():
            self._latest[snapshot] = with_shared_members(latest)

    def row(self, snapshot: RecordedSnapshot, path: str) -> OpRow | None:
        return self._latest[snapshot].get(path)

    def all_rows(self, snapshot: RecordedSnapshot) -> Mapping[str, OpRow]:
        return self._latest[snapshot]

    def load_paths(self, paths: Iterable[str]) -> None:
        """They all are."""

    def load_definitions(self, digests: Iterable[str]) -> None:
        """Past the shared cache, out of which so many would push all else."""
        if missing := {*digests} - self._definitions.keys():
            for digest, body in paced(self._stored_bodies(missing).items()):
                self._definitions[digest] = decode_definition(body)

    def _decoded(self, digest: str) -> Definition | None:
        return self._definitions.get(digest)

    def paths_with_digests(self, digests: Collection[str]) -> set[str]:
        everything = self._latest.values()
        return {row.path for rows in everything for row in rows.values() if row.digest in digests}

    def _class_paths(self, release: Release) -> Iterable[str]:
        everything = (self._latest[each].values() for each in release.snapshots)
        return {
            row.path
            for rows in everything
            for row in rows
            if row.public and row.kind in CLASS_KINDS
        }

    def entry(self, snapshot: RecordedSnapshot, path: str, needs: Needs) -> Entry | None:
        row = self._latest[snapshot].get(path)
        if row is None or row.digest is None:
            return None
        if definition := self._definitions.get(row.digest):
            return Entry(definition, bool(row.public))
        needs.digests.add(row.digest)
        return None
