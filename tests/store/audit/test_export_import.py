import io
import json

import pytest

from catalog.model.errors import Tampered
from catalog.model.log.events import FORMAT_VERSION
from catalog.store.audit.exporting import export_lines
from catalog.store.audit.importing import import_log
from catalog.store.audit.verifying import Verification, verify
from catalog.store.db.opening import open_database
from tests.store.audit.tampering import forged, tamper, with_first_definition
from tests.store.story import FIRST, answers, begin_story, finish_story, tell_story
from tests.support.snapshots import function, record, snapshot

SOME_STATE = {"definition": "0" * 64, "public": True}
A_FUNCTION = {"kind": "FUNCTION", "defined_at": "demo"}
A_MODULE = {"kind": "MODULE", "defined_at": "demo"}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    with open_database(f"sqlite:///{tmp_path_factory.mktemp('origin')}/catalog.db") as database:
        tell_story(database)
        yield database


@pytest.fixture(scope="module")
def export(origin):
    return "".join(export_lines(origin))


def refusal(database, text):
    with pytest.raises(Tampered, match="Nothing was imported") as caught:
        import_log(database, io.BytesIO(text.encode()), "log.jsonl")
    return str(caught.value)


def position_of(export, kind):
    events = (json.loads(line).get("event") for line in export.splitlines())
    return next(each["position"] for each in events if each and each["type"] == kind)


def test_a_catalog_moves_with_its_hashes_and_answers(origin, export, opcat, database, tmp_path):
    (tmp_path / "log.jsonl").write_text(export)
    assert f"checkpoint {verify(origin).sound_to}" in opcat("import", tmp_path / "log.jsonl").stdout
    assert verify(database) == verify(origin)
    assert answers(database) == answers(origin)
    assert opcat("export").stdout == export
    record(database, snapshot("2.0", function("demo.new")))
    opcat("verify")


def test_an_empty_catalog_exports_and_imports(opcat):
    assert "Nothing to import" in opcat("import", "-", input=opcat("export").stdout).stdout


def test_each_definition_is_written_once_before_its_first_use(export):
    seen = []
    for line in map(json.loads, export.splitlines()[1:]):
        if "digest" in line:
            seen.append(line["digest"])
        elif after := line["event"]["data"].get("after"):
            assert after["definition"] in seen
    assert len(seen) == len(set(seen)) > 5


def test_a_newer_export_tops_up_a_mirror_and_an_older_one_does_nothing(
    database, opcat, new_database_url
):
    mirror = new_database_url()
    begin_story(database)
    older = opcat("export").stdout
    opcat("import", "-", input=older, url=mirror)
    finish_story(database)
    newer = opcat("export").stdout
    assert "after 11 held" in opcat("import", "-", input=newer, url=mirror).stdout
    for each in (newer, older):
        assert "Nothing to import" in opcat("import", "-", input=each, url=mirror).stdout
    assert opcat("export", url=mirror).stdout == newer
    opcat("verify", url=mirror)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: "".join(
            json.dumps(json.loads(line), sort_keys=True, ensure_ascii=False) + "\n\n"
            for line in text.splitlines()
        ).encode(),
    ],
    ids=["crlf and bom", "utf-16", "no final newline", "respelled"],
)
def test_an_export_imports_as_people_save_it(export, opcat, saved):
    opcat("import", "-", input=saved(export))
    assert opcat("export").stdout == export


def test_an_export_cut_off_anywhere_is_refused_whole(export, database):
    line_ends = [index + 1 for index, each in enumerate(export[:-1]) if each == "\n"]
    for length in [0, 5, 30, *line_ends, *(end + 40 for end in line_ends[::5])]:
        refusal(database, export[:length])
    assert verify(database) == Verification()


def test_an_export_with_any_line_altered_dropped_or_repeated_is_refused_whole(export, database):
    lines = export.splitlines(keepends=True)
    for index, line in enumerate(lines):
        altered = line.replace("demo", "dem0").replace("other", "0ther").replace('t":"', 't":"1')
        for instead in ([altered], [], [line, line]):
            refusal(database, "".join([*lines[:index], *instead, *lines[index + 1 :]]))
    assert verify(database) == Verification()


def test_a_refusal_exits_with_1_and_names_the_position(export, opcat):
    result = opcat("import", "-", input=export.replace("backfill", "nobody", 1), status=1)
    assert "broken at position 12: the event does not match its hash" in result.stderr


def test_a_line_of_any_other_content_is_refused(export, database):
    header, rest = export.split("\n", 1)
    for line in (
        "[]",
        "7",
        '{"hash":1,"event":[]}',
        '{"hash":1,"event":"elevenchars"}',
        "[" * 9999,
    ):
        assert "line 2" in refusal(database, f"{header}\n{line}\n{rest}")


def test_a_diverging_log_is_refused_whole(export, database):
    record(database, FIRST)
    before = verify(database)
    assert "diverges from this catalog's log at position 1" in refusal(database, export)
    assert verify(database) == before


