"""This tree's speed as a ratio to the last release's, which is unpacked from git."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import workloads
from benchmarks.measuring import print_table

RELEASE = "6b391fe"
ROOT = Path(__file__).parents[1]


@contextlib.contextmanager
def timer(tree: Path) -> Iterator[Callable[[str], float]]:
    """Gives a function that times a workload in a process that imports Sevens from `tree`."""
    path = os.pathsep.join(str(tree / folder) for folder in ("", "agents", "training", "cli"))
    with subprocess.Popen(
        [sys.executable, "-P", workloads.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
    ) as process:

        def seconds(name: str) -> float:
            print(name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield seconds


def run(repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with timer(Path(folder)) as released, timer(ROOT) as current:
            ratios = (
                (name, statistics.median(released(name) / current(name) for _ in range(repeats)))
                for name in workloads.WORKLOADS
            )
            rows = ((name, f"{ratio:.2f}") for name, ratio in ratios)
            print_table(["Work, on one core", f"Speed over {RELEASE}'s"], rows)
