"""Code that looks before it leaps has not failed. `ops.gone` is in 1.x only."""

import pytest

from tests.support.wheels import write_folder

CASES = {
    "version tests": """
        if ms.__version__ < "2":
            ops.gone(1)
        elif load():
            ops.gone(1)  # breaks
        ops.gone(1) if parse(ms.__version__) < parse("2") else None
        is_version_le(load(), "2") and ops.gone(1)
        if metadata.version("mindspore") < "2": ops.gone(1)
        ops.gone(1)  # breaks
    """,
    "probes of the framework": """
        if hasattr(ops, "gone"): ops.gone(1)
        if getattr(ops, "gone", None) is not None: ops.gone(1)
        if "gone" in dir(ops): ops.gone(1)
        if "z" in inspect.signature(ops.add).parameters: ops.add(1, 2, z=3)
        getattr(ops, "fresh", None) or ops.gone
        op = ops.add
        if isinstance(op, Other): op(1)
    """,
    "other conditions are no guards": """
        def f(config, version, has_bias):
            if hasattr(config, "gone"): ops.gone(1)  # breaks
            if sys.version_info > (3, 9): ops.gone(1)  # breaks
            if version == "v2" or has_bias or config.conversion: ops.gone(1)  # breaks
            if not config: return
            ops.gone(1)  # breaks
    """,
    "caught errors": """
        try:
            from mindspore.ops import gone
        except ImportError:
            from mindspore.graph import jit
        try: ops.gone(1)
        except (KeyError, AttributeError): pass
        try: ops.gone(1)
        except Exception: pass
        with contextlib.suppress(AttributeError): ops.gone(1)
        gone(1)
        try: ops.gone(1)  # breaks
        except KeyError: pass
        finally: ops.gone(1)  # breaks
    """,
    "an error that is raised again is no guard": """
        try:
            from mindspore.ops import gone  # breaks
        except ImportError as error:
            raise RuntimeError("install it") from error
    """,
    "an optional import does not excuse every use": """
        try:
            from mindspore import ops as F
        except ImportError:
            F = None
        F.gone(1)  # breaks
    """,
    "type checking": """
        if typing.TYPE_CHECKING:
            from mindspore.ops import gone
    """,
    "early exits": """
        def f():
            if not hasattr(ops, "gone"):
                return None
            ops.gone(1)
        def g():
            assert ms.__version__ < "2"
            ops.gone(1)
        def h():
            try: return ops.fresh(1)
            except AttributeError: pass
            return ops.gone(1)
        def i():
            ops.gone(1)  # breaks
    """,
    "flags": """
        OLD = tuple(map(int, ms.__version__.split("."))) < (2,)
        try:
            import mindspore.api
            found = True
        except ImportError:
            found = False
        try:
            import yaml
            other = True
        except ImportError:
            other = False
        def old():
            return hasattr(ops, "gone")
        class Net:
            def f(self):
                if self.legacy: ops.gone(1)
            def __init__(self):
                self.legacy = old()
        if OLD: ops.gone(1)
        if found: ops.gone(1)
        if other: ops.gone(1)  # breaks
    """,
    "a local flag is its function's own": """
        def f():
            ok = hasattr(ops, "gone")
            if ok: ops.gone(1)
        def g(ok):
            if ok: ops.gone(1)  # breaks
    """,
    "what is built behind a guard": """
        class Net:
            def __init__(self):
                if ms.__version__ < "2":
                    self.transpose = ops.Transpose()
            def f(self, x):
                self.transpose(x, input_perm=1)
    """,
    "functions that are only reached behind a guard": """
        def inner(): ops.gone(1)
        def legacy(): inner()
        def both(): ops.gone(1)  # breaks
        def main(): ops.gone(1)  # breaks
        if ms.__version__ < "2":
            legacy(), both()
        both()
        try: main()
        except Exception: pass
    """,
    "skipped tests": """
        @pytest.mark.skipif(ms.__version__ >= "2", reason="gone")
        def test(): ops.gone(1)
    """,
    "a silencing comment": """
        ops.gone(1)  # opcat: ignore
        ops.add(
            1,
        )  # noqa  # opcat: ignore (it is patched)
        from mindspore.ops import (  # opcat: ignore
            gone,
        )
        ops.gone("# opcat: ignore")  # breaks
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_guarded_uses_are_not_failures(breaks_as_marked, case):
    breaks_as_marked("        import mindspore as ms; from mindspore import ops" + CASES[case])


def test_guards_reach_across_files(breaks_as_marked, tmp_path):
    compat = "import mindspore\nOLD = mindspore.__version__ < '2'"
    write_folder(tmp_path, {"compat.py": compat, "legacy.py": "from mindspore.ops import gone"})
    source = """
        from compat import OLD as before
        from unchecked import HAS_GONE
        from mindspore import ops
        if before:
            from legacy import gone
        if HAS_GONE:
            ops.gone(1)
    """
    found = breaks_as_marked(source)
    guarded = [each["file"] for each in found["notChecked"] if each["reason"] == "GUARDED"]
    assert guarded == ["legacy.py", "net.py"]
