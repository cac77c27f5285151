"""From a package's source to the answers about its names."""

import hashlib
import json
from dataclasses import replace

import pytest

from ingest.readers.package import WHOLE
from tests.support.snapshots import record, snapshot
from tests.support.wheels import wheel_members, wheel_name, zipped


def build(folder, version, source, project="demo"):
    wheel = folder / wheel_name(project, version)
    wheel.write_bytes(zipped(wheel_members(project, version, {f"{project}/__init__.py": source})))
    return wheel


@pytest.fixture
def ingest(opcat, tmp_path):
    return lambda *arguments, **options: opcat("ingest", build(tmp_path, *arguments, **options))


LAYER = """
class Attention:
    def __init__(self, heads):
        self.heads = heads
    def load(self, weight):
        self.weight = weight
    def forward(self, x{}): ...
def helper(): ...
"""


def test_a_constructor_or_a_forward_method_stands_for_its_class(ingest, opcat):
    ingest("1.0", LAYER.format(""))
    ingest("2.0", LAYER.format(", causal=False"))
    assert "gained causal in demo 2.0" in opcat("when", "Attention.forward", "causal").stdout
    assert "(heads)" in opcat("show", "demo.Attention.__init__()").stdout
    assert "not known whether helper.forward" in opcat("when", "helper.forward", status=1).stderr


def test_a_name_that_no_source_can_show_is_not_denied(ingest, opcat):
    ingest("1.0", LAYER.format(""))
    ingest("2.0", LAYER.format(""))
    assert opcat("when", "demo.Attention.weight", status=1).stderr.startswith(
        "error: it is not known whether demo.Attention.weight exists: "
        "no source shows all the members of demo.Attention (demo 1.0 to 2.0)"
    )
    assert "no op is named" in opcat("when", "demo.Attention.bias", status=1).stderr


def test_another_projects_internal_helper_makes_no_tie(ingest, opcat):
    ingest("1.0", "def relu(): ...")
    ingest("1.0", "def relu(): ...\n__all__ = []", project="other")
    assert [
        each["path"] for each in json.loads(opcat("when", "relu", "--format", "json").stdout)
    ] == ["demo.relu"]


def test_defaults_are_compared_by_value(ingest, opcat):
    ingest("1.0", "_EPS = 1e-6\ndef rms(x, eps=_EPS): ...\ndef fill(size=4096): ...")
    ingest("2.0", "_EPS = 1e-5\n_N = 4096\ndef rms(x, eps=_EPS): ...\ndef fill(size=_N): ...")
    report = json.loads(opcat("changelog", "demo", "1.0", "2.0", "--format", "json").stdout)
    assert [(each["path"], each["severity"]) for each in report["changes"]] == [
        ("demo.rms", "RISKY")
    ]


def test_a_file_that_an_older_python_could_not_parse_is_filled_in(database, opcat, tmp_path):
    wheel = build(tmp_path, "1.0", "def f(x): ...")
    unread = snapshot("1.0", covers={"": True, "demo": False})
    source = unread.source.changed(
        sha256=hashlib.sha256(wheel.read_bytes()).hexdigest(),
        reader=WHOLE.name,
        reader_version=WHOLE.version,
        build="py3-none-any",
        parsed_with="3.10",
    )
    record(database, replace(unread, source=source))
    opcat("ingest", wheel)
    assert "(x)" in opcat("show", "demo.f").stdout
