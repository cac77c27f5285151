"""The order of releases, their tree, and lifetimes over it."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from catalog.model.releases.lifetime import lifetime
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.pins import specifier
from catalog.model.releases.versions import release_name, version_key

ORDERED = ["2.7.0rc1", "2.7.0", "2.7.1", "2.7.1.post1", "2.8.0rc1", "2.8.0", "2.10.0"]
TREE = Lineage(
    {
        version: datetime.fromisoformat(f"{day}T12:00Z")
        for version, day in {
            "2.7.1": "2025-10-30",
            "2.7.1.post2": "2026-01-19",
            "2.8.0": "2025-10-30",
            "2.8.0.post2": "2026-01-19",
        }.items()
    }
)


def line(*versions):
    return Lineage(dict.fromkeys(versions))


@pytest.mark.parametrize("ordered", [ORDERED, ["build-9", "build-10", "8.0-x2", "8.0-x10", "9"]])
def test_versions_order_by_pep_440_and_others_naturally(ordered):
    assert sorted(set(ordered), key=version_key) == ordered


def test_spellings_of_a_version_are_one_release():
    assert release_name("v2.7.1") == "2.7.1"
    assert version_key("2.7") == version_key("v2.7.0")


def test_a_release_follows_the_highest_lower_one_that_was_not_published_later():
    assert TREE.previous == {
        "2.7.1": None,
        "2.7.1.post2": "2.7.1",
        "2.8.0": "2.7.1",
        "2.8.0.post2": "2.8.0",
    }


def test_days_are_compared_in_utc_and_hours_do_not_count():
    dates = {"1": "2026-01-03T01:00+05:00", "2": "2026-01-02T01:00Z"}
    assert Lineage({v: datetime.fromisoformat(d) for v, d in dates.items()}).previous["2"] == "1"


def test_without_dates_a_post_release_precedes_only_its_own_base():
    previous = line("1.0", "1.0.post1", "1.0.post2", "1.1").previous
    assert (previous["1.0.post2"], previous["1.1"]) == ("1.0.post1", "1.0")


def test_what_came_on_two_lines_has_two_spans_and_no_removal():
    found = lifetime(
        TREE, {"2.7.1": False, "2.7.1.post2": True, "2.8.0": False, "2.8.0.post2": True}
    )
    assert [(s.last_absent_in, s.first_seen_in, s.removed_in) for s in found.spans] == [
        ("2.7.1", "2.7.1.post2", []),
        ("2.8.0", "2.8.0.post2", []),
    ]
    assert (found.removed_in, found.specifier) == (None, ">=2.7.1.post2,!=2.8.0,!=2.8.0.post1")


def test_what_is_back_in_the_newest_release_is_not_removed():
    found = lifetime(line("1", "2", "3"), {"1": True, "2": False, "3": True})
    assert (found.added_in, found.removed_in, found.spans[0].removed_in) == (None, None, ["2"])


def test_unknown_releases_are_stepped_over():
    found = lifetime(line("1", "2", "3", "4", "5"), {"1": False, "3": True, "5": False})
    assert (found.last_absent_in, found.added_in, found.removed_in) == ("1", "3", "5")
    assert found.unknown_in == ["2", "4"]


def test_with_no_earlier_release_that_covers_it_it_is_first_seen_and_not_added():
    found = lifetime(line("1", "2"), {"2": True})
    assert (found.first_seen_in, found.added_in) == ("2", None)


@given(st.lists(st.booleans(), min_size=len(ORDERED), max_size=len(ORDERED)).filter(any))
def test_a_specifier_selects_exactly_the_releases_that_have_it(there):
    known = dict(zip(ORDERED, there, strict=True))
    selected = SpecifierSet(specifier(line(*known), known)).filter(ORDERED, prereleases=True)
    assert list(selected) == [version for version in ORDERED if known[version]]


def test_there_is_no_specifier_outside_pep_440():
    assert specifier(line("build-9"), {"build-9": True}) is None
