"""The targets that a release's ops have."""

from catalog.frameworks.chips import current_name
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import OpKind
from catalog.model.releases.versions import version_key
from catalog.query.loading.whole import WholeLoader
from catalog.query.view import View
from catalog.store.read.targets import targets_among


def release_targets(view: View, release: Release) -> list[str]:
    """Each once, with `torch-2.9` before `torch-2.10`."""
    whole = WholeLoader(view.loader, view.inventory, release.snapshots)
    rows = {
        path: row for e in reversed(release.snapshots) for path, row in whole.all_rows(e).items()
    }
    digests = {row.digest for row in rows.values() if row.digest and row.kind != OpKind.TOMBSTONE}
    found = sorted(map(current_name, targets_among(view.loader.connection, digests)))
    return sorted({each.lower(): each for each in found}.values(), key=version_key)
