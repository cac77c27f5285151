"""The manual tells how to check an export without opcat; these tests run what it says."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from catalog.store.audit.exporting import export_lines
from catalog.store.audit.verifying import verify

MANUAL = (Path(__file__).parents[3] / "docs" / "reference" / "log.md").read_text()


def run_recipe(export):
    (recipe,) = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
    command = [sys.executable, "-I", "-S", "-c", recipe]
    return subprocess.run(command, input=export, text=True, capture_output=True)


@pytest.fixture
def export(story):
    return "".join(export_lines(story))


def test_the_recipe_gives_the_checkpoint_that_verify_does(story, export):
    assert run_recipe(export).stdout == f"{verify(story).sound_to}\n"


def test_the_recipe_refuses_an_altered_export(export):
    lines = export.splitlines(keepends=True)
    for altered in (
        export.replace("backfill", "nobody", 1),
        export.replace("NPU", "GPU", 1),
        "".join(lines[:-1]),
        "".join([lines[0], *lines[2:]]),
    ):
        assert "AssertionError" in run_recipe(altered).stderr


def test_the_hashed_bytes_stand_in_each_line_as_the_manual_says(export):
    for line in export.splitlines()[1:]:
        digest, hashed = re.fullmatch(r'\{"\w+":"(\w{64})","\w+":(.*)\}', line).groups()
        assert hashlib.sha256(hashed.encode()).hexdigest() == digest
