"""How many processes a run should use on this machine."""

import torch

from sevens_env.errors import whole_number
from sevens_env.runtime.memory import require_memory, usable_cores
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.learner import update_bytes
from sevens_training.learning.matchmaking import decisions_per_episode
from sevens_training.ranks.hardware import Device, choose_device
from sevens_training.ranks.launcher import loopback_interface
from sevens_training.workers.local import most_that_fit

MIN_TABLES = 32
"""With fewer for each process, nearly all the time goes on the fixed cost of each step."""
_BYTES_PER_PROCESS = 500_000_000


def default_processes(config: TrainConfig, device: Device) -> int:
    """One for each core, or each GPU that plays, as far as there is work and memory for them."""
    if not torch.distributed.is_available() or loopback_interface() is None:
        return 1
    plays_on_gpu = config.method == "ppo" and choose_device(device).type == "cuda"
    most = torch.cuda.device_count() if plays_on_gpu else usable_cores()

    def require_room(count: int) -> None:
        candidate = config.model_copy(update={"processes": count})
        whole_number("tables", candidate.tables_of(rank=0), max(MIN_TABLES, config.shards))
        require_memory_for_processes(candidate)

    return most_that_fit(most, require_room)


def device_for_processes(config: TrainConfig, device: Device) -> Device:
    """Policy iteration plays on the CPU, and learns there too unless each process has a GPU."""
    is_short = config.method != "ppo" and config.num_processes > torch.cuda.device_count()
    return "cpu" if device == "auto" and is_short else device


def require_memory_for_processes(config: TrainConfig) -> None:
    decisions = decisions_per_episode(config.table_rules()[-1])
    require_memory(
        config.num_processes * (_BYTES_PER_PROCESS + update_bytes(config, decisions)),
        f"processes={config.num_processes:,} with tables={config.tables:,}",
    )
