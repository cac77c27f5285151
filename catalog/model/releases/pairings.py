"""Which releases of other projects go with a release."""

import re
from collections.abc import Iterable

from catalog.frameworks import FRAMEWORKS, PACKAGES
from catalog.model.releases.snapshot import Pairings
from catalog.model.releases.versions import version_key


def paired_with(
    project: str, version: str, requires: Iterable[str], tables: Iterable[Pairings]
) -> dict[str, str]:
    """Return its row in the first table that has one, and its pin of the framework it extends."""
    key = version_key(version)
    rows = (row for table in tables for own, row in table.items() if version_key(own) == key)
    found = dict(next(rows, {}))
    if project in FRAMEWORKS and (extended := FRAMEWORKS[project].extends):
        name = PACKAGES[extended].project
        pin = re.compile(rf"{name}[ (]*==\s*([\w.]+)(?![\w.*])", re.IGNORECASE)
        if pinned := next(filter(None, map(pin.match, requires)), None):
            found[name] = pinned[1]
    return dict(sorted(found.items()))
