import json
import os
import sys

import pytest
from click.testing import CliRunner

from ingest.commands.doctor import doctor as command
from ingest.doctor import installed, pool
from ingest.doctor.cache import Cache
from ingest.progress import Display
from ingest.sources.environment import read_environment
from tests.support.environments import Venv, write

DEP = {"dep/__init__.py": "__version__ = '2.0'\ndef kept(a, b=1): ...", "dep/sub.py": "x = 1"}
BREAK = "from dep import gone"


@pytest.fixture
def venv(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPCAT_DATABASE_URL", f"sqlite:///{tmp_path}/no/catalog.db")
    return Venv(tmp_path / "env").install("the-dep==2.0", DEP)


def doctor(venv, *arguments):
    return CliRunner().invoke(command, [str(venv.root), *arguments], catch_exceptions=False)


def findings(venv, *keys):
    found = json.loads(doctor(venv, "--format", "json").stdout)["findings"]
    return [tuple(each[key] for key in keys) if keys[1:] else each[keys[0]] for each in found]


def app(venv, text, **modules):
    files = {f"app/{name.replace('__', '/')}.py": each for name, each in modules.items()}
    return venv.install("app==1.0", {"app/__init__.py": text, **files})


def test_a_missing_name_is_told_with_its_place_and_both_releases(venv):
    result = doctor(app(venv, "from . import a", a=f"import os\n{BREAK}"))
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "app 1.0 cannot be imported: it needs dep.gone (app/a.py:2), which the-dep 2.0 lacks.",
        "",
        f"2 distributions in {venv.root}: 1 cannot be imported.",
    ]
    keys = "distribution", "project", "fails", "file", "line"
    assert findings(venv, *keys) == [("app", "the-dep", "ON_IMPORT", "app/a.py", 2)]


@pytest.mark.parametrize(
    ("text", "fails"),
    [
        ("import dep.gone", "ON_IMPORT"),
        ("import dep as d\nclass A(d.sub.Gone): ...", "ON_IMPORT"),
        ("import dep\ndef f(x=dep.gone): ...", "ON_IMPORT"),
        ("import dep\ndef f(x: dep.Gone): ...", "ON_IMPORT"),
        ("import dep\ndep.kept(1, c=2)", "ON_IMPORT"),
        (f"try:\n {BREAK}\nexcept ImportError:\n raise RuntimeError('no')", "ON_IMPORT"),
        ("import dep\ntry:\n dep.gone\nexcept ImportError:\n pass", "ON_IMPORT"),
        (f"try:\n import dep\nexcept ImportError:\n pass\nelse:\n {BREAK}", "ON_IMPORT"),
        (f"try:\n import nowhere\nexcept ImportError:\n {BREAK}", "ON_IMPORT"),
        (f"import dep\nif dep.__version__ >= '2':\n {BREAK}", "ON_IMPORT"),
        (f"import sys\nif sys.version_info >= (3, 11):\n {BREAK}", "ON_IMPORT"),
        (f"import sys\nif sys.platform == {sys.platform!r}:\n {BREAK}", "ON_IMPORT"),
        (f"def set_up():\n {BREAK}\nset_up()", "ON_IMPORT"),
        (f"def f():\n {BREAK}", "ON_CALL"),
        (f"def f():\n {BREAK}\n yield\nitems = f()", "ON_CALL"),
        (f"def f(x):\n if x:\n  {BREAK}\nf(0)", "ON_CALL"),
        ("import dep\nclass A:\n def f(self): dep.kept()", "ON_CALL"),
    ],
)
def test_a_finding_says_when_it_fails(venv, text, fails):
    assert findings(app(venv, text), "fails") == [fails]


def test_a_probe_of_an_object_and_a_foreign_base_are_no_finding(venv):
    venv.install("heir==1.0", {"heir/__init__.py": "import dep\nclass Net(dep.sub.Base): ..."})
    text = f"import heir\nnet = heir.Net()\nnet.freeze()\nif hasattr(net, 'lock'):\n {BREAK}"
    assert "app" not in findings(app(venv, text), "distribution")


GUARDS = [
    "try:\n {0}\nexcept ImportError:\n pass",
    "import sys\nif sys.platform == 'elsewhere':\n {0}",
    "import os\nif os.name == 'java':\n {0}",
    "import platform\nif platform.machine() == 'vax':\n {0}",
    "import sys\nif sys.version_info[:2] < (3, 11):\n {0}",
    "import dep\nif dep.__version__ < '2':\n {0}",
    "import dep\nif hasattr(dep, 'gone'):\n {0}",
    "import importlib.util\nif importlib.util.find_spec('nowhere'):\n {0}",
    "try:\n import nowhere\n ok = True\nexcept ImportError:\n ok = False\nif ok:\n {0}",
    "try:\n import winreg\nexcept ImportError:\n pass\nelse:\n {0}",
    "from app.compat import windows\nif windows:\n {0}",
    "from app.compat import windows as w\nif w:\n {0}",
    "from app import compat\nif compat.old():\n {0}",
]
COMPAT = {
    "compat": "from .flags import windows, old",
    "flags": "import sys, dep\nwindows = sys.platform == 'w'\n"
    "def old(): return dep.__version__ < '2'",
}


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("line", [BREAK, "from . import broken"])
def test_what_a_guard_keeps_from_running_is_no_finding(venv, guard, line):
    modules = {**COMPAT, "broken": "from . import deeper", "deeper": BREAK}
    modules = COMPAT if line == BREAK else modules
    text = guard.format(line)
    in_function = "def f():\n " + text.replace("\n", "\n ")
    assert findings(app(venv, text, other=in_function, **modules), "message") == []


