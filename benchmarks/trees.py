"""Running the last release beside this tree, each in processes of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

RELEASE = "6b391fe"
ROOT = Path(__file__).parents[1]
CHAMPION = "agents/sevens_agents/champions/passing.safetensors"
"""In the release's tree. Both trees play that one."""


@contextlib.contextmanager
def released_tree() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def start_python(tree: Path, cores: int, *args: object, **streams: object) -> subprocess.Popen:
    """A Python that imports Sevens from `tree`, and may use so many cores."""
    path = os.pathsep.join(str(tree / folder) for folder in ("", "agents", "training", "cli"))
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    return subprocess.Popen(
        ["taskset", "--cpu-list", chosen, sys.executable, "-P", *map(str, args)],
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": str(cores)},
        text=True,
        **streams,
    )


def peak_megabytes(pid: int) -> float:
    """Unlike `ru_maxrss`, this does not start from the parent's peak. 0 once it has ended."""
    with contextlib.suppress(OSError, StopIteration):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
    return 0
