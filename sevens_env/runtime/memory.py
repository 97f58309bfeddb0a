"""This process's share of the machine: its cores, and refusing work that cannot fit in memory."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from sevens_env.errors import SevensError

_ALWAYS_FITS = 10**7
"""Bytes. Reading the limits would take longer than making a batch this small."""
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),  # version 2 names no controller
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""By controller: the limit, the usage, and the prefix of the keys in `memory.stat`."""


def require_memory(num_bytes: int, request: str) -> None:
    """Refuse a request for more than the machine, the container and `ulimit` all have left."""
    if num_bytes <= _ALWAYS_FITS:
        return
    rooms = [(psutil.virtual_memory().available, "")]
    if sys.platform == "linux":
        rooms += [*_room_in_cgroups(), *_room_under_ulimits()]
    available, limit = min(rooms)
    if num_bytes > available:
        raise SevensError(
            f"{request} would need {num_bytes / 1e9:,.2f} GB of memory, "
            f"and {max(available, 0) / 1e9:,.2f} GB is available{limit}"
        )


def usable_cores() -> int:
    """The cores that this process may run on, as far as a cgroup's quota lets it use them."""
    counts = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for controller, folder in _cgroups("cpu"):
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controller else ["cpu.max"]
        with contextlib.suppress(OSError, ValueError):  # No limit reads "max", or -1.
            words = b" ".join((folder / name).read_bytes() for name in names).split()
            quota, period = map(int, words)
            counts += [math.ceil(quota / period)] * (quota > 0)
    return min(counts)


def _cgroups(wanted: str) -> Iterator[tuple[str, Path]]:
    """A limit may be on any ancestor. In a container, only some of their folders are there."""
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text("utf-8").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or wanted in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                for mount in {controllers, controllers and wanted}:  # "cpu,cpuacct", or "cpu"
                    for each in (group, *group.parents):
                        yield controllers and wanted, _CGROUP_ROOT / mount / each


def _room_in_cgroups() -> Iterator[tuple[int, str]]:
    for controller, folder in _cgroups("memory"):
        with contextlib.suppress(OSError, ValueError):  # No limit reads "max".
            yield _room_in(folder, *_CGROUP_FILES[controller]), " under this process's cgroup limit"


def _room_in(folder: Path, limit: str, usage: str, prefix: str) -> int:
    room = int((folder / limit).read_bytes()) - int((folder / usage).read_bytes())
    with contextlib.suppress(OSError):
        stats = dict(map(str.split, (folder / "memory.stat").read_text("utf-8").splitlines()))
        # The page cache counts as usage, but can be reclaimed.
        room += sum(int(stats.get(prefix + key, 0)) for key in ("inactive_file", "active_file"))
    return room


def _room_under_ulimits() -> Iterator[tuple[int, str]]:
    import resource  # Windows has none.

    used = psutil.Process().memory_info()
    for kind, size, flag in (
        (resource.RLIMIT_AS, used.vms, "-v"),
        (resource.RLIMIT_DATA, used.data, "-d"),
    ):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield limit - size, f" under `ulimit {flag}`"
