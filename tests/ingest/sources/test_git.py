import socket

import pytest

from ingest.sources.git.address import address_in
from tests.support.repositories import Repository
from tests.support.wheels import write_wheel

PROJECT = {
    "pyproject.toml": '[project]\nname = "demo"\ndynamic = ["version"]\ndependencies = ["a>=1"]\n',
    "src/demo/__init__.py": "def f(x): ...\n",
    "tests/test_f.py": "def test_f(): ...\n",
}
LATER = {"src/demo/__init__.py": "def f(x): ...\ndef g(): ...\n"}


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "demo")
    made.commit(PROJECT, "v1.0", day="2025-01-02")
    made.git("branch", "1.0.1")
    made.commit(LATER, day="2025-02-03")
    made.git("tag", "--annotate", "--message", "Release", "v1.1", day="2025-06-07")
    made.git("tag", "nightly")
    return made


@pytest.fixture(params=["path", "url", "bare"])
def source(request, repository, tmp_path):
    if request.param == "bare":
        repository.git("clone", "--bare", ".", tmp_path / "demo.git")
        return f"git:{tmp_path / 'demo.git'}"
    return f"git:{repository.folder.as_uri()}" if request.param == "url" else str(repository)


def ops(read):
    return [path for path in read["ops"] if not path.endswith("*")]


@pytest.mark.parametrize(
    ("ref", "release", "day", "expected"),
    [
        ("v1.1", "1.1", "2025-02-03", ["demo.f", "demo.g"]),
        ("refs/tags/v1.0", "1.0", "2025-01-02", ["demo.f"]),
        ("1.0.1", "1.0.1", "2025-01-02", ["demo.f"]),
    ],
)
def test_a_tag_or_a_branch_names_the_release(source, snapshot, ref, release, day, expected):
    read = snapshot(f"{source}#{ref}")
    assert (read["project"], read["release"], read["released_at"][:10]) == ("demo", release, day)
    assert ops(read) == expected


@pytest.mark.parametrize("ref", ["main~1", "HEAD~1", "id"])
def test_any_other_ref_needs_a_release(repository, source, snapshot, refusal, ref):
    ref = repository.git("rev-parse", "--short", "v1.0").decode().strip() if ref == "id" else ref
    assert "give --release" in refusal(f"{source}#{ref}")
    assert ops(snapshot(f"{source}#{ref}", "--release", "9")) == ["demo.f"]


def test_head_of_a_url_can_be_read(repository, snapshot):
    assert "demo.g" in snapshot(f"git:{repository.folder.as_uri()}#HEAD", "--release", "9")["ops"]


def test_without_a_ref_the_versions_are_offered_and_other_tags_named(source, snapshot, refusal):
    assert "holds 1.0, 1.1; pick one" in refusal(source)
    read = snapshot(source, "--release", "1.0")
    assert ops(read) == ["demo.f"]
    assert read["stderr"].count("\n") == 1
    assert "skipped 1 tag with no version: nightly" in read["stderr"]


def test_a_commit_reads_as_its_wheel_does(repository, snapshot, tmp_path):
    wheel = write_wheel(tmp_path, "demo", "1.1", {"demo/__init__.py": LATER[min(LATER)]})
    assert snapshot(f"{repository}#v1.1")["ops"] == snapshot(wheel)["ops"]


def test_a_branch_that_a_clone_has_only_from_its_remote_is_found(repository, snapshot, tmp_path):
    repository.git("clone", ".", tmp_path / "clone")
    for ref in ("1.0.1", "origin/1.0.1"):
        assert snapshot(f"git:{tmp_path / 'clone'}#{ref}")["release"] == "1.0.1"


def test_a_subfolder_of_a_work_tree_is_a_project_of_its_own(tmp_path, snapshot):
    made = Repository(tmp_path / "all")
    made.commit({f"libs/a/{path}": text for path, text in PROJECT.items()} | {"b.py": "b = 1"}, "1")
    assert ops(snapshot(f"{made}/libs/a#1")) == ["demo.f"]


@pytest.mark.parametrize("as_url", [False, True])
def test_a_sha256_repository_is_read(tmp_path, snapshot, as_url):
    made = Repository(tmp_path / "demo", "--object-format=sha256")
    made.commit(PROJECT, "v1")
    assert ops(snapshot(f"git:{made.folder.as_uri()}" if as_url else made)) == ["demo.f"]


