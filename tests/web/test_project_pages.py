from datetime import UTC, datetime
from itertools import permutations
from xml.etree import ElementTree

from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.context import Service
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.deprecation import Deprecation
from catalog.query.catalog import Catalog
from catalog.store.db.opening import open_database
from catalog.store.write.recording import Author, Recorder
from tests.support import ascend
from tests.support.snapshots import function, module, primitive, public_modules, record, snapshot
from tests.support.story import GENERATED, MIDDLE, NEW, OLD

NAMESPACES = {"svg": "http://www.w3.org/2000/svg"}


def chart(client, project, **parameters):
    """The numbers over each row's bars, oldest release first."""
    drawn = client.get(f"/projects/{project}/chart.svg", params=parameters)
    root = ElementTree.fromstring(drawn.content)
    return {
        row.get("id"): " ".join(text.text for text in row.findall("svg:text", NAMESPACES))
        for row in root.findall("svg:svg[@id]", NAMESPACES)
    }


def test_an_empty_catalog_says_what_to_run(visit):
    assert "opcat ingest pypi:mindspore" in visit("/").words()
    assert "opcat ingest" in visit("/search", q="x").words()
    assert "The log is empty" in visit("/log").words()


def test_the_home_page_has_each_project_with_its_releases_and_chart(story, visit):
    page = visit("/")
    assert page.texts(".card h2") == ["mindspore"]
    assert page.texts(".releases a") == ["2.8.0", "2.7.1", "2.7.0"]
    assert page.select_one("img.chart")["src"] == "/projects/mindspore/chart.svg"


def test_the_chart_counts_each_operator_once_in_any_order_of_ingestion(new_database_url):
    for order in permutations([OLD, MIDDLE, NEW]):
        with open_database(new_database_url()) as database:
            record(database, *order)
            client = TestClient(create_app(Service(Catalog(database))))
            assert chart(client, "mindspore") == {
                "added": "? 0 0",
                "changed": "? 2 0",
                "removed": "? 1 0",
            }


def test_a_project_without_operators_has_its_public_ops_counted(database, client, visit):
    record(
        database,
        snapshot("1", function("demo.f", "x"), function("demo.gone")),
        snapshot("2", function("demo.f", "x, y, z"), function("demo.g"), function("demo._g")),
    )
    assert chart(client, "demo") == {"added": "? 1", "changed": "? 1", "removed": "? 1"}
    page = visit("/projects/demo")
    assert "public names" in page.words("caption")
    assert page.texts("tbody tr:first-child .number")[:4] == ["1", "1", "1", "2"]


def test_a_release_that_shows_no_operator_is_unknown_rather_than_unchanged(database, client):
    record(
        database,
        snapshot("1", primitive("demo.ops.A")),
        snapshot("2", function("demo.nn.f"), covers={"demo.nn": True}),
    )
    assert chart(client, "demo")["removed"] == "? ?"


def test_beside_a_partly_known_release_a_count_is_unknown_or_a_floor(database, client, visit):
    record(
        database,
        snapshot("1", primitive("demo.A"), primitive("demo.B")),
        snapshot("2", primitive("demo.A", call="x"), covers={"demo.A": True}),
    )
    assert chart(client, "demo") == {"added": "? ?", "changed": "? ≥1", "removed": "? ?"}
    assert visit("/projects/demo").texts("tbody tr:first-child .number")[:3] == ["?", "≥1", "?"]


def test_the_chart_follows_a_corrected_date_and_a_withdrawal(database, client):
    a, b = primitive("demo.A"), primitive("demo.B")
    record(
        database,
        snapshot("1", a, day="2025-01-01"),
        snapshot("1.1", a, b, day="2025-02-01"),
        snapshot("2", a, day="2025-03-01"),
    )
    assert chart(client, "demo")["removed"] == "? 0 1"
    recorder = Recorder(database, Author("tester", "a mistake"))
    recorder.date("demo", "1.1", datetime(2025, 4, 1, tzinfo=UTC))
    assert chart(client, "demo")["removed"] == "? 0 0"
    recorder.withdraw("demo", "1.1")
    assert chart(client, "demo")["added"] == "? 0"


