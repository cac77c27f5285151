import pytest

from tests.store.story import tell_story


@pytest.fixture
def story(database):
    tell_story(database)
    return database
