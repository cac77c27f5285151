"""Holds the porting report against the table of functions that torch-npu's makers have tried.

python -m benchmarks.porting PATH/TO/Ascend/pytorch 2.12.0

The catalog is the one in OPCAT_DATABASE_URL, as `make ascend` builds it.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

_TICKED = re.compile(r"\[((?:torch|Tensor)\.[\w.]+)\]\(.*?Atlas A2[^|]*\| (.)", re.DOTALL)


def ticked(repository: str, release: str) -> set[str]:
    """Return the functions that the table ticks for Atlas A2."""
    folder = f"docs/zh/api/native_api/pytorch_{release.replace('.', '-')}"
    command = ["git", "-C", repository, "grep", "-h", "", "HEAD", "--", folder]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = filter(None, map(_TICKED.search, re.split(r"\n#{3,} ", text)))
    return {re.sub("^Tensor", "torch.Tensor", row[1]) for row in rows if row[2] == "✔"}


def main(repository: str, release: str) -> None:
    names = sorted(ticked(repository, release))
    calls = (name.replace("torch.Tensor.", "torch.ones(1).") for name in names)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.py").write_text("import torch\n" + "".join(f"{e}(*a)\n" for e in calls))
        options = ["--release", f"torch-npu=={release}", "--target", "910b", "--format", "json"]
        command = [sys.executable, "-m", "opcat", "check", folder, *options]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    print(f"{len(names):,} functions are ticked for Atlas A2")
    print("ops:", dict(Counter(each["route"] for each in report["porting"]["ops"])))
    found = [each for each in report["findings"] if each["kind"].startswith(("CHIP", "CPU"))]
    print("findings:", dict(Counter(f"{each['severity']} {each['kind']}" for each in found)))
    for each in found:
        print(each["message"])


if __name__ == "__main__":
    main(*sys.argv[1:])
