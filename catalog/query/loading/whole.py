"""A loader for questions about most of what a few snapshots hold."""

from collections.abc import Collection, Iterable

from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.pacing import paced
from catalog.query.loading.loader import Loader, Needs
from catalog.store.read.rows import OpRow


class WholeLoader(Loader):
    """Holds every row of its snapshots, so it asks only for definitions. It knows no others."""

    def __init__(
        self, loader: Loader, inventory: Inventory, snapshots: Collection[RecordedSnapshot]
    ) -> None:
        super().__init__(loader.connection, loader.caches)
        positions = {position for each in snapshots for position in each.chain}
        rows = loader.snapshot_rows([inventory.snapshots[position] for position in positions])
        self._latest = {
            each: {
                row.path: row for position in paced(sorted(each.chain)) for row in rows[position]
            }
            for each in snapshots
        }

    def row(self, snapshot: RecordedSnapshot, path: str) -> OpRow | None:
        return self._latest[snapshot].get(path)

    def load_paths(self, paths: Iterable[str]) -> None:
        """They all are."""

    def paths_with_digests(self, digests: Collection[str]) -> set[str]:
        everything = self._latest.values()
        return {row.path for rows in everything for row in rows.values() if row.digest in digests}

    def _class_paths(self, release: Release) -> Iterable[str]:
        everything = (self._latest[each].values() for each in release.snapshots)
        return {row.path for rows in everything for row in rows if row.public}

    def _wanted_row(self, snapshot: RecordedSnapshot, path: str, needs: Needs) -> OpRow | None:
        return self._latest[snapshot].get(path)
