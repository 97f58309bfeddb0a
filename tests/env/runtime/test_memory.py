"""Work that cannot fit is refused, whichever limit is the tightest."""

import sys
import tracemalloc
from types import SimpleNamespace

import psutil
import pytest

from sevens_env import BatchEnv, SevensError
from sevens_env.runtime import memory

MB = 10**6
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these limits are read on Linux")


def assert_counts_its_memory(use, monkeypatch, num_tables=4000):
    """`use(num_tables)` is refused with less than it takes, and accepted with twice that."""
    use(2)  # Compiled code and policies load once.
    tracemalloc.start()
    try:
        use(num_tables)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=peak))
    with pytest.raises(SevensError, match=f"{num_tables:,} tables would need"):
        use(num_tables)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2 * peak))
    use(num_tables)


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_a_batch_counts_all_its_buffers(observation, monkeypatch):
    def use(num_tables):
        batch = BatchEnv("passing", num_tables, observation=observation)
        batch.step(batch.reset().action_mask.argmax(axis=1))
        batch.reset()

    assert_counts_its_memory(use, monkeypatch)


def join_cgroups(membership, folders, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(membership + "\n")
    for folder, files in folders.items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (tmp_path / folder / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)


V1 = {"memory.limit_in_bytes": 500 * MB, "memory.usage_in_bytes": 450 * MB}
V1["memory.stat"] = f"inactive_file 1\ntotal_inactive_file {30 * MB}\ntotal_active_file {20 * MB}"
V2 = {"memory.max": 500 * MB, "memory.current": 450 * MB}
V2["memory.stat"] = f"anon 9\ninactive_file {30 * MB}\nactive_file {20 * MB}"
NO_LIMIT = {"memory.max": "max", "memory.current": 1}


@on_linux
@pytest.mark.parametrize(
    ("membership", "folders"),
    [
        ("0::/", {"": V2}),
        ("0::/jobs/7", {"jobs/7": V2, "jobs": NO_LIMIT}),
        ("0::/jobs/7", {"jobs/7": NO_LIMIT, "jobs": V2}),
        ("5:cpu,cpuacct:/\n4:memory:/jobs/7\n0::/", {"memory/jobs/7": V1}),
        ("4:memory:/docker/only/the/host/has/this", {"memory": V1}),
    ],
)
def test_a_cgroup_limit_counts(membership, folders, tmp_path, monkeypatch):
    join_cgroups(membership, folders, tmp_path, monkeypatch)
    memory.require_memory(100 * MB, "this")
    with pytest.raises(SevensError, match=r"0\.10 GB is available under this process's cgroup"):
        memory.require_memory(101 * MB, "this")


@on_linux
@pytest.mark.parametrize(("limit", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_ulimit_counts(limit, used):
    import resource

    kind = getattr(resource, limit)
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (getattr(psutil.Process().memory_info(), used) + 200 * MB, before[1]))
    try:
        BatchEnv("stud", 10_000)
        with pytest.raises(SevensError, match="available under `ulimit"):
            BatchEnv("stud", 100_000)
    finally:
        resource.setrlimit(kind, before)


def quota(microseconds):
    return {"cpu.cfs_quota_us": microseconds, "cpu.cfs_period_us": 100_000}


@on_linux
@pytest.mark.parametrize(
    ("membership", "folders", "cores"),
    [
        ("3:cpu,cpuacct:/jobs/7", {"cpu,cpuacct/jobs/7": quota(200_000)}, 2),
        ("3:cpuacct,cpu:/jobs/7", {"cpu/jobs": quota(150_000), "cpu/jobs/7": quota(-1)}, 2),
        ("3:cpu:/docker/only/the/host/has/this", {"cpu": quota(10_000)}, 1),
        ("3:cpu:/\n2:cpuset:/", {"cpu": quota(-1), "cpuset": quota(1)}, 64),
        ("0::/a/b", {"a": {"cpu.max": "300000 100000"}, "a/b": {"cpu.max": "max 100000"}}, 3),
    ],
)
def test_a_cpu_quota_counts(membership, folders, cores, tmp_path, monkeypatch):
    join_cgroups(membership, folders, tmp_path, monkeypatch)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert memory.usable_cores() == cores