def test_a_release_lists_its_source_and_its_ops_by_filter(story, visit):
    url = "/projects/mindspore/releases/2.7.1"
    assert MIDDLE.source.sha256 in visit(url).words()
    assert visit(url, target="Ascend").texts(".columns a") == [f"{GENERATED}.EmptyLike"]
    assert visit(url, prefix="mindspore._").texts(".columns a") == []
    assert visit(url, prefix="mindspore._", internal=1).texts(".columns a") == ["mindspore._helper"]


def test_a_release_offers_its_targets_and_ignores_their_case(database, visit):
    record(database, *ascend.cann())
    url = "/projects/cann/releases/9.1.0"
    offered = [each["value"] for each in visit(url).select("[name=target] option")]
    assert offered == ["", "aicpu", "ascend310p", "ascend910b", "ascend950"]
    page = visit(url, target="Ascend950")
    assert page.texts(".columns a") == ["Level", "Mix"]
    assert page.texts("[name=target] [selected]") == ["ascend950"]
    assert visit(url, target="ASCEND910B").texts(".columns a") == ["Level", "aclnnLevel"]


def test_a_release_offers_a_chip_once_when_it_uses_both_its_names(database, visit):
    record(database, *ascend.cann())
    options = visit("/projects/cann/releases/9.0.0").select("[name=target] option")
    assert [each["value"] for each in options if "95" in each["value"]] == ["ascend950"]


def test_a_release_lists_what_is_deprecated(database, visit):
    record(database, snapshot("1", function("demo.f", deprecated=True), function("demo.g")))
    assert visit("/projects/demo/releases/1", deprecated=1).texts(".columns a") == ["demo.f"]


def test_a_release_lists_modules_and_constants_like_ops(database, visit):
    old = Definition(
        OpKind.CONSTANT, "demo.EPS", deprecated=True, deprecation=Deprecation(None, "demo.TINY")
    )
    record(database, public_modules(snapshot("1", module("demo"), old, function("demo.f"))))
    url = "/projects/demo/releases/1"
    page = visit(url)
    assert page.texts(".columns li") == [
        "demo module",
        "demo.EPS constant deprecated",
        "demo.f function",
    ]
    assert page.texts("#packages a") == ["demo"]
    assert visit(url, prefix="demo.E").texts(".columns a") == ["demo.EPS"]
    assert visit(url, deprecated=1).texts(".columns li") == ["demo.EPS constant use demo.TINY"]


def test_a_narrow_chart_labels_only_the_peaks_of_many_releases(database, client):
    record(database, *(snapshot(str(n), primitive(f"demo.A{n}")) for n in range(1, 9)))
    assert chart(client, "demo")["added"] == "? 1 1 1 1 1 1 1"
    assert chart(client, "demo", narrow=1)["added"] == "? 1"


def test_a_release_takes_several_prefixes(story, visit):
    for query in (
        "prefix=mindspore.mint&prefix=mindspore.ops.p",
        "prefix=mindspore.mint,+mindspore.ops.p",
    ):
        page = visit(f"/projects/mindspore/releases/2.7.1?{query}")
        assert page.texts(".columns a") == ["mindspore.mint.concat", "mindspore.ops.pad"]
        assert page.select_one("[name=prefix]")["value"] == "mindspore.mint mindspore.ops.p"


def test_a_stray_operator_does_not_make_a_library_a_project_of_operators(database, client):
    names = [function(f"demo.f{number}") for number in range(150)]
    record(database, snapshot("1", *names[:140]), snapshot("2", *names, primitive("demo.Op")))
    assert chart(client, "demo")["added"] == "? 11"
