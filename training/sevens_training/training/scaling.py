"""How many processes a run should use on this machine."""

import contextlib
import math
import os
from pathlib import Path

import torch

from sevens_env import SevensError
from sevens_env.runtime.memory import require_memory
from sevens_training.training.config import TrainConfig
from sevens_training.training.hardware import Device, choose_device
from sevens_training.training.launcher import loopback_interface
from sevens_training.training.learner import update_bytes
from sevens_training.training.matchmaking import decisions_per_episode

MIN_TABLES = 32
"""With fewer for each process, nearly all the time goes on the fixed cost of each step."""
_BYTES_PER_PROCESS = 500_000_000
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):  # No quota reads "max".
        quota, period = map(int, _CPU_QUOTA.read_bytes().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def default_processes(config: TrainConfig, device: Device) -> int:
    """One for each core, or each GPU, as far as an update has work for them and memory allows."""
    if not torch.distributed.is_available() or loopback_interface() is None:
        return 1
    has_gpu = choose_device(device).type == "cuda"
    most = torch.cuda.device_count() if has_gpu else usable_cores()
    for count in range(most, 1, -1):
        candidate = config.model_copy(update={"processes": count})
        if candidate.tables_of(rank=0) >= max(MIN_TABLES, config.shards):
            with contextlib.suppress(SevensError):
                require_memory_for_processes(candidate)
                return count
    return 1


def require_memory_for_processes(config: TrainConfig) -> None:
    decisions = decisions_per_episode(config.table_rules()[-1])
    require_memory(
        config.num_processes * (_BYTES_PER_PROCESS + update_bytes(config, decisions)),
        f"processes={config.num_processes:,} with tables={config.tables:,}",
    )
