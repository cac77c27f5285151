"""Catalogs as earlier versions wrote them. Never write one again: add one for each new format."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from catalog.model.log.encoding import canonical, decode_definition, encode, sha256
from catalog.model.log.events import FORMAT_VERSION, EventType
from catalog.model.log.payloads import Opening
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature
from catalog.model.releases.coverage import Fact
from catalog.model.releases.snapshot import Source
from catalog.store.db.opening import open_database
from tests.store.audit.tampering import tamper
from tests.store.story import answers
from tests.support.snapshots import function, record, snapshot

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = FIXTURES / "format-1"
FORMAT_2 = FIXTURES / "format-2"


def lines_of(folder):
    return [json.loads(line) for line in (folder / "log.jsonl").read_text().splitlines()]


def check_format_1(opcat, url):
    checkpoint = lines_of(FORMAT_1)[0]["checkpoint"]
    opcat("verify", "--checkpoint", checkpoint, url=url)
    assert (
        opcat("export", url=url).stdout.splitlines()[1:]
        == ((FORMAT_1 / "log.jsonl").read_text().splitlines()[1:])
    )
    with open_database(url) as database:
        found = answers(database)
        record(database, snapshot("2.0", function("demo.add", "x, y")))
    demo = found["demo"]
    assert demo["previous",] == {"1.0": None, "1.1": "1.0", "1.2": "1.1"}
    assert demo["release", "1.2"][0].isoformat() == "2025-06-01T00:00:00+00:00"
    assert demo["lifetimes", "demo.Empty"]["pin"][0] == {"1.0": False, "1.1": True, "1.2": True}
    assert demo["lifetimes", "demo.old"][""][0] == {"1.0": True, "1.1": False, "1.2": False}
    assert demo["states", "demo.add"]["1.2"].presence == "UNKNOWN"
    assert demo["states", "demo.Empty"]["1.0"].definition.attributes == {"cost": 1.5}
    assert found["other"]["states", "other.f"]["0.1"].definition.signatures[0].text == "(x)"
    opcat("rebuild", url=url)
    opcat("verify", "--checkpoint", checkpoint, url=url)


def test_an_export_of_format_1_imports_verifies_and_answers(opcat, database_url):
    opcat("import", FORMAT_1 / "log.jsonl")
    check_format_1(opcat, database_url)


@pytest.mark.parametrize("new_database_url", ["sqlite"], indirect=True)
def test_a_sqlite_catalog_of_format_1_opens_verifies_and_answers(opcat, database_url):
    with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
        connection.executescript((FORMAT_1 / "sqlite.sql").read_text())
    check_format_1(opcat, database_url)


def test_the_current_format_has_a_stored_catalog_with_every_type_of_event():
    lines = lines_of(FIXTURES / f"format-{FORMAT_VERSION}")
    assert {line["event"]["type"] for line in lines if "event" in line} == set(EventType)


def test_definitions_are_still_written_as_they_were_stored():
    logs = FIXTURES.glob("format-*/*.jsonl")
    lines = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    stored = {line["digest"]: line["definition"] for line in lines if "digest" in line}
    written = [encode(decode_definition(canonical(each))) for each in stored.values()]
    assert list(map(sha256, written)) == list(stored)


def test_an_export_with_every_field_of_format_1_comes_back_unchanged(opcat):
    stored = FORMAT_1 / "every-field.jsonl"
    opcat("import", stored)
    opcat("verify")
    assert opcat("export").stdout.splitlines()[1:] == stored.read_text().splitlines()[1:]
    assert "out: Tensor(a!) = None" in opcat("show", "full.f").stdout


def check_format_2(opcat, url):
    stored = (FORMAT_2 / "every-field.jsonl").read_text().splitlines()
    checkpoint = json.loads(stored[0])["checkpoint"]
    opcat("verify", "--checkpoint", checkpoint, url=url)
    assert opcat("export", url=url).stdout.splitlines()[1:] == stored[1:]
    with open_database(url) as database:
        found = answers(database, ["full.Child.run", "full.Other.run"])
        record(database, snapshot("3.0", function("full.f", "x, y"), project="full"))
    full, chips = found["full"], found["chips"]
    assert full["previous",] == {"1.0": None, "2.0": "1.0"}
    assert full["states", "full.f"]["1.0"].definition.deprecation.replacement == "full.g"
    assert full["states", "full.Child"]["2.0"].presence == "UNKNOWN"
    assert full["states", "full.Child.run"]["1.0"].definition.defined_at == "full.Base.run"
    assert full["lifetimes", "full.Other.run"][""][0] == {"1.0": True, "2.0": False}
    kernel = chips["states", "Full"]["8.5.0"].definition
    assert kernel.dtypes_on("910b").combinations == (("float16",) * 2, ("float32",) * 2)
    opcat("rebuild", url=url)
    opcat("verify", "--checkpoint", checkpoint, url=url)


def test_an_export_of_format_2_imports_verifies_and_answers(opcat, database_url):
    opcat("import", FORMAT_2 / "every-field.jsonl")
    check_format_2(opcat, database_url)


@pytest.mark.parametrize("new_database_url", ["sqlite"], indirect=True)
def test_a_sqlite_catalog_of_format_2_opens_verifies_and_answers(opcat, database_url):
    with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
        connection.executescript((FORMAT_2 / "sqlite.sql").read_text())
    check_format_2(opcat, database_url)


def test_an_export_of_format_3_imports_verifies_and_answers(opcat, database):
    stored = FIXTURES / "format-3" / "log.jsonl"
    opcat("import", stored)
    opcat("verify")
    assert opcat("export").stdout.splitlines()[1:] == stored.read_text().splitlines()[1:]
    full = answers(database, ["full.Alias.run"])["full"]
    assert full["states", "full.Alias.run"]["1.0"].definition.abstract


def test_some_stored_catalog_uses_each_field_and_each_kind():
    def words(value):
        if isinstance(value, dict):
            return {key for key in value if value[key] is not None}.union(words([*value.values()]))
        return set().union(*map(words, value)) if isinstance(value, list) else {value}

    logs = FIXTURES.glob("format-*/*.jsonl")
    used = words([json.loads(line) for log in logs for line in log.read_text().splitlines()])
    types = (Definition, Signature, Parameter, Deprecation, Dtypes, Source, *get_args(Opening))
    assert {name for each in types for name in each.__struct_fields__} - used == set()
    assert {*OpKind, *Fact} - used == set()


def test_an_event_of_an_unknown_type_is_refused_by_name(opcat, database):
    opcat("import", FORMAT_1 / "log.jsonl")
    tamper(database, "UPDATE events SET type = 'RELEASE_BLESSED' WHERE position = 1")
    assert "RELEASE_BLESSED" in opcat("releases", status=2).stderr
