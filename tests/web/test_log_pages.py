from catalog.store.write.recording import Author, Recorder
from tests.support.snapshots import function, klass, method, module, record, snapshot
from tests.support.story import NEW


def positions(page):
    return list(map(int, page.texts("tbody th")))


def test_the_log_names_each_source_with_its_digest_newest_first(story, visit):
    rows = visit("/log").texts("tbody tr")
    assert len(rows) == 3
    for expected in ("tester", "2.8.0", NEW.source.name, NEW.source.sha256[:12]):
        assert expected in rows[0]


def test_a_withdrawal_shows_with_its_reason_and_on_what_it_undid(database, story, visit):
    Recorder(database, Author("auditor", "the wrong wheel")).withdraw("mindspore", "2.8.0")
    page = visit("/log")
    withdrawal, undone, standing, _ = page.texts("tbody tr")
    assert "withdrawn the wrong wheel" in withdrawal
    assert "since withdrawn" in undone
    assert "withdrawn" not in standing
    assert "by auditor" in visit(page.link("since withdrawn")).words()
    assert len(positions(visit("/log", actor="auditor"))) == 1


def test_a_replaced_source_is_marked(database, visit):
    record(database, snapshot("1", function("demo.f", "x")))
    record(database, snapshot("1", function("demo.f", "y")), replace=True, reason="read again")
    newer, older = visit("/log").texts("tbody tr")
    assert "replacing 1" in newer
    assert "since replaced" in older


def test_pages_cover_the_log_once_and_stay_put_while_it_grows(database, visit):
    record(database, snapshot("1", *(function(f"demo.f{number}") for number in range(119))))
    first = visit("/log", all=1)
    record(database, snapshot("2", function("demo.g")))
    second = visit("/log" + first.link("Older"))
    third = visit("/log" + second.link("Older"))
    assert positions(first) + positions(second) + positions(third) == list(range(120, 0, -1))
    assert not third.select("[rel=next]")
    assert positions(visit("/log" + second.link("Newer"))) == positions(first)


def test_the_log_is_filtered_by_op_and_by_day(story, visit):
    assert [cell.split()[1] for cell in visit("/log", op="pad").texts("td:nth-of-type(3)")] == [
        "changed",
        "added",
    ]
    assert "No events match" in visit("/log", until="2001-01-01").words()


def test_an_event_shows_its_place_in_the_chain(story, visit):
    first, second = visit("/log/1"), visit("/log/2")
    own_hash = first.find("dt", string="Hash").find_next("code").get_text()
    assert second.find("dt", string="Follows").find_next("code").get_text() == own_hash


def test_newer_never_repeats_the_events_just_shown(database, visit):
    record(database, snapshot("1", *(function(f"demo.f{number}") for number in range(79))))
    page = visit("/log", all=1, before=71)
    newer = visit("/log" + page.link("Newer"))
    assert positions(newer) == list(range(80, 70, -1))
    assert not newer.select("[rel=prev]")
    assert positions(visit("/log" + newer.link("Older"))) == positions(page)


def test_a_link_to_a_withdrawn_release_says_who_withdrew_it_and_why(database, story, visit):
    record(database, snapshot("1", function("demo.f")))
    recorder = Recorder(database, Author("auditor", "the wrong wheel"))
    recorder.withdraw("mindspore", "2.8.0")
    recorder.withdraw("demo", "1")
    for url in (
        "/projects/mindspore/releases/2.8",
        "/projects/mindspore/ops/mindspore.mint.imag?release=2.8.0",
        "/projects/demo/releases/1",
        "/projects/demo",
    ):
        page = visit(url, 404)
        assert "by auditor" in visit(page.link("the withdrawal")).words()
        said = page.words(".notice")
        assert "withdrawn by auditor" in said and said.endswith("the wrong wheel")
    assert "withdrawn" not in visit("/projects/mindspore/releases/9", 404).words()


def test_an_event_whose_sides_look_the_same_shows_what_differs(database, visit):
    old = function("demo.f", "x, y", calls=("a", "b"))
    (own,) = old.signatures
    x, y = own.parameters
    written_to = own.changed(parameters=(x, y.changed(mutated=True)))
    new = old.changed(signatures=(written_to,), calls=("a", "c"), open=True)
    record(database, snapshot("1", old), snapshot("2", new))
    assert visit("/log/4").texts("#differences tbody > tr > *") == [
        *["calls only here", '"b"', '"c"'],
        *["signatures 1 parameters y mutated", "not set", "true"],
        *["open", "not set", "true"],
    ]


def test_a_reordering_shows_beside_other_differences(database, visit):
    old, new = function("demo.f", "a, b", bases=("x", "y")), function("demo.f", "b, a, c=0")
    record(database, snapshot("1", old), snapshot("2", new.changed(bases=("z", "y", "x"))))
    rows = visit("/log/4").texts("#differences tbody > tr")
    assert "signatures 1 parameters ordera, bb, a, c" in rows
    assert 'bases order"x", "y""z", "y", "x"' in rows


def test_a_base_that_was_replaced_is_not_shown_as_its_release(database, visit):
    record(database, *(snapshot(str(n), function("demo.f", f"a{n}")) for n in (1, 2)))
    assert "no longer stands" not in visit("/log/4").words("#before")
    record(database, snapshot("1", function("demo.f", "a")), replace=True, reason="wrong wheel")
    before = visit("/log/4").words("#before")
    assert "since replaced" in before and "not what 1 has" in before


def test_evidence_that_does_not_name_the_op_says_what_it_is_cited_for(database, visit):
    def release(version, parameters):
        child = klass("demo.Child", bases=("demo.Base",), mro=("demo.Base",))
        ops = module("demo"), klass("demo.Base"), child, method("demo.Base.run", parameters)
        return snapshot(version, *ops)

    # 2 is stored against 1, so the backfilled 1.5 leaves its change without an event.
    record(database, release("1", "a"), release("2", "a"), release("1.5", "a, b"))
    links = visit("/op/demo.Child.run").select(".steps small a")
    source, inherited = (visit(each["href"]).words("#cited") for each in links)
    assert "Cited for demo.Child.run" in source and "from 1.5 to 2" in source
    assert "as stored by event" in source
    assert "That path leads to demo.Base.run" in inherited


def test_the_filters_forgive_case(story, visit):
    page = visit("/log", project="MindSpore", actor="TESTER", op="PAD")
    assert len(positions(page)) == 2
    assert page.texts("option[selected]") == ["mindspore"]
