"""What an index or a repository lists, in the log and on every face."""

import io
import json

import pytest

from catalog.model.errors import BadInput
from catalog.model.releases.listing import ListedRelease, Listing
from catalog.store.audit.exporting import export_lines
from catalog.store.audit.importing import import_log
from catalog.store.audit.verifying import verify
from catalog.store.db.opening import open_database
from catalog.store.read.replay import current_inventory
from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, module, record, snapshot


def listing(*versions, origin="index"):
    return Listing(origin, tuple(map(ListedRelease, versions)))


def unread(database):
    with database.reading() as connection:
        return current_inventory(connection).project("demo").unread_releases


@pytest.fixture
def recorder(database):
    old, new = (function(f"demo.{name}") for name in ("old", "new"))
    record(database, snapshot("1.0", module("demo"), old), snapshot("2.0", module("demo"), new))
    found = Recorder(database, Author("ci"))
    assert found.record_listing("Demo", listing("1.0.0", "1.2", "1.1", "2.0rc1", "2.0+cpu"))
    return found


def test_only_what_differs_from_an_origins_last_listing_is_appended(database, recorder, opcat):
    assert not recorder.record_listing("demo", listing("2.0", "2.0rc1", "1.2", "1.1", "1.0.0"))
    assert recorder.record_listing("demo", listing("1.0.0", "1.1", "2.0rc1", "2.0", "2.1"))
    assert opcat("log").stdout.endswith("demo  index lists 2.1; no longer lists 1.2\n")
    assert recorder.record_listing("demo", listing("0.5", origin="repository demo"))
    assert unread(database) == ["0.5", "1.1", "2.0rc1", "2.1"]


def test_a_listing_is_verified_exported_and_rebuilt(database, recorder, new_database_url, opcat):
    opcat("rebuild")
    with open_database(new_database_url()) as copy:
        import_log(copy, io.BytesIO("".join(export_lines(database)).encode()), "log")
        assert (verify(copy).findings, unread(copy)) == ([], ["1.1", "1.2", "2.0rc1"])


def test_a_listing_that_could_not_be_read_back_is_refused(recorder):
    with pytest.raises(BadInput, match="printable"):
        recorder.record_listing("demo", listing("1\n2"))


def test_every_command_gives_the_same_boundary_and_pin(recorder, opcat, tmp_path):
    (tmp_path / "use.py").write_text("from demo import old\n")
    gone, count = "after 1.0, by 2.0", "2 releases between are unread"
    for command in (["when", "demo.old"], ["explain", "cannot import name 'old' from 'demo'"]):
        assert f"removed {gone} ({count})." in (said := opcat(*command).stdout)
        assert said.rstrip().endswith("Pin demo==1.0")
    assert f"{gone}; {count}" in (said := opcat("check", tmp_path / "use.py").stdout)
    assert "Runs on demo==1.0 " in said
    assert count in opcat("history", "demo.old").stdout
    assert "not read: 1.1, 1.2 and 2.0rc1." in opcat("releases").stdout
    assert json.loads(opcat("when", "demo.new", "--format", "json").stdout)[0]["exact"] is False
