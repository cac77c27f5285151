"""Empty databases to measure on, and questions to ask of full ones."""

import os
import random
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from catalog.model.ops.definition import OpKind
from catalog.query.catalog import Catalog
from catalog.query.listing import OpFilter
from catalog.store.db.addresses import parse_address
from catalog.store.db.database import Database
from catalog.store.db.dialects import is_sqlite
from catalog.store.db.opening import open_database
from tests.support import postgres

NewDatabase = Callable[[], str]
KINDS = ("sqlite", "postgresql")


@contextmanager
def databases(kind: str, folder: Path) -> Iterator[NewDatabase]:
    if kind == "sqlite":
        yield lambda: f"sqlite:///{folder / uuid.uuid4().hex}.db"
        return
    with ExitStack() as made:
        server = os.environ.get("OPCAT_TEST_POSTGRES")
        server = server or made.enter_context(postgres.Postgres(durable=True)).url
        yield lambda: str(made.enter_context(postgres.new_database(server)))


def stored_bytes(database_url: str) -> int:
    """Without upgrading it, since it may be an earlier commit's."""
    with Database(parse_address(database_url)) as database, database.reading() as connection:
        query = "SELECT pg_database_size(current_database())"
        if is_sqlite(connection):
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(connection.exec_driver_sql(query).scalar_one())


def random_questions(database_url: str, project: str, count: int) -> list[dict[str, str]]:
    """Ops of the newest release with one of their parameters. No definition comes twice."""
    with open_database(database_url) as database, Catalog(database).session() as session:
        view = session.view()
        *_, newest = view.inventory.project(project).releases.values()
        rows = view.listings([newest], OpFilter())[newest]
        distinct = {row.digest: row.path for row in rows if row.kind != OpKind.PROPERTY}
        paths = random.Random(0).sample(sorted(distinct.values()), min(2 * count, len(distinct)))
        view.expect_states((newest, path) for path in paths)
        questions = []
        for path in paths:
            definition = view.state(newest, path).definition
            signatures = (definition.signatures if definition else None) or ()
            if names := [each.name for signature in signatures for each in signature.parameters]:
                questions.append({"op": path, "parameter": names[-1]})
    return questions[:count]
