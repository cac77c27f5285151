from contextlib import ExitStack

import pytest

from catalog.explain import explain
from catalog.explain.diagnosis import Doubt
from catalog.query.catalog import Catalog
from catalog.reports.wording.diagnoses import diagnosis_record
from catalog.reports.wording.doubts import cannot_tell
from tests.support.snapshots import record


@pytest.fixture
def explainer(database):
    """Records snapshots. What it returns gives the first diagnosis, or why there is none."""
    with ExitStack() as sessions:

        def make(*snapshots):
            record(database, *snapshots)
            view = sessions.enter_context(Catalog(database).session()).view()

            def first(text, project=None):
                found = explain(view, text, project)
                if isinstance(found, Doubt):
                    return {"specifier": None, "doubt": cannot_tell(found)}
                return diagnosis_record(found[0])

            return first

        yield make
