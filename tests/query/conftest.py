from contextlib import ExitStack

import pytest

from catalog.query.catalog import Catalog
from tests.support.snapshots import record


@pytest.fixture
def view_of(database):
    """Records snapshots, and returns a view of the catalog."""
    with ExitStack() as sessions:

        def make(*snapshots):
            record(database, *snapshots)
            return sessions.enter_context(Catalog(database).session()).view()

        yield make
