"""Which releases go with one of torch-npu."""

import json

import pytest

from tests.support.wheels import wheel_members, wheel_name, zipped

TABLE = """
| CANN Version | Supported PyTorch Version | Supported Extension Version | Github Branch |
|---|---|---|---|
| CANN 8.5.0 | 2.9.0 | 2.9.0rc1 | v2.9.0 |
|            | 2.8.0 | 2.8.0.post2 | v2.8.0-7.3.0 |
| CANN 8.3.RC1 | 2.8.0 | 2.8.0 | v2.8.0-7.2.0 |
"""


@pytest.fixture
def goes_with(opcat, tmp_path):
    def ingest(version, metadata):
        members = wheel_members("torch-npu", version, {"torch_npu/__init__.py": "def f(): ..."})
        members[f"torch_npu-{version}.dist-info/METADATA"] = (
            f"Metadata-Version: 2.1\nName: torch-npu\nVersion: {version}\n{metadata}".encode()
        )
        wheel = tmp_path / wheel_name("torch-npu", version)
        wheel.write_bytes(zipped(members))
        opcat("ingest", wheel)
        return {
            each["version"]: {one["project"]: one["version"] for one in each["goesWith"]}
            for each in json.loads(opcat("releases", "--format", "json").stdout)
        }

    return ingest


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_table_tells_of_its_own_release_and_of_earlier_ones(goes_with, opcat, end):
    assert goes_with("2.8.0", "") == {"2.8.0": {}}
    assert goes_with("2.8.0.post2", TABLE.replace("\n", end)) == {
        "2.8.0": {"cann": "8.3.RC1", "op-plugin": "7.2.0", "torch": "2.8.0"},
        "2.8.0.post2": {"cann": "8.5.0", "op-plugin": "7.3.0", "torch": "2.8.0"},
    }
    assert "cann 8.5.0, op-plugin 7.3.0, torch 2.8.0" in opcat("releases").stdout


@pytest.mark.parametrize("pin", ["torch (==2.9.0+cpu)", "torch==2.9.0"])
def test_a_release_that_no_table_has_goes_with_the_pytorch_that_it_pins(goes_with, pin):
    requires = f"Requires-Dist: torchvision==0.1\nRequires-Dist: {pin}\n"
    assert goes_with("2.9.0", requires + TABLE) == {"2.9.0": {"torch": "2.9.0"}}
