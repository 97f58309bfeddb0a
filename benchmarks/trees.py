"""Running another revision of Sevens beside this tree, each in processes of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

ROOT = Path(__file__).parents[1]
LAST_RELEASE = "14aa27e"


def tree_of(revision: str) -> Path:
    """A folder that holds this git revision, or `revision` itself if it is a checkout.

    A revision is unpacked once and kept, so that its compiled kernels stay valid.
    """
    if (Path(revision) / "sevens_env").is_dir():
        return Path(revision).resolve()
    name = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
    commit = subprocess.run(name, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    if not commit:
        raise SystemExit(f"{revision} is neither a git revision nor a folder that holds Sevens")
    tree = platformdirs.user_cache_path("sevens", ensure_exists=True) / f"revision-{commit}"
    if not tree.exists():
        with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
            archive = subprocess.check_output(["git", "archive", "--prefix=t/", commit], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
            Path(scratch, "t").rename(tree)
    return tree


def start_python(tree: Path, *args: object, **streams: object) -> subprocess.Popen:
    """A Python that imports Sevens from `tree`. It and its children have one thread each."""
    path = os.pathsep.join(str(tree / folder) for folder in ("", "agents", "training", "cli"))
    return subprocess.Popen(
        [sys.executable, "-P", *map(str, args)],
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        text=True,
        **streams,
    )


def peak_megabytes(pid: int) -> float:
    """Unlike `ru_maxrss`, this does not start from the parent's peak. 0 once it has ended."""
    with contextlib.suppress(OSError, StopIteration):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
    return 0
