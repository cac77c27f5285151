import hashlib
import random
import socket
import time
from email.utils import formatdate

import pytest

from tests.support.index import LoopbackIndex
from tests.support.wheels import (
    LINUX,
    WINDOWS,
    sdist_members,
    tarred,
    wheel_bytes,
    write_folder,
    write_wheel,
)

FILES = {"demo/__init__.py": "def f(x): ...\n"}
BULKY = {
    **FILES,
    "demo/_core.so": random.Random(0).randbytes(6_000_000),
    **{f"demo/m{number}.py": "def g(): ...\n" for number in range(50)},
    "demo/weights.bin": random.Random(1).randbytes(200_000),
}
SECRET = "s3cr/t"


def with_password(url):
    return url.replace("://", "://user:s3cr%2Ft@")


@pytest.mark.parametrize("form", ["json", "html"])
def test_both_forms_of_the_simple_api_are_read(index, snapshot, form):
    index.form = form
    index.publish("my-demo", "1.0", FILES)
    index.publish("my-demo", "2.0", FILES, yanked=True)
    read = snapshot("pypi:My_Demo")
    assert (read["project"], read["release"]) == ("my-demo", "1.0")
    assert "demo.f" in read["ops"]


def test_only_the_needed_members_are_fetched_in_few_requests(index, snapshot):
    upload = index.publish("demo", "1.0", BULKY)
    assert "demo.m49.g" in snapshot("pypi:demo")["ops"]
    assert index.bytes_served < 0.02 * len(upload.data)
    assert len(index.requests) <= 5


def test_where_ranges_are_ignored_the_wheel_is_downloaded(index, snapshot):
    index.ranges = False
    index.publish("demo", "1.0", FILES)
    assert "demo.f" in snapshot("pypi:demo")["ops"]


@pytest.mark.parametrize("status", [416, 501])
def test_where_ranges_are_refused_the_wheel_is_downloaded(index, snapshot, status):
    index.faults = lambda request: status if request.range else None
    index.publish("demo", "1.0", FILES)
    assert "demo.f" in snapshot("pypi:demo")["ops"]


def test_a_download_must_have_the_digest_that_the_index_gave(index, refusal):
    index.ranges = False
    index.publish("demo", "1.0", FILES).sha256 = "0" * 64
    assert "but the index says 000" in refusal("pypi:demo")


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("fault", [503, 429, "cut"])
def test_a_passing_fault_is_retried(index, snapshot, fault, ranges):
    index.ranges = ranges
    index.publish("demo", "1.0", FILES)
    seen = set()

    def first_time_only(request):
        if request not in seen:
            seen.add(request)
            return fault
        return None

    index.faults = first_time_only
    assert "demo.f" in snapshot("pypi:demo")["ops"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(503, "HTTP 503"), (404, "HTTP 404"), ("cut", "broke off"), ("stall", "timed out after 1 s")],
)
def test_a_lasting_fault_is_explained(index, refusal, monkeypatch, fault, cause):
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "1" if fault == "stall" else "60")
    upload = index.publish("demo", "1.0", FILES)
    index.faults = lambda request: fault if "/files/" in request.path else None
    message = refusal("pypi:demo")
    assert upload.filename in message
    assert cause in message