def test_the_work_tree_hooks_and_filters_are_left_alone(
    repository, snapshot, tmp_path, monkeypatch
):
    repository.commit({".gitattributes": "*.py filter=mark diff=mark\n"}, "v2")
    ran = tmp_path / "ran"
    for hook in ("reference-transaction", "post-checkout"):
        (tmp_path / hook).write_text(f"#!/bin/sh\ntouch {ran}\n")
        (tmp_path / hook).chmod(0o755)
    (tmp_path / "config").write_text(
        f'[core]\nhooksPath = {tmp_path}\nfsmonitor = touch {ran}\n[filter "mark"]\n'
        f'smudge = touch {ran}\nclean = touch {ran}\n[diff "mark"]\ntextconv = touch {ran}\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    edited = repository.folder / "src/demo/__init__.py"
    edited.write_text("def uncommitted(): ...\n")
    for source in (repository, f"git:{repository.folder.as_uri()}"):
        assert ops(snapshot(f"{source}#v2")) == ["demo.f", "demo.g"]
    assert "uncommitted" in edited.read_text()
    assert not ran.exists()


def test_the_repository_of_a_calling_hook_is_not_read(repository, snapshot, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(Repository(tmp_path / "other").folder / ".git"))
    assert ops(snapshot(f"{repository}#v1.0")) == ["demo.f"]


def test_links_are_followed_and_what_lies_outside_is_unknown(repository, snapshot):
    package = repository.folder / "src/demo"
    (package / "shared").symlink_to("../../tests")
    (package / "again").symlink_to(".")
    (package / "outside.py").symlink_to("../../../outside.py")
    commit = repository.commit({})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},src/demo/vendored")
    repository.git("commit", "--message", "Add a submodule")
    read = snapshot(f"{repository}#main", "--release", "2")
    assert ops(read) == ["demo.f", "demo.g", "demo.shared.test_f.test_f"]
    assert (read["coverage"]["demo.vendored"], read["coverage"]["demo.outside"]) == (False, False)
    assert "src/demo/outside.py, src/demo/vendored" in read["stderr"]


def test_an_unknown_ref_is_named_with_the_tags_that_there_are(source, refusal):
    assert "no tag, branch or commit v9; its newest tags are v1.0, v1.1" in refusal(f"{source}#v9")


def test_a_shallow_clone_that_lacks_the_ref_says_so(repository, refusal, tmp_path):
    repository.git("clone", "--depth=1", repository.folder.as_uri(), tmp_path / "shallow")
    assert "it is a shallow clone" in refusal(f"git:{tmp_path / 'shallow'}#v1.0")


def test_what_is_no_repository_is_refused(refusal, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("LC_ALL", "C")
    assert "not a git repository" in refusal(f"git:{tmp_path}")
    assert "no such folder" in refusal(f"git:{tmp_path}/absent")
    assert "no tag that is a version" in refusal(Repository(tmp_path / "empty"))
    assert "git:REPO#REF" in refusal("git:")


def test_a_missing_git_is_named(repository, refusal, monkeypatch):
    monkeypatch.setenv("PATH", str(repository.folder))
    assert "needs git, which is not on PATH" in refusal(repository)


@pytest.mark.parametrize(
    ("secret", "cause"),
    [
        *((each, "cannot be read") for each in ("user:s3cret", "s3cret", "user:s3%2Fcret")),
        *((f"user:s3{each}cret", "must be percent-encoded") for each in "/#@?"),
    ],
)
@pytest.mark.parametrize("ref", ["", "#v1.0"])
def test_an_unreachable_url_is_named_without_its_password(refusal, secret, cause, ref):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        message = refusal(f"git:http://{secret}@{host}/demo.git{ref}")
    assert f"git:http://{host}/demo.git" in message
    assert cause in message
    assert "s3" not in message
    assert "cret" not in message


def test_neither_the_repository_nor_the_ref_is_taken_as_an_option(repository, refusal, tmp_path):
    ran = tmp_path / "ran"
    assert "may start with -" in refusal(f"git:--upload-pack=touch {ran}:x")
    assert "may start with -" in refusal(f"{repository}#--output={ran}")
    assert not ran.exists()


@pytest.mark.parametrize("name", ["fix#12", "ann@work/x", "pkg@1.0#2", "新\u3000機能", "a\u2028b"])
def test_a_ref_may_hold_whatever_git_allows(repository, tmp_path, snapshot, name):
    repository.git("branch", name, "v1.0")
    for source in (repository, f"git:{repository.folder.as_uri()}"):
        assert ops(snapshot(f"{source}#{name}", "--release", "9")) == ["demo.f"]
        assert snapshot(f"{source}#v1.1")["release"] == "1.1"


@pytest.mark.parametrize(
    ("repository", "ref"),
    [
        ("https://example.org:8443/a/demo.git", "ann@work/x#1"),
        ("https://ann:p%23w@example.org/demo", "a@b"),
        ("https://ann:p#w@example.org/demo", None),
        ("https://ann:p/#w@example.org/demo", "v1"),
        ("git@example.org:demo", "fix#12"),
    ],
)
def test_a_ref_is_told_from_a_password(repository, ref):
    assert address_in(f"git:{repository}" + (f"#{ref}" if ref else "")) == (repository, ref)


def test_a_blobless_clone_fetches_its_files_together(repository, tmp_path, snapshot):
    repository.commit({f"src/demo/m{n}.py": f"def f{n}(): ...\n" for n in range(30)}, "v1.2")
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone.git"
    repository.git("clone", "--bare", "--filter=blob:none", repository.folder.as_uri(), clone)
    assert len(ops(snapshot(f"git:{clone}#v1.2"))) == 32
    assert len(list(clone.glob("objects/pack/*.pack"))) <= 4