@pytest.mark.parametrize(
    "files",
    [
        {"app/__init__.py": f"import typing\nif typing.TYPE_CHECKING:\n {BREAK}"},
        {"app/__init__.py": f"if __name__ == '__main__':\n {BREAK}"},
        {"app/__init__.py": f"import os\nif os.environ.get('OLD'):\n {BREAK}"},
        {"app/__init__.py": "from __future__ import annotations\nimport dep\nx: dep.Gone = 1"},
        {"app/__init__.py": "import dep\ndep.gone = 1\nfrom . import a", "app/a.py": BREAK},
        {"app/__init__.py": f"import dep\nfor e in NAMES: setattr(dep, e, 1)\n{BREAK}"},
        {"app/tests/a.py": BREAK, "app/test_a.py": BREAK, "app/testing.py": BREAK},
        {"app/vendor/a.py": BREAK},
        {"app/windows.py": f"import sys\nassert sys.platform == 'w'\n{BREAK}"},
        {"app/optional.py": f"import nowhere\n{BREAK}"},
        {
            "app/__init__.py": f"import sys\nsys.path.insert(0, HERE)\n{BREAK}",
            "app/copies/dep.py": "gone = 1",
        },
        {
            "app/__init__.py": "try:\n from . import fast\nexcept ImportError:\n fast = None\n"
            "from . import user",
            "app/user.py": "from . import fast",
            "app/fast.py": BREAK,
        },
    ],
)
def test_a_package_that_works_has_no_finding(venv, files):
    result = doctor(venv.install("app==1.0", {"app/__init__.py": "", **files}))
    assert result.exit_code == 0
    assert result.stdout == f"2 distributions in {venv.root}: nothing found that stops an import.\n"


def test_annotations_are_not_evaluated_from_python_3_14(venv, tmp_path):
    newer = Venv(tmp_path / "newer", "3.14").install("the-dep==2.0", DEP)
    assert findings(app(newer, "import dep\ndef f(x: dep.Gone): ..."), "fails") == []


def test_an_old_backport_does_not_hide_the_standard_library(venv):
    venv.install("typing==3.7", {"typing.py": ""})
    assert findings(app(venv, "from typing import Self"), "fails") == []


def test_later_failures_are_counted_and_listed_on_request(venv):
    result = doctor(app(venv, "import dep\ndef f(): dep.kept(c=1)", extra=BREAK))
    assert result.exit_code == 0
    assert "  app: 1 on importing a module, 1 on a call\n" in result.stdout
    assert "dep.gone" not in result.stdout
    listed = doctor(venv, "--all").stdout
    assert "a module that cannot be imported: it needs dep.gone (app/extra.py:1)" in listed
    assert "calls dep.kept (app/__init__.py:2), which in the-dep 2.0 has no keyword" in listed


def test_a_cause_is_told_once_with_the_packages_that_fail_through_it(venv):
    app(venv, f"from . import a\n{BREAK}", a=BREAK)
    venv.install("top==1", {"top.py": "import middle"})
    venv.install("mid==1", {"middle.py": "import app"})
    venv.install("safe==1", {"safe.py": "try:\n import app\nexcept ImportError:\n pass"})
    venv.install("mends==1", {"mends.py": "import dep\ndep.gone = 1\nimport app"})
    assert findings(venv, "distribution", "unimportable") == [("app", ["app", "mid", "top"])]
    assert "Through it, these cannot be imported: mid, top." in doctor(venv).stdout


def test_a_module_for_later_use_stops_the_package_that_imports_it(venv):
    app(venv, "", extra=BREAK).install("top==1", {"top.py": "from app.extra import gone"})
    assert findings(venv, "distribution", "fails", "unimportable") == [
        ("app", "ON_IMPORT", ["top"])
    ]


def test_a_lazy_package_fails_only_for_those_who_ask_for_the_broken_name(venv):
    lazy = """
        import importlib, typing
        if typing.TYPE_CHECKING:
            from .trainer import Trainer
        def __getattr__(name):
            if name in ("Trainer",):
                return getattr(importlib.import_module(".trainer", __name__), name)
            raise AttributeError(name)
    """
    app(venv, lazy, trainer=f"{BREAK}\nclass Trainer: ...")
    assert findings(venv, "fails") == ["ON_MODULE"]
    venv.install("top==1", {"top.py": "from app import Trainer"})
    assert findings(venv, "fails", "unimportable") == [("ON_IMPORT", ["top"])]


