"""How long a program waits for its first step, in this tree and in the last release."""

import os
import statistics
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL
from unittest import mock

from benchmarks.measuring import print_table
from benchmarks.trees import LAST_RELEASE, ROOT, start_python, tree_of

PROGRAMS = {
    "AEC environment": (
        "from sevens_env import env; e = env(); e.reset()\n"
        "e.step(e.last()[0]['action_mask'].argmax())"
    ),
    "A champion's first hand": (
        "import sevens_training as t; t.evaluate_policy('champion', 'champion', hands=1)"
    ),
}


def seconds(tree: Path, program: str) -> float:
    started = time.perf_counter()
    assert start_python(tree, "-c", program, stderr=DEVNULL).wait() == 0, (tree, program)
    return time.perf_counter() - started


def row(name: str, repeats: int) -> list[str]:
    program, other = PROGRAMS[name], tree_of(LAST_RELEASE)
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        ours, theirs = seconds(ROOT, program), seconds(other, program)
        later = statistics.median(seconds(ROOT, program) for _ in range(repeats))
    return [name, f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}", f"{later:.1f} s"]


def run(repeats: int) -> None:
    headings = "Whole process", "First start (one run)", LAST_RELEASE, "Ratio", "Later starts"
    print_table(headings, (row(name, repeats) for name in PROGRAMS))
