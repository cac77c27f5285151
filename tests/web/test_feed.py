from xml.etree import ElementTree

from tests.support.snapshots import function, primitive, record, snapshot

NAMESPACES = {"atom": "http://www.w3.org/2005/Atom"}


def entries(client, project):
    response = client.get(f"/projects/{project}/releases.atom")
    assert response.headers["content-type"] == "application/atom+xml"
    return ElementTree.fromstring(response.content).findall("atom:entry", NAMESPACES)


def field(found, name):
    return [entry.findtext(f"atom:{name}", None, NAMESPACES) for entry in found]


def test_the_feed_has_an_entry_for_each_release_newest_first(story, client, visit):
    found = entries(client, "mindspore")
    assert field(found, "title") == ["mindspore 2.8.0", "mindspore 2.7.1", "mindspore 2.7.0"]
    assert field(found, "published")[1] == "2025-10-27T00:00:00+00:00"
    assert len(set(field(found, "id"))) == 3
    link = found[1].find("atom:link", NAMESPACES).get("href")
    assert visit(link).words("h1") == "mindspore 2.7.0 to 2.7.1"


def test_an_entry_counts_every_public_name_and_the_operators_among_them(database, client):
    op = primitive("p.Op")
    record(database, snapshot("1", op, function("p.f")), snapshot("2", op, primitive("p.New")))
    assert field(entries(client, "demo"), "summary")[0] == (
        "Public names since 1: 1 added, 0 changed, 1 removed; 1 with breaking changes. "
        "Operators among them: 1 added, 0 changed, 0 removed; 0 with breaking changes."
    )


def test_entries_go_by_the_days_of_release_whenever_they_were_recorded(database, client):
    days = {"1.0": "2020-01-01", "1.0.post1": "2020-03-01", "2.0": "2020-02-01"}
    record(database, *(snapshot(version, day=day) for version, day in days.items()))
    found = entries(client, "demo")
    assert field(found, "title") == ["demo 1.0.post1", "demo 2.0", "demo 1.0"]
    for name in ("published", "updated"):
        assert [each[:10] for each in field(found, name)] == sorted(days.values(), reverse=True)


def test_next_to_a_partly_known_release_no_count_is_zero(database, client):
    record(
        database, snapshot("1", function("p.f")), snapshot("2", function("p.f", "a=0"), covers={})
    )
    (summary, _) = field(entries(client, "demo"), "summary")
    assert "an unknown number added, at least 1 changed" in summary
