"""Boundaries and pins, where releases were listed and not read."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from catalog.model.releases.lifetime import lifetime
from catalog.model.releases.lineage import Lineage
from catalog.model.releases.listing import ListedRelease
from catalog.model.releases.pins import specifier
from catalog.model.releases.versions import skipped_numbers

LISTED = [
    "0.9",
    "1.0.0",
    "1.0.1",
    "1.1.0rc1",
    "1.1.0",
    "1.1.0.post1",
    "1.1.1",
    "1.2.0",
    "2.0.0",
    "2.1.0",
    "3.0.0",
]


def line(read, listed=LISTED):
    return Lineage(dict.fromkeys(read), map(ListedRelease, listed))


@pytest.mark.parametrize(
    ("lower", "higher", "skipped"),
    [
        ("2.7.0", "2.7.1", ""),
        ("2.7.3", "2.8", ""),
        ("1.13.1", "2.0.0", ""),
        ("2.7.0rc1", "2.7.0", ""),
        ("2.7.0", "2.8.0rc1", ""),
        ("2.1.2", "2.4.1", "2.2.0 2.3.0 2.4.0"),
        ("0.20.2", "2.1.0", "1.0.0 2.0.0"),
        ("2.7.0rc1", "2.8.0", "2.7.0"),
        ("2.7.0rc1", "2.7.0rc3", "2.7.0rc2"),
        ("2.7.0", "2.8.0.post2", "2.8.0 2.8.0.post1"),
        ("build-1", "build-9", ""),
    ],
)
def test_a_gap_in_the_numbers(lower, higher, skipped):
    assert list(skipped_numbers(lower, higher)) == skipped.split()


def test_a_listing_decides_where_it_reaches_and_the_numbers_elsewhere():
    assert line(["1.0", "1.4"], ["1.0", "1.4"]).boundary("1.0", "1.4").exact
    assert not line(["1.0", "1.4"], ["1.4"]).boundary("1.0", "1.4").exact
    assert line(["1.0.0", "1.1.0"]).boundary("1.0.0", "1.1.0").unread == ("1.0.1",)


def test_pre_releases_yanked_ones_and_later_backports_leave_a_boundary_exact():
    listed = [
        ListedRelease("1.0"),
        ListedRelease("1.0.1", yanked=True),
        ListedRelease("1.0.2", "2026-03-01"),
        ListedRelease("1.1rc1"),
        ListedRelease("1.1+cpu"),
    ]
    lineage = Lineage({"1.0": None, "1.1": datetime(2026, 2, 1, tzinfo=UTC)}, listed)
    assert [each.version for each in lineage.unread] == ["1.0.1", "1.0.2", "1.1rc1"]
    assert lifetime(lineage, {"1.0": False, "1.1": True}).exact


def test_a_lifetime_is_not_exact_beside_an_unknown_release_or_above_unread_ones():
    assert not lifetime(line(["1", "2", "3"], []), {"1": False, "3": True}).exact
    assert not lifetime(line(["1.0.0"]), {"1.0.0": True}).exact
    assert lifetime(line(["0.9"]), {"0.9": True}).exact


@pytest.mark.parametrize(
    ("works", "listed", "pin"),
    [
        ({"0.9": 1, "1.1.0": 1, "3.0.0": 0}, LISTED, ">=0.9,<=1.1.0"),
        ({"1.0.0": 0, "1.2.0": 1}, LISTED, ">=1.2.0"),
        ({"1.0.0": 1, "1.2.0": 0, "3.0.0": 1}, LISTED, ">=1.0.0,!=1.0.1,!=1.1.*,!=1.2.*,!=2.*"),
        ({"2.1.2": 1, "2.3.0": 0, "2.4.1": 1}, [], ">=2.1.2,!=2.2.*,!=2.3.*,!=2.4.0"),
        ({"20240101": 1, "20250101": 0, "20260101": 1}, [], ">=20260101"),
    ],
)
def test_a_pin_ends_on_releases_that_work_and_a_hole_takes_in_its_neighbours(works, listed, pin):
    assert specifier(line(works, listed), works) == pin


@given(st.dictionaries(st.sampled_from(LISTED), st.booleans()).filter(lambda w: any(w.values())))
def test_a_listed_release_is_admitted_only_if_the_nearest_read_ones_work(works):
    pin = SpecifierSet(specifier(line(works), works), prereleases=True)
    for index, version in enumerate(LISTED):
        below = next((works[each] for each in LISTED[index::-1] if each in works), False)
        above = next((works[each] for each in LISTED[index:] if each in works), True)
        assert (version in pin) == (below and above), version
