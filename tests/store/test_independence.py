from tests.store.story import answers
from tests.support.snapshots import function, module, record, snapshot


def test_what_changed_between_two_releases_does_not_depend_on_a_third(database):
    f = function("demo.b.f", "x")
    modules = [module("demo"), module("demo.b")]
    imports_it = module("demo.a", names={"g": "demo.b.f"})
    record(
        database,
        snapshot("1.0", *modules, module("demo.a")),
        snapshot("1.1", *modules, imports_it, f),
    )
    before = answers(database)["demo"]
    record(database, snapshot("1.2", *modules, imports_it, f, aliases={"demo.a.g": "demo.b.f"}))
    after = answers(database)["demo"]
    for question in (("changes", "1.0", "1.1"), ("history", "demo.b.f")):
        assert [change.paths for change in before[question]] == [("demo.b.f",)]
        assert after[question] == before[question]
