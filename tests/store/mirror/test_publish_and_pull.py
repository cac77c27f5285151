import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from catalog.store.audit.verifying import Verification, verify
from catalog.store.db.opening import open_database
from catalog.store.mirror import publishing
from tests.store.story import FIRST, SECOND, THIRD, answers, begin_story, finish_story
from tests.support.snapshots import record


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("own", "other"):
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name]
        subprocess.run(command, check=True)
    return folder


@pytest.fixture
def site(tmp_path):
    return tmp_path / "a site"


@pytest.fixture
def origin(tmp_path):
    with open_database(f"sqlite:///{tmp_path}/origin.db") as database:
        begin_story(database)
        yield database


@pytest.fixture
def publish(opcat, origin, site, keys):
    def run(status=0, url=origin.name, key="own"):
        return opcat("publish", site, "--key", keys / key, url=url, status=status)

    return run


@pytest.fixture
def pull(opcat, site, keys):
    def run(status=0, url=None, signer="own.pub"):
        return opcat("pull", url or site.as_uri(), "--signer", keys / signer, status=status)

    return run


@pytest.fixture
def served(site):
    """(URL, the paths asked for). It calls .gz an encoding, as some servers do."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            if self.path.endswith(".gz"):
                self.send_header("Content-Encoding", "gzip")
            super().end_headers()

        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://me:s3cret@127.0.0.1:{server.server_port}/", asked
        server.shutdown()


def segments(site):
    return sorted((site / "log").iterdir())


def test_a_mirror_fetches_only_what_is_new(origin, database, site, publish, pull, served):
    url, asked = served
    publish()
    assert "Pulled 11 events" in pull(url=url).stdout
    (first,) = segments(site)
    written = first.stat().st_mtime_ns
    finish_story(origin)
    assert "16 new events" in publish().stdout
    asked.clear()
    pull(url=url)
    assert asked == ["/checkpoint", f"/log/{segments(site)[1].name}"]
    assert first.stat().st_mtime_ns == written
    assert verify(database) == verify(origin)
    assert answers(database) == answers(origin)
    assert "Nothing new" in publish().stdout
    assert "Nothing new" in pull(url=url).stdout
    assert sorted(each.name for each in site.iterdir()) == ["checkpoint", "log"]


def test_a_long_log_is_cut_between_acts(origin, database, site, publish, pull, monkeypatch):
    monkeypatch.setattr(publishing, "_EVENTS_A_SEGMENT", 8)
    finish_story(origin)
    publish()
    assert len(segments(site)) == 3
    pull(url=site)
    assert verify(database) == verify(origin)


def test_a_mirror_that_began_with_an_import_catches_up(origin, database, opcat, publish, pull):
    opcat("import", "-", input=opcat("export", url=origin.name).stdout)
    finish_story(origin)
    publish()
    assert "Pulled 16 events" in pull().stdout
    assert verify(database) == verify(origin)


def test_another_signer_is_refused_unless_the_file_names_both(database, publish, pull, keys):
    publish()
    assert "another signer" in pull(1, signer="other.pub").stderr
    assert verify(database) == Verification()
    both = "\n".join((keys / name).read_text() for name in ("other.pub", "own.pub"))
    (keys / "both.pub").write_bytes(both.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "Pulled" in pull(signer="both.pub").stdout


def test_a_damaged_file_is_refused_by_name_and_nothing_is_kept(
    origin, database, site, publish, pull
):
    publish()
    finish_story(origin)
    publish()
    last, checkpoint = segments(site)[-1], site / "checkpoint"
    for file, damage, cause in [
        (last, lambda data: data[:-9], f"{last.name} is truncated"),
        (last, lambda data: data[:-1] + b"!", f"{last.name} is altered"),
        (last, lambda data: data + b"more", f"{last.name} is altered"),
        (checkpoint, lambda data: data.replace(b'"last":27', b'"last":28'), "altered"),
        (checkpoint, lambda data: data[:-80], "truncated"),
        (checkpoint, lambda data: b"", "truncated"),
    ]:
        sound = file.read_bytes()
        file.write_bytes(damage(sound))
        assert cause in pull(1).stderr
        file.write_bytes(sound)
    last.unlink()
    assert f"{last.name} is missing" in pull(1).stderr
    assert verify(database) == Verification()
    publish()
    assert "Pulled 27 events" in pull().stdout


def test_an_older_checkpoint_is_refused(origin, database, site, publish, pull, tmp_path):
    publish()
    shutil.copytree(site, tmp_path / "old")
    finish_story(origin)
    publish()
    pull()
    assert "older than this catalog" in pull(1, url=tmp_path / "old").stderr
    assert verify(database) == verify(origin)


@pytest.mark.parametrize("own", [[FIRST], [FIRST, SECOND], [FIRST, SECOND, THIRD]])
def test_a_history_that_forks_is_refused(database, database_url, publish, pull, own):
    record(database, *own, actor="someone else")
    before = verify(database)
    publish()
    assert "forks" in pull(1).stderr
    assert verify(database) == before
    assert "left as it is" in publish(1, url=database_url).stderr


def test_bad_use_exits_2_and_publishes_nothing(site, database_url, publish, pull, served):
    assert "nothing to publish" in publish(2, url=database_url).stderr
    (site / "log").mkdir(parents=True)
    assert "cannot sign" in publish(2, key=__file__).stderr
    assert [each.name for each in site.rglob("*")] == ["log"]
    assert "not an SSH public key" in pull(2, signer="own").stderr
    assert "http, https or file" in pull(2, url="ftp://127.0.0.1/x").stderr
    refusal = pull(2, url=served[0]).stderr
    assert "has no checkpoint" in refusal
    assert "s3cret" not in refusal
