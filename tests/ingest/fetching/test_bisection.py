import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.model.releases.listing import ListedRelease
from ingest.fetching.bisection import Goal, Verdict, next_release

COUNT = 250
RELEASES = [ListedRelease(str(number)) for number in range(COUNT)]
WORKS, FAILS, OTHERWISE, UNKNOWN = Verdict


def search(truth, goal=Goal(), known=(), releases=RELEASES):  # noqa: B008
    """Return the numbers of the releases that are read, in order."""
    read = list(known)
    while version := next_release(releases, {str(n): truth(n) for n in read}, goal):
        assert int(version) not in read
        read.append(int(version))
    return read[len(known) :]


def between(first, last):
    return lambda number: WORKS if first <= number <= last else FAILS


def test_any_removal_or_addition_is_found_in_16_reads():
    for edge in range(1, COUNT):
        # A name that only the first few releases have may lie between the samples.
        for truth in [between(edge, COUNT), between(0, edge - 1)][: 1 + (edge > 31)]:
            for goal in (Goal(), Goal(every=True)):
                read = search(truth, goal)
                assert {edge - 1, edge} <= set(read), (edge, goal)
                assert len(read) <= 16, (edge, goal)


@given(st.integers(1, 200), st.integers(35, 200))
@settings(max_examples=300)
def test_a_name_that_came_and_went_is_found_though_both_ends_lack_it(first, length):
    last = min(first + length, COUNT - 2)
    read = search(between(first, last))
    assert {last, last + 1} <= set(read)
    assert len(read) <= 16
    assert {first - 1, first, last, last + 1} <= set(search(between(first, last), Goal(every=True)))


@pytest.mark.parametrize("failure", [FAILS, OTHERWISE])
def test_an_unknown_stretch_before_the_last_working_release_is_not_searched(failure):
    def truth(number):
        return UNKNOWN if 90 < number < 160 else WORKS if number <= 180 else failure

    read = search(truth)
    assert {180, 181} <= set(read)
    assert len(read) <= 12


def test_a_name_that_never_was_ends_the_search():
    assert len(search(lambda _: FAILS)) == 12
    assert len(search(lambda _: UNKNOWN)) == 4


def test_the_callers_date_finds_a_short_lived_name():
    read = search(between(100, 103), Goal(near="110", likely=["101"]))
    assert read == [110, 101, 249, 105, 103, 104]


def test_the_catalog_narrows_the_search():
    assert search(between(0, 100), known=[99, 102, 249]) == [100, 101]
    assert search(between(0, 100), known=[100, 101, 249]) == []


def test_both_sides_of_a_hole_are_found():
    read = search(lambda number: FAILS if 150 <= number < 200 else WORKS)
    assert {149, 150, 199, 200} <= set(read)


def test_the_error_is_sought_where_the_module_was_still_there():
    def truth(number):
        return OTHERWISE if number > 180 else between(50, 175)(number)

    assert {175, 176} <= set(search(truth))


def test_releases_that_cannot_tell_are_passed_over():
    def truth(number):
        return UNKNOWN if 100 < number < 140 else between(0, 100)(number)

    read = search(truth)
    assert {100, 101, 139, 140} <= set(read)
    assert len(read) <= 20


def test_a_release_that_works_is_no_place_to_search_from():
    assert search(between(0, 100), Goal(near="50")) == [50]


def test_the_release_before_a_backport_is_read_too():
    days = ["2020-01-01", "2020-02-01", "2020-03-01", "2021-01-01", "2021-02-01", "2020-06-01"]
    releases = [ListedRelease(str(number), day) for number, day in enumerate(days)]
    assert search(between(0, 4), known=[4, 5], releases=releases) == [2]
