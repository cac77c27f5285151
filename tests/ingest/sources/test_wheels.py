import gzip
import io
import random
import struct
import zipfile

import pytest

from catalog.model.errors import BadInput
from ingest.readers.tree import no_progress
from ingest.sources import limits
from ingest.sources.archives.blob import LocalBlob
from ingest.sources.archives.wheel import Wheel
from ingest.sources.archives.zips import Zip
from tests.support.wheels import LINUX, wheel_bytes, wheel_members, write_wheel, zipped

INIT = "demo/__init__.py"
FILES = {INIT: "def f(x): ...\n"}
RECORD = "demo-1.0.dist-info/RECORD"
METADATA = "demo-1.0.dist-info/METADATA"
MEMBERS = wheel_members("demo", "1.0", FILES)


@pytest.fixture
def saved(tmp_path):
    def save(data, name="demo-1.0-py3-none-any.whl"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def test_project_and_release_come_from_the_metadata(saved, snapshot):
    read = snapshot(saved(wheel_bytes("My_Demo", "v1.0.RC1", FILES, LINUX), "download.bin"))
    assert (read["project"], read["release"], read["build"]) == ("my-demo", "1.0rc1", LINUX)
    assert "demo.f" in read["ops"]


def test_the_tags_in_a_name_outrank_those_in_the_wheel_file(saved, snapshot):
    assert snapshot(saved(zipped(MEMBERS), f"demo-1.0-{LINUX}.whl"))["build"] == LINUX


def test_flags_overrule_the_metadata(saved, snapshot):
    read = snapshot(saved(zipped(MEMBERS)), "--project", "Other", "--release", "v2")
    assert (read["project"], read["release"]) == ("other", "2")
    assert "is demo 1.0, but is read as other 2" in read["stderr"]


def test_a_wheel_is_recognised_on_standard_input(snapshot):
    assert "demo.f" in snapshot("-", input=zipped(MEMBERS))["ops"]


def test_members_are_read_where_an_installer_puts_them(tmp_path, snapshot):
    files = {
        "demo-1.0.data/purelib/demo/__init__.py": "def f(): ...",
        "demo-1.0.data/scripts/tool.py": "def main(): ...",
    }
    ops = snapshot(write_wheel(tmp_path, "demo", "1.0", files))["ops"]
    assert [path for path in ops if not path.endswith("*")] == ["demo.f"]


def test_a_member_that_differs_from_the_record_is_refused(saved, refusal):
    message = refusal(saved(zipped({**MEMBERS, INIT: "def f(y): ...\n"})))
    assert f"{INIT} does not match its digest in the wheel's RECORD" in message


def test_metadata_edited_after_the_build_is_accepted(saved, snapshot):
    edited = MEMBERS[METADATA] + b"Summary: added before the upload\n"
    assert snapshot(saved(zipped({**MEMBERS, METADATA: edited})))["stderr"] == ""


@pytest.mark.parametrize(
    ("members", "warning"),
    [
        ({**MEMBERS, "demo/late.py": ""}, "RECORD has no digest for 1 file (demo/late.py)"),
        ({k: v for k, v in MEMBERS.items() if k != RECORD}, "has no RECORD"),
    ],
)
def test_what_the_record_cannot_vouch_for_is_a_warning(saved, snapshot, members, warning):
    assert warning in snapshot(saved(zipped(members)))["stderr"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(MEMBERS)[:-40], "not a whole zip archive"),
        (b"", "not a zip archive"),
        (b"<html>Not found</html>", "not a zip archive"),
        (random.Random(0).randbytes(500), "not a zip archive"),
        (gzip.compress(b"an sdist", mtime=0), "unpack it"),
        (zipped(FILES), "not a wheel"),
        (zipped({**MEMBERS, "other-2.dist-info/METADATA": ""}), "it has 2"),
        (zipped({**MEMBERS, METADATA: "Name: demo\n"}), "valid Name and Version"),
        (zipped({**MEMBERS, METADATA: f"Name: a\nVersion: {'9' * 5000}"}), "valid Name"),
        (zipped({**MEMBERS, RECORD: "demo/gone.py,,"}), "lacks 1 file (demo/gone.py)"),
        (zipped({**MEMBERS, "../up.py": ""}), "outside the wheel"),
        (zipped({**MEMBERS, INIT.replace("/", "\\"): "other"}), "two different members"),
        (zipped(MEMBERS, zipfile.ZIP_LZMA), "neither stored nor deflated"),
        (zipped({**MEMBERS, "a/" * 70 + "b.py": ""}), "limit of 64 folders"),
        (wheel_bytes("demo", "1.0", {}), "no Python code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_wheel_is_refused_with_the_cause(saved, refusal, data, cause):
    message = refusal(saved(data))
    assert "demo-1.0-py3-none-any.whl" in message
    assert cause in message


def test_a_missing_file_is_named(refusal):
    assert "absent.whl: no such file" in refusal("absent.whl")
    assert "write pypi:mindspore" in refusal("mindspore")


def declaring_size(size, members):
    """A wheel whose directory gives another unpacked size for its Python files."""
    data = bytearray(zipped(members))
    directory = data.index(b"PK\x01\x02")
    for name in members:
        if name.endswith(".py"):
            struct.pack_into("<I", data, data.index(name.encode(), directory) - 22, size)
    return bytes(data)


def test_a_huge_member_is_refused_before_it_is_unpacked(saved, refusal):
    message = refusal(saved(declaring_size(limits.FILE_BYTES + 1, MEMBERS)))
    assert f"{INIT} is larger than the limit of 64 MiB" in message


def test_many_large_members_are_refused_before_they_are_unpacked(saved, refusal):
    members = wheel_members("demo", "1.0", {f"demo/m{n}.py": "" for n in range(9)})
    assert "limit of 512 MiB" in refusal(saved(declaring_size(limits.FILE_BYTES, members)))


def test_a_member_that_understates_its_size_is_refused(saved, refusal):
    assert f"damaged at {INIT}" in refusal(saved(declaring_size(3, MEMBERS)))


def test_too_many_members_are_refused(saved, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS", 3)
    assert "more files than the limit of 3" in refusal(saved(zipped(MEMBERS)))


def test_a_huge_document_is_refused_unread(tmp_path, refusal):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "huge.json is larger than the limit" in refusal(tmp_path / "huge.json")


@pytest.mark.parametrize("flip", [0x01, 0x80, 0xFF])
def test_no_damaged_byte_gives_altered_source_or_a_crash(flip):
    whole = zipped(MEMBERS)
    for offset in range(len(whole)):
        damaged = bytearray(whole)
        damaged[offset] ^= flip
        try:
            wheel = Wheel(Zip("demo.whl", LocalBlob(io.BytesIO(damaged)), no_progress))
            identity = wheel.metadata.names("demo.whl")
            files = wheel.read([path for path in wheel.paths if path.endswith(".py")])
        except BadInput:
            continue
        assert identity == ("demo", "1.0")
        assert files == {INIT: MEMBERS[INIT]}, offset
