"""How many cores there are to use."""

import contextlib
import math
import os
from pathlib import Path

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):  # No quota reads "max".
        quota, period = map(int, _CPU_QUOTA.read_bytes().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1
