"""How long a program waits for its first step, with and without the compile cache."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.measuring import print_table

PROGRAMS = {
    "AEC environment": "import sevens_env as s; e = s.env(); e.reset(); e.last()",
    "`BatchEnv`": (
        "import sevens_env as s; b = s.BatchEnv(); b.step(b.reset().action_mask.argmax(1))"
    ),
    "`BatchEnv` with archetypes": (
        "import sevens_training as t; t.evaluate_policy('reader', hands=1)"
    ),
}


def seconds(program: str, cache: str) -> float:
    environment, started = os.environ | {"NUMBA_CACHE_DIR": cache}, time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", program], env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - started


def run(repeats: int) -> None:
    rows = []
    for name, program in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as cache:
            first = seconds(program, cache)
            later = statistics.median(seconds(program, cache) for _ in range(repeats))
        rows.append((name, f"{first:.1f} s", f"{later:.2f} s"))
    print_table(["Whole process", "First start (one run)", "Later starts"], rows)
