import gzip
import os
import pty
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from catalog.model.errors import BadInput, DatabaseUnusable
from catalog.store.audit.verifying import Verification, verify
from catalog.store.db.opening import open_database
from catalog.store.mirror import fetching, publishing, signing
from catalog.store.mirror import site as layout
from catalog.store.write import appending
from catalog.store.write.origin import PulledCatalog, check_appendable
from tests.faults.processes import write_releases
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


def test_a_pulled_catalog_takes_nothing_else_until_it_is_detached(
    origin, database, opcat, publish, pull, tmp_path
):
    (source,) = write_releases(tmp_path, 1, 1)
    publish()
    pull()
    finish_story(origin)
    before, export = verify(database), opcat("export", url=origin.name).stdout
    opcat("rebuild")
    for refused in (
        opcat("ingest", source, status=2),
        opcat("withdraw", "demo", "1.0", "--reason", "none", status=2),
        opcat("import", "-", input=export, status=2),
    ):
        assert "a site" in refused.stderr
        assert "opcat detach" in refused.stderr
    with pytest.raises(PulledCatalog):
        check_appendable(database)
    assert verify(database) == before
    publish()
    assert "Pulled 16 events" in pull().stdout
    assert "no longer follows" in opcat("detach").stdout
    check_appendable(database)
    opcat("withdraw", "demo", "1.1", "--reason", "ours now")


def test_a_catalog_that_was_pulled_by_an_older_opcat_is_known_from_its_next_pull(
    origin, database, opcat, publish, pull
):
    opcat("import", "-", input=opcat("export", url=origin.name).stdout)
    publish()
    pull(1, signer="other.pub")
    check_appendable(database)
    assert "Nothing new" in pull().stdout
    with pytest.raises(PulledCatalog):
        check_appendable(database)


def test_a_read_only_catalog_is_not_appendable(tmp_path):
    file = tmp_path / "sealed.db"
    with open_database(f"sqlite:///{file}"):
        file.chmod(0o444)
    with open_database(f"sqlite:///{file}") as sealed, pytest.raises(DatabaseUnusable):
        check_appendable(sealed)


def test_a_publish_that_is_overtaken_does_not_roll_the_checkpoint_back(
    origin, database, site, keys, publish, pull, monkeypatch
):
    def overtaken(line, key):
        monkeypatch.undo()
        finish_story(origin)
        publishing.publish(origin, site, key)
        return signing.sign(line, key)

    monkeypatch.setattr(publishing, "sign", overtaken)
    assert "Nothing new" in publish().stdout
    assert len(segments(site)) == 1
    pull()
    assert verify(database) == verify(origin)


def test_a_lock_that_was_left_behind_is_named(site, publish, monkeypatch):
    monkeypatch.setattr(publishing, "_LOCK_SECONDS", 0)
    site.mkdir()
    (site / ".publishing.lock").touch()
    assert ".publishing.lock exists" in publish(2).stderr


def test_a_passphrase_is_asked_for_on_the_terminal_though_there_is_a_display(tmp_path):
    key = tmp_path / "key"
    make = ["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "sesame", "-f", key]
    subprocess.run(make, check=True)
    program = (
        "import os, pathlib, sys; os.login_tty(0); from catalog.store.mirror.signing import sign;"
        "print(sign(b'x', pathlib.Path(sys.argv[1])))"
    )
    ours, theirs = pty.openpty()
    display = {"PATH": os.environ["PATH"], "DISPLAY": "none", "SSH_ASKPASS": "false"}
    command = [sys.executable, "-c", program, key]
    with (
        subprocess.Popen(command, stdin=theirs, env=display) as signer,
        open(ours, "r+b", 0) as tty,
    ):
        os.close(theirs)
        assert b"Enter passphrase" in tty.read(1000)
        tty.write(b"sesame\n")
        assert signer.wait(60) == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [(lambda: b"x" * 17_000_000, "past the limit"), (lambda: b"\n" * 2_000_000, "unpacks to over")],
)
def test_a_signed_segment_that_unpacks_to_too_much_is_refused(site, keys, pull, content, cause):
    (site / "log").mkdir(parents=True)
    draft = site / "draft"
    draft.write_bytes(gzip.compress(content()))
    segment = layout.Segment(1, "0" * 64, layout.file_digest(draft), draft.stat().st_size)
    draft.rename(site / segment.file)
    line = layout.signed_line(layout.Listing(1, [segment]))
    (site / "checkpoint").write_bytes(line + signing.sign(line, keys / "own"))
    assert cause in pull(1).stderr


def test_what_is_too_long_to_be_pulled_is_not_recorded(database, monkeypatch):
    monkeypatch.setattr(appending, "LONGEST_RECORD", 50)
    with pytest.raises(BadInput, match="past the limit"):
        record(database, FIRST)
    assert verify(database) == Verification()


@pytest.mark.parametrize(
    ("start", "drip"),
    [
        (b"HTTP/1.1 200 OK\r\nServer: ", b"x"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n", b"x"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", b"1\r\nx\r\n"),
    ],
)
def test_a_host_that_sends_a_byte_now_and_then_is_given_up(pull, monkeypatch, start, drip):
    monkeypatch.setattr(fetching, "_WAIT_SECONDS", 0.5)
    over = threading.Event()

    def trickle():
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(start)
            while not over.wait(0.02):
                client.sendall(drip)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        refusal = pull(2, url=f"http://127.0.0.1:{listener.getsockname()[1]}").stderr
        over.set()
    assert "too slow" in refusal