def test_a_well_hashed_but_malformed_log_is_refused(export, database):
    dated, withdrawn = (position_of(export, k) for k in ("RELEASE_DATED", "RELEASE_WITHDRAWN"))
    for position, fields, problem in [
        (1, {"type": "SOMETHING_NEW"}, "cannot open"),
        (1, {"type": "OP_ADDED"}, "cannot open"),
        (1, {"format_version": 0}, "no format 0"),
        (1, {"format_version": True}, "wrong type"),
        (1, {"actor": "a\0b"}, "printable"),
        (1, {"actor": "\ud800"}, "printable"),
        (1, {"reason": "a\0b"}, "printable"),
        (1, {"release": None}, "wrong type"),
        (1, {"project": "De_mo"}, "not normalised"),
        (1, {"op": "demo.f"}, "names no op"),
        (1, {"recorded_at": "yesterday"}, "is not a time"),
        (1, {"data": []}, "Expected `object`"),
        (1, {"data": {"source": {}}}, "missing required field"),
        (1, {"data": {"surprise": 1}}, "unknown field"),
        (1, {"data": {"coverage": {"": "yes"}}}, "Expected `bool`"),
        (1, {"data": {"released_at": "2025-13-01T00:00:00.000000Z"}}, "month"),
        (1, {"data": {"events": -1}}, "cannot follow"),
        (1, {"data": {"ops": 99}}, "states 99 ops"),
        (1, {"data": {"base": 1}}, "its base"),
        (8, {"data": {"base": 3}}, "its base"),
        (8, {"data": {"replaces": [1]}}, "no standing snapshot"),
        (8, {"recorded_at": "2001-01-01T00:00:00.000000Z"}, "recorded earlier"),
        (3, {"type": "SOMETHING_NEW"}, "does not fit"),
        (3, {"type": "OP_REMOVED"}, "does not fit"),
        (3, {"op": "demo.a\0b"}, "printable"),
        (3, {"op": "demo.*"}, "repeated"),
        (3, {"actor": "someone else"}, "not part of the transaction"),
        (3, {"data": {"snapshot": 2}}, "not part of the transaction"),
        (3, {"data": {"after": "there"}}, "about a path"),
        (3, {"data": {"after": SOME_STATE}}, "is missing"),
        (9, {"data": {"before": SOME_STATE}}, "not that of the base"),
        (dated, {"release": "7.7"}, "not in the catalog"),
        (dated, {"data": {"events": 1}}, "cannot follow"),
        (withdrawn, {"data": {"snapshots": [1]}}, "standing snapshots"),
    ]:
        message = refusal(database, forged(export, position, **fields))
        assert f"position {position}:" in message, fields
        assert problem in message, fields
    assert "position 8:" in refusal(database, forged(export, 1, data={"events": 10**30}))
    assert verify(database) == Verification()


def test_a_well_hashed_but_malformed_definition_is_refused(export, database):
    for body in [
        [],
        {},
        A_FUNCTION,
        A_MODULE | {"kind": "GADGET"},
        A_MODULE | {"mro": None},
        A_MODULE | {"\ud800": 1},
        A_MODULE | {"signatures": [{"role": "CALL", "parameters": [{"name": 7}]}]},
        A_MODULE | {"attributes": {"a": float("inf")}},
        A_MODULE | {"attributes": {"a": json.loads("[" * 300 + "]" * 300)}},
    ]:
        assert "position 2:" in refusal(database, with_first_definition(export, body)), body
    sound = with_first_definition(export, A_MODULE | {"file": "demo.py"})
    assert import_log(database, io.BytesIO(sound.encode()), "log.jsonl").new_events


def test_a_newer_format_is_a_clear_error_and_no_finding(export, opcat):
    header = export.replace(f":{FORMAT_VERSION},", f":{FORMAT_VERSION + 1},", 1)
    for newer in (header, forged(export, 8, format_version=FORMAT_VERSION + 1)):
        assert "upgrade opcat" in opcat("import", "-", input=newer, status=2).stderr


def test_a_file_that_is_no_export_is_bad_input(opcat, tmp_path):
    for content in (b"PK\3\4\xff\xfe", b'{"a": 1}\n', b"\0" * 5000):
        assert "not from `opcat export`" in opcat("import", "-", input=content, status=2).stderr
    assert "No such file" in opcat("import", tmp_path / "missing", status=2).stderr


def test_a_broken_log_fails_to_export_but_its_sound_part_can_be_saved(
    story, opcat, new_database_url
):
    tamper(story, "UPDATE events SET data = '{' WHERE position = 13", "DROP TABLE acts")
    assert "--as-of 12" in opcat("export", status=1).stderr
    saved = opcat("export", "--as-of", 12).stdout
    assert "Imported 11 events" in opcat("import", "-", input=saved, url=new_database_url()).stdout


def test_export_as_of_a_time_stops_there(story, opcat):
    events = [json.loads(line).get("event") for line in opcat("export").stdout.splitlines()]
    then = next(each["recorded_at"] for each in events if each and each["position"] == 8)
    assert opcat("export", "--as-of", then).stdout == opcat("export", "--as-of", 11).stdout
    assert len(opcat("export", "--as-of", "2001-01-01").stdout.splitlines()) == 1
    assert "not in the log" in opcat("export", "--as-of", 999, status=2).stderr