def test_a_plugin_beside_the_main_package_does_not_stop_its_import(venv):
    venv.install("app==1.0", {"app/__init__.py": "", "app_plugin.py": BREAK})
    assert findings(venv, "fails") == ["ON_MODULE"]


def test_distributions_in_one_namespace_are_checked_against_each_other(venv):
    venv.install("ns-api==1", {"ns/api/__init__.py": ""})
    sdk = "from ns.api import gone\ndef f(): import ns.optional"
    venv.install("ns-sdk==1", {"ns/sdk/__init__.py": sdk})
    assert findings(venv, "distribution", "project", "fails") == [("ns-sdk", "ns-api", "ON_IMPORT")]


def test_what_another_distribution_would_add_to_a_namespace_is_optional(venv):
    venv.install("ns-api==1", {"ns/api/__init__.py": ""})
    assert findings(app(venv, "", extra="import ns.sdk"), "path") == []


def test_a_needed_distribution_that_is_not_installed_is_named(venv):
    files = {"app/__init__.py": "import pkg_resources, needed", "app/plugin.py": "import yaml"}
    venv.install("app==1.0", files, requires=["needed"])
    assert findings(venv, "project", "release") == [("setuptools", None), ("needed", None)]


def test_a_star_import_from_cython_gives_no_name_that_the_binary_lacks(venv):
    binary = "\0cython_runtime\0__test__\0fast\0"
    venv.install("sci==1", {"sci/__init__.py": "from ._c import *", "sci/_c.abi3.so": binary})
    assert findings(app(venv, "from sci import fast, gone"), "path") == ["sci.gone"]
    write(venv.site, {"sci/_c.abi3.so": "compressed"})
    assert findings(venv, "path") == []


def test_an_edit_to_an_editable_install_is_seen_and_only_that_file_is_read_again(
    venv, tmp_path, monkeypatch
):
    write(tmp_path, {"src/app/__init__.py": BREAK, "src/app/a.py": "import dep\ndep.kept"})
    venv.install("app==1.0", {"app.pth": str(tmp_path / "src")})
    assert findings(venv, "file") == ["app/__init__.py"]
    read = []
    mapped = pool.Pool.mapped
    monkeypatch.setattr(pool.Pool, "mapped", lambda *a: read.extend(a[2]) or mapped(*a))
    assert (findings(venv, "file"), read) == (["app/__init__.py"], [])
    write(tmp_path, {"src/app/__init__.py": "from dep import kept"})
    assert findings(venv, "file") == []
    assert [each.path for job in read for each in job] == ["app/__init__.py"]


def test_workers_find_the_same(venv, monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_STARTING", 0)
    venv.install("other==1", {"other.py": ""})
    assert findings(app(venv, f"{BREAK}\nfrom other import x"), "path") == ["dep.gone", "other.x"]


def test_nothing_of_the_environment_is_run(venv, tmp_path):
    code = f"import os; os.mkdir({str(tmp_path / 'ran')!r})"
    venv.install("app==1.0", {"app.py": f"{code}\n{BREAK}", "app.pth": code})
    assert doctor(venv).exit_code == 1
    assert not (tmp_path / "ran").exists()


def test_a_file_that_cannot_be_parsed_is_named_and_proves_nothing(venv):
    write(venv.site, {"dep/sub.py": "def ("})
    result = doctor(app(venv, "from dep.sub import y", a="import dep\nprint 'old'"))
    assert result.exit_code == 0
    assert "app/a.py was not checked: line 2" in result.stderr


def test_a_damaged_cache_changes_no_answer(venv):
    write(os.environ["XDG_CACHE_HOME"], {"opcat/doctor.db": "not a database" * 100})
    result = doctor(app(venv, BREAK))
    assert (result.exit_code, "cannot be used" in result.stderr) == (1, True)


def test_what_is_scanned_on_spare_cores_is_not_scanned_again(venv, monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_STARTING", 0)
    monkeypatch.setattr(pool, "processors", lambda: 2)
    calls, submit = [], pool.Pool.submit
    monkeypatch.setattr(pool.Pool, "submit", lambda *a: calls.append(submit(*a)) or calls[-1])
    venv.install("app==1", {"app.py": "import dep"})
    with Cache() as cache, pool.Pool() as workers:
        files = installed.Installed(read_environment(str(venv.root)), cache, workers, Display())
        with files.scanning_meanwhile(["app.py"]):
            calls[0].result()
        monkeypatch.setattr(installed, "scan_all", None)
        assert [each.names for each in files.scan("app.py").links] == [("dep",)]
