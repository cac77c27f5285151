"""These tests run `opcat check` on the catalog that its own tests use."""

from tests.check.conftest import breaks_as_marked, catalog_url, report, run, wheels  # noqa: F401
