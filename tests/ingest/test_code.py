import pytest

from catalog.model.errors import BadInput
from ingest.code import read_code
from tests.support.index import LoopbackIndex, point_pip_at
from tests.support.wheels import write_folder

FILES = {"demo/__init__.py": b"import torch\n", "demo/data.json": b"{}"}


def test_a_range_gives_the_python_of_the_newest_final_release(monkeypatch):
    with LoopbackIndex() as index:
        point_pip_at(index, monkeypatch)
        for version in ("1.9", "1.10", "2.0rc1"):
            index.publish("demo", version, FILES)
        code = read_code("pypi:demo>=1")
    assert (code.release, code.files) == ("1.10", {"demo/__init__.py": b"import torch\n"})


def test_a_file_that_is_no_package_is_refused(tmp_path):
    with pytest.raises(BadInput, match="neither a wheel nor an sdist"):
        read_code(str(write_folder(tmp_path, FILES) / "demo/data.json"))
