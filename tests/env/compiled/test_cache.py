"""The compile cache never serves stale code, and compiles again only when it must."""

import os
import subprocess
import sys
import threading
from types import ModuleType

import numba
import pytest

from sevens_env.compiled import atomics, fingerprints
from sevens_env.compiled.decorators import kernel
from sevens_env.compiled.fingerprints import fingerprint
from sevens_env.runtime.kernels import step_tables

SOURCE = """
import enum, typing
import numpy as np
from sevens_env.compiled.decorators import compile_as, compiled, inlined, kernel

LIMIT, UNUSED, TABLE, ROW = 5, 6, np.arange(5000) * 2, np.dtype([("a", "i4")])
fields.SIZE, fields.SPARE = 7, 8

class Kind(enum.IntEnum):
    FIRST = 1

class Pair(typing.NamedTuple):
    left: int
    right: int

class Span(typing.NamedTuple):
    size: int = 13

def emitted(number: int) -> int:
    return number

compile_as(emitted, lambda _, builder, __, args: builder.ctpop(args[0]))

@compiled
def helper(step=3):
    'A docstring.'
    return sum([LIMIT + n for n in TABLE]) + ROW.itemsize + fields.SIZE + Kind.FIRST  # A comment.

@kernel
def inner():
    return helper() + emitted(11)

@kernel
def entry(pair):
    return inner() - pair.left + Span().size
"""


def key_of(source):
    names = {"__name__": "sevens_sample", "fields": ModuleType("sevens_fields")}
    exec(source, names)
    return fingerprint(names["entry"], numba.typeof(names["Pair"](1, 2)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 5, 6", "= 4, 6"),
        ("* 2,", "* 2 + (np.arange(5000) == 2500),"),
        ('"i4"', '"i8"'),
        ("= 7, 8", "= 9, 8"),
        ("FIRST = 1", "FIRST = 2"),
        ("left: int\n    right", "right: int\n    left"),
        ("ctpop", "neg"),
        ("step=3", "step=4"),
        ("@compiled", "@inlined"),
        ("LIMIT + n", "LIMIT - n"),
        ("(11)", "(12)"),
        ("= 13", "= 14"),
    ],
)
def test_the_key_changes_with_all_that_a_kernel_uses(old, new):
    assert key_of(SOURCE.replace(old, new)) != key_of(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("5, 6", "5, 0"), ("7, 8", "7, 0"), ("A docstring", "Other"), ("A comment.", "\n\n")],
)
def test_the_key_ignores_all_else(old, new):
    assert old in SOURCE
    assert key_of(SOURCE.replace(old, new)) == key_of(SOURCE)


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

def damage(change):
    (path,) = pathlib.Path("cache").glob("double-*.kernel")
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
def test_processes_that_start_together_compile_once(tmp_path):
    meet = """
import multiprocessing
def together(barrier):
    barrier.wait()
    start()
context = multiprocessing.get_context("fork")
barrier = context.Barrier(2)
for each in [context.Process(target=together, args=(barrier,)) for _ in range(2)]:
    each.start()
"""
    assert sorted(run_script(tmp_path, meet)[0]) == ["42 compiled", "42 reused"]


@pytest.mark.slow
def test_a_damaged_file_is_compiled_again_and_replaced(tmp_path):
    starts, _ = run_script(
        tmp_path,
        """
start()
start()
for change in (lambda b: b"", lambda b: b[:-40], lambda b: b[:200] + bytes(300) + b[500:]):
    damage(change)
    start()
    start()
""",
    )
    assert starts == ["42 compiled", "42 reused"] * 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.slow
def test_a_cache_that_cannot_grow_is_named_once_and_costs_only_time(tmp_path):
    starts, said = run_script(
        tmp_path,
        """
import resource
most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
for room in (0, 3000, most):  # For nothing, for a part, and for all.
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
    start()
start()
""",
    )
    assert starts == ["42 compiled"] * 3 + ["42 reused"]
    assert said.count(f"cannot keep compiled code in {tmp_path / 'cache'}") == 1


def test_the_step_kernels_fingerprint_does_not_depend_on_where_its_lock_is(monkeypatch):
    before = fingerprints.fingerprint(step_tables)
    monkeypatch.setattr(atomics, "_LOCK", threading.Lock())
    fingerprints._function_fingerprint.cache_clear()
    assert fingerprints.fingerprint(step_tables) == before


def test_a_cache_that_cannot_be_looked_into_costs_only_time(monkeypatch, tmp_path):
    # Like a folder without permission, which root would not notice.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / ("x" * 300)))
    assert kernel(lambda: 42)() == 42
