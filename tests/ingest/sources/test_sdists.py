import gzip
import tarfile

import pytest

from ingest.sources import limits
from tests.support.wheels import sdist_members, tarred, write_wheel, zipped

CODE = {"demo/__init__.py": "def f(x): ...\n"}
MEMBERS = sdist_members(
    "demo",
    "1.0",
    {
        "src/demo/__init__.py": CODE["demo/__init__.py"],
        "setup.py": "raise SystemExit('never run')",
        "tests/test_f.py": "def test_f(): ...\n",
    },
)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "download").write_bytes(data)
        return tmp_path / "download"

    return save


def special(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


@pytest.mark.parametrize(
    "data",
    [*(tarred(MEMBERS, each) for each in ("gz", "bz2", "xz", "")), zipped(MEMBERS)],
    ids=["gz", "bz2", "xz", "tar", "zip"],
)
def test_an_sdist_reads_as_its_wheel_does(saved, snapshot, tmp_path, data):
    wheel = snapshot(write_wheel(tmp_path, "demo", "1.0", CODE))
    for read in (snapshot(saved(data)), snapshot("-", input=data)):
        assert (read["project"], read["release"], read["ops"]) == ("demo", "1.0", wheel["ops"])


def test_an_archive_without_metadata_asks_for_the_release(saved, snapshot, refusal):
    path = saved(tarred({f"./checkout/{path}": text for path, text in CODE.items()}))
    assert "give --release" in refusal(path)
    assert "demo.f" in snapshot(path, "--release", "2")["ops"]


def test_a_large_file_is_read_in_a_later_pass(saved, snapshot):
    large = {"demo-1.0/src/demo/large.py": "#" * 2 * limits.MIB + "\ndef g(): ...\n"}
    assert {"demo.f", "demo.large.g"} <= snapshot(saved(tarred(large | MEMBERS)))["ops"].keys()


def test_links_inside_the_archive_are_followed_and_no_others(saved, snapshot, tmp_path):
    (tmp_path / "private.py").write_text("def private(): ...\n")
    links = [
        special("demo-1.0/src/demo/soft.py", type=tarfile.SYMTYPE, linkname="__init__.py"),
        special("demo-1.0/src/demo/hard.py", type=tarfile.LNKTYPE, linkname="demo-1.0/setup.py"),
        special(
            "demo-1.0/src/demo/out.py", type=tarfile.SYMTYPE, linkname=f"{tmp_path}/private.py"
        ),
    ]
    read = snapshot(saved(tarred(MEMBERS, special=links)))
    assert {"demo.soft.f", "demo.hard.*"} <= read["ops"].keys()
    assert "demo.out.private" not in read["ops"]
    assert read["coverage"]["demo.out"] is False


def header_of(**fields):
    return gzip.compress(special("demo-1.0/a.py", **fields).tobuf(tarfile.GNU_FORMAT), mtime=0)


PLAIN = gzip.decompress(tarred(MEMBERS))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tarred(MEMBERS)[:-30], "not a whole tar archive"),
        (tarred(MEMBERS)[:-8] + bytes(8), "not a whole tar archive"),
        (gzip.compress(PLAIN[:1024], mtime=0), "not a whole tar archive"),
        (gzip.compress(PLAIN[:1024] + b"x" + PLAIN[1025:], mtime=0), "not a whole tar archive"),
        (tarred({**MEMBERS, "../up.py": ""}), "lies outside"),
        (tarred({**MEMBERS, "a/" * 70 + "b.py": ""}), "limit of 64 folders"),
        (tarred({**MEMBERS, "./demo-1.0/setup.py": "other"}), "two different members"),
        (tarred(MEMBERS, special=[special("a.py", type=tarfile.FIFOTYPE)]), "not a regular file"),
        (header_of(size=limits.ARCHIVE_BYTES), "larger than the limit of 16,384 MiB"),
        (header_of(type=tarfile.XHDTYPE, size=2**30), "header is larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_sdist_is_refused_with_the_cause(saved, refusal, data, cause):
    assert cause in refusal(saved(data))


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MEMBERS", 3, "more files than the limit"), ("UNPACKED_BYTES", 20_000, "unpacked source")],
)
def test_the_limits_on_wheels_hold(saved, refusal, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    assert cause in refusal(saved(tarred({**MEMBERS, "demo-1.0/src/demo/a.py": "#" * 20_000})))


def test_the_index_gives_the_sdist_when_asked_or_when_there_is_no_wheel(index, snapshot, refusal):
    index.upload("demo", "demo-1.0.tar.gz", tarred(MEMBERS))
    assert "demo 1.0 has no wheel, so its sdist is read" in snapshot("pypi:demo")["stderr"]
    index.publish("demo", "1.0", {"demo/__init__.py": "def built(): ...\n"})
    index.publish("demo", "2.0", CODE)
    assert "demo.built" in snapshot("pypi:demo==1.0")["ops"]
    read = snapshot("pypi:demo", "--sdist")
    assert "demo.f" in read["ops"]
    assert read["stderr"] == "warning: demo 2.0 is skipped: it has no sdist\n"


def test_an_sdist_from_the_index_must_be_what_the_index_says(index, refusal):
    index.upload("demo", "demo-2.0.zip", zipped(MEMBERS))
    assert "its metadata says it is demo 1.0" in refusal("pypi:demo==2.0")
    index.upload("demo", "demo-1.0.tar.gz", tarred(MEMBERS)).sha256 = "0" * 64
    assert "but the index says 000" in refusal("pypi:demo==1.0")


def test_what_a_build_would_compile_is_unknown_rather_than_absent(saved, snapshot):
    files = {
        **CODE,
        "demo/fast.pyx": "",
        "demo/pure.py": "",
        "setup.py": "setup(ext_modules=[CppExtension(name='demo._C'), Extension('demo.pure', [])])",
    }
    coverage = snapshot(saved(tarred(sdist_members("demo", "1.0", files))))["coverage"]
    assert {scope for scope, seen in coverage.items() if not seen and "demo" in scope} == {
        "demo._C",
        "demo.fast",
    }