def test_an_unreachable_index_is_named_without_its_secrets(refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{closed.getsockname()[1]}"
        message = refusal("pypi:demo", "--index-url", f"{with_password(origin)}/s3cr/simple?s3cr")
    assert f"{origin}: Connection refused" in message
    assert "s3cr" not in message


@pytest.mark.parametrize(
    "arguments",
    [
        lambda url: ["pypi:absent", "--index-url", with_password(url)],
        lambda url: ["pypi:demo", "--index-url", url.replace("://", f"://user:{SECRET}@")],
        lambda url: ["pypi:demo", "--index-url", with_password(url).removeprefix("http://")],
        lambda url: [with_password(url) + "demo.whl"],
        lambda url: [f"pypi:demo @ {with_password(url)}"],
    ],
)
def test_no_refusal_repeats_a_password(index, refusal, arguments):
    assert "s3cr" not in refusal(*arguments(index.url))


def test_credentials_go_to_the_index_and_to_no_other_server(index, snapshot, refusal):
    index.credentials = f"user:{SECRET}"
    index.publish("demo", "1.0", FILES)
    assert "HTTP 401; check the credentials" in refusal("pypi:demo")
    assert "demo.f" in snapshot("pypi:demo", "--index-url", with_password(index.url))["ops"]
    with LoopbackIndex() as storage:
        upload = storage.publish("demo", "1.0", FILES)
        index.uploads[upload.filename].url = f"{storage.origin}/files/{upload.filename}"
        snapshot("pypi:demo", "--index-url", with_password(index.url))
    assert {request.authorization for request in storage.requests} == {None}


def test_a_server_cannot_have_a_local_file_read(index, refusal, tmp_path):
    index.publish("demo", "1.0", FILES).url = write_wheel(tmp_path, "demo", "1.0", FILES).as_uri()
    assert "not a valid http:// or https:// URL" in refusal("pypi:demo")


def test_an_index_may_be_a_folder(tmp_path, snapshot):
    wheel = write_wheel(tmp_path, "demo", "1.0", FILES)
    write_folder(tmp_path, {"demo/index.html": f'<a href="../{wheel.name}">{wheel.name}</a>'})
    assert "demo.f" in snapshot("pypi:demo", "--index-url", tmp_path.as_uri())["ops"]


def test_the_flag_outranks_the_environment_which_outranks_pips_file(
    index, snapshot, tmp_path, monkeypatch
):
    with LoopbackIndex() as in_file, LoopbackIndex() as in_flag:
        for number, each in enumerate((in_file, index, in_flag)):
            each.publish("demo", str(number), FILES)
        settings = f"[global]\nindex-url = {index.url}\n[install]\nindex_url = {in_file.url}\n"
        write_folder(tmp_path, {"pip.conf": settings})
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        assert snapshot("pypi:demo", "--index-url", in_flag.url)["release"] == "2"
        assert snapshot("pypi:demo")["release"] == "1"
        monkeypatch.delenv("PIP_INDEX_URL")
        assert snapshot("pypi:demo")["release"] == "0"


def test_a_broken_pip_file_is_named_but_not_quoted(refusal, tmp_path, monkeypatch):
    write_folder(tmp_path, {"pip.conf": f"index-url = {SECRET}"})
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    message = refusal("pypi:demo")
    assert "pip.conf is not valid" in message
    assert SECRET not in message


def test_linux_is_preferred_and_the_earliest_upload_dates_the_release(index, snapshot):
    index.upload("demo", "demo-1.0.tar.gz", b"", uploaded="2025-01-02")
    for tags in (WINDOWS, "cp311-none-any", "cp311-cp311-manylinux2014_aarch64", LINUX):
        index.publish("demo", "1.0", FILES, tags, uploaded="2025-03-04")
    read = snapshot("pypi:demo")
    assert (read["build"], read["released_at"][:10]) == (LINUX, "2025-01-02")


def test_a_platform_that_every_release_has_is_preferred(index, snapshot):
    index.publish("demo", "1.0", FILES, LINUX)
    index.publish("demo", "1.0", FILES, WINDOWS)
    index.publish("demo", "2.0", FILES, WINDOWS)
    assert snapshot("pypi:demo", "--release", "1.0")["build"] == WINDOWS


def test_a_yanked_release_is_read_only_when_pinned(index, snapshot, refusal):
    index.publish("demo", "1.0", FILES, yanked=True)
    assert "pin it with ==" in refusal("pypi:demo==1.*")
    assert "was yanked" in snapshot("pypi:demo==1.0")["stderr"]


def test_a_release_with_neither_a_wheel_nor_an_sdist_is_named_and_skipped(index, snapshot, refusal):
    index.upload("demo", "demo-0.9-py2.7.egg", b"")
    index.publish("demo", "1.0rc1", FILES)
    assert "demo 0.9 is skipped: it has no wheel" in snapshot("pypi:demo")["stderr"]
    assert "it has no wheel" in refusal("pypi:demo==0.9")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pypi:absent"], "has no project named absent"),
        (["pypi:demo==3"], "it has 1.0, 2.0"),
        (["pypi:demo=1"], "not a requirement"),
        (["pypi:demo"], "holds 1.0, 2.0; pick one with --release"),
        (["pypi:demo", "--offline"], "--offline"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(index, refusal, arguments, message):
    index.publish("demo", "1.0", FILES)
    index.publish("demo", "2.0", FILES)
    assert message in refusal(*arguments)


def test_a_wheel_that_is_not_what_its_name_says_is_refused(index, refusal):
    index.upload("demo", "demo-2.0-py3-none-any.whl", wheel_bytes("demo", "1.0", FILES))
    assert "its metadata says it is demo 1.0" in refusal("pypi:demo")


def test_a_truncated_wheel_on_the_index_is_refused(index, refusal):
    index.upload("demo", "demo-1.0-py3-none-any.whl", wheel_bytes("demo", "1.0", FILES)[:300])
    assert "not a whole zip archive" in refusal("pypi:demo")


def test_the_highest_build_tag_wins(index, snapshot):
    for build in ("", "-2", "-10", "-9z"):
        files = {"demo/__init__.py": f"def build{build.replace('-', '_')}(): ..."}
        index.upload("demo", f"demo-1.0{build}-py3-none-any.whl", wheel_bytes("demo", "1.0", files))
    assert "demo.build_10" in snapshot("pypi:demo")["ops"]


@pytest.mark.parametrize("form", ["json", "html"])
def test_an_index_may_give_only_md5(index, snapshot, refusal, form):
    index.form = form
    upload = index.publish("demo", "1.0", FILES)
    upload.sha256, upload.md5 = None, hashlib.md5(upload.data).hexdigest()
    for index.ranges in (True, False):
        assert "demo.f" in snapshot("pypi:demo")["ops"]
    upload.md5 = "0" * 32
    assert "has the MD5" in refusal("pypi:demo")


@pytest.mark.parametrize(
    ("asked", "least", "most"),
    [
        (lambda: "7", 7, 7),
        (lambda: formatdate(time.time() + 25, usegmt=True), 5, 25),
        (lambda: formatdate(0, usegmt=True), 0, 0),
        (lambda: "soon", 0.25, 0.25),
    ],
    ids=["seconds", "date", "past", "nonsense"],
)
def test_retry_after_is_seconds_or_a_date(index, refusal, monkeypatch, asked, least, most):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    index.faults, index.fault_headers = lambda request: 429, {"Retry-After": asked()}
    refusal("pypi:demo")
    assert least <= pauses[0] <= most


def test_a_403_may_mean_an_unknown_project(index, refusal):
    index.faults = lambda request: 403
    message = refusal("pypi:demo")
    assert "credentials" in message
    assert "no project named demo" in message


def test_a_server_may_stop_sending_ranges_midway(index, snapshot):
    index.publish("demo", "1.0", BULKY)
    index.faults = lambda request: 416 if request.range and len(index.requests) > 3 else None
    assert "demo.m49.g" in snapshot("pypi:demo")["ops"]


def test_a_local_version_that_the_index_lacks_falls_back_to_the_public_one(index, snapshot):
    index.publish("demo", "1.0", FILES)
    read = snapshot("pypi:demo==1.0+cpu")
    assert read["release"] == "1.0"
    assert "does not have demo==1.0+cpu" in read["stderr"]
    index.publish("demo", "1.0+cpu", FILES)
    assert snapshot("pypi:demo==1.0+cpu")["release"] == "1.0+cpu"


def test_a_file_is_named_by_its_url_where_the_link_text_is_shortened(index, snapshot):
    index.form = "html"
    upload = index.publish("demo", "1.0+cpu", FILES, LINUX)
    upload.text = upload.filename[:20] + "..>"
    assert snapshot("pypi:demo")["release"] == "1.0"


def test_local_builds_are_one_release_with_their_public_version(index, opcat):
    index.publish("demo", "2.1.1", FILES, "cp311-none-macosx_11_0_arm64")
    cpu = index.publish("demo", "2.1.1+cpu", FILES, LINUX)
    index.publish("demo", "2.1.1+cu121", FILES, LINUX)
    assert opcat("ingest", "pypi:demo").stdout == "demo 2.1.1: recorded 1 op\n"
    assert cpu.filename in opcat("export").stdout
    assert "already recorded" in opcat("ingest", "pypi:demo==2.1.1").stdout


def test_an_sdist_that_is_labelled_as_gzip_encoded_keeps_its_digest(index, snapshot):
    upload = index.upload("demo", "demo-1.0.tar.gz", tarred(sdist_members("demo", "1.0", FILES)))
    upload.encoding = "gzip"
    assert snapshot("pypi:demo")["release"] == "1.0"
