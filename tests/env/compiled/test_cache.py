"""The compile cache never serves code that is older than its sources."""

import ast
import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sevens_agents.neural.networks  # noqa: F401 - for its kernels
from sevens_env.compiled.cache import reachable_sources


@functools.cache
def imported_by(module):
    """The Sevens modules that one imports at its top, as Python's own parser finds them."""
    names = set()
    for node in ast.parse(Path(sys.modules[module].__file__).read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape the cache's key"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return {name for name in names if name.startswith("sevens_") and name in sys.modules}


def test_the_key_covers_every_module_that_a_kernel_can_reach():
    ours = [name for name in sys.modules if name.startswith("sevens_")]
    roots = [name for name in ours if hasattr(sys.modules[name], "kernel")]
    assert len(roots) >= 5
    for root in roots:
        reached = {root}
        while more := set().union(*map(imported_by, reached)) - reached:
            reached |= more
        assert set(reachable_sources(root)) == reached


@pytest.mark.slow
def test_a_constant_changed_two_imports_away_is_compiled_again(tmp_path):
    (tmp_path / "sevens_helper.py").write_text(
        "from sevens_constant import ANSWER\nfrom sevens_env.compiled.decorators import compiled\n"
        "@compiled\ndef helper():\n    return ANSWER\n"
    )
    (tmp_path / "sevens_entry.py").write_text(
        "from sevens_env.compiled.decorators import kernel\nfrom sevens_helper import helper\n"
        "@kernel\ndef entry():\n    return helper()\n"
    )

    def run_with(answer):
        (tmp_path / "sevens_constant.py").write_text(f"ANSWER = {answer}\n")
        command = [sys.executable, "-B", "-c", "import sevens_entry; print(sevens_entry.entry())"]
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [run_with(1), run_with(1), run_with(2)] == [("1", True), ("1", False), ("2", True)]


USES_A_KERNEL = """
import pathlib
from sevens_env.compiled.decorators import kernel

def double(number):
    return 2 * number

def start():
    fresh = kernel(double)
    print(fresh(21), "reused" if fresh.stats.cache_hits else "compiled")

def damage(suffix, change):
    (path,) = pathlib.Path("cache").rglob(f"*double*{suffix}")
    path.write_bytes(change(path.read_bytes()))
"""


def run_script(folder, lines):
    (folder / "script.py").write_text(USES_A_KERNEL + lines)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "script.py"]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), done.stderr


@pytest.mark.slow
def test_a_damaged_file_is_compiled_again_and_replaced(tmp_path):
    starts, _ = run_script(
        tmp_path,
        """
start()
start()
for suffix in (".nbi", ".nbc"):
    for change in (lambda b: b"", lambda b: b[:-40], lambda b: b[:200] + bytes(300) + b[500:]):
        damage(suffix, change)
        start()
        start()
""",
    )
    assert starts == ["42 compiled", "42 reused"] * 7


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.slow
def test_a_cache_that_cannot_grow_is_named_once_and_costs_only_time(tmp_path):
    starts, said = run_script(
        tmp_path,
        """
import resource
most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
for room in (0, 3000, most):  # For nothing, for the index alone, and for all.
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
    start()
start()
""",
    )
    assert starts == ["42 compiled"] * 3 + ["42 reused"]
    assert said.count(f"cannot keep compiled code in {tmp_path / 'cache'}") == 1
